"""Spreads invented listens over a year, in an order that `next` can find.

A listener takes up one genre after another, and comes back to the songs that they play most. A
sitting is one day's listening: an artist at a time, and each artist's songs in album order.
"""

from __future__ import annotations

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from songrec_sql.db.templates import render
from songrec_sql.demo.generator import Catalogue

DAYS_TO_FIND_GENRES, DAYS_IN_A_GENRE, DAYS_TO_RETURN = 300, 3, 20
# A song with more plays than this is on repeat: a row then counts for several.
MOST_SITTINGS_PER_SONG = 3


def write_timed_plays(catalogue: Catalogue, seed: int, path: Path) -> None:
    """Writes a log whose plays add up to the listens of a catalogue that has given none yet."""
    random = np.random.RandomState(seed)
    listens = pd.concat(catalogue.listens())
    user, users = pd.factorize(listens["user_id"])
    song = pd.Index(catalogue.song_ids).get_indexer(pd.Index(listens["song_id"]))
    run, runs = pd.factorize(user * len(catalogue.artist) + catalogue.artist[song])
    genre_days = random.randint(DAYS_TO_FIND_GENRES, size=(len(users), catalogue.genre[-1] + 1))
    run_days = random.randint(DAYS_IN_A_GENRE, size=len(runs))
    listens = listens.assign(
        first_day=genre_days[user, catalogue.genre[song]] + run_days[run],
        first_minute=random.randint(7 * 60, 21 * 60, size=len(users))[user],
        artist_turn=random.permutation(len(runs))[run],
        album_order=song,
    )
    with duckdb.connect() as connection:
        connection.register("listens", listens)
        connection.execute(
            render(
                "demo/timed_plays",
                path=path.absolute(),
                most_sittings=MOST_SITTINGS_PER_SONG,
                days_to_return=DAYS_TO_RETURN,
            )
        )
