"""Fills the table of followers, with the rows of sql/method/next/3_followers.sql for every song."""

from __future__ import annotations

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from songrec_sql.db import progress
from songrec_sql.models import matrices, sources
from songrec_sql.models.chances import Chances, strongest
from songrec_sql.models.kernel import Array, Order, Sparse
from songrec_sql.options.sequence import NextModel
from songrec_sql.store.saving import save
from songrec_sql.store.state import Followers
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


def build_followers(store: Store, model: NextModel) -> None:
    """Stores the followers, and records which model and which plays they are of."""
    count_followers(store, model)
    with store.transaction():
        save(store, followers=Followers(model.built_part(), store.state.revision))
    log.info(f"Stored what follows each song: {model.built_part()}.")


def count_followers(store: Store, model: NextModel) -> None:
    """Refills the table, and leaves the state as it is. A transaction would keep every frame."""
    engine, followers = store.engine, f"{store.state.schema}.followers"
    store.run("bulk/followers_clear", table=followers, is_temporary=False)
    with engine.lending():
        order = Order(matrices.ranks(store), False)
        chances, width = Chances(store, model._asdict(), order), len(order.ranks)
        most = engine.memory_bytes() // sources.BYTES_PER_LISTED
        ranges = matrices.runs(chances.cells_per_candidate, most)
        table = "split_followers" if len(ranges) > 1 else followers
        if table != followers:
            store.run("bulk/followers_clear", table=table, is_temporary=True)
        with progress.count("Storing followers", width * len(ranges)) as advance:
            for candidates in ranges:
                for songs, frame in _found(store, chances, candidates, model.two_hops, order):
                    engine.connection.register("found_followers", frame)
                    engine.rows(f"INSERT INTO {table} FROM found_followers WHERE strength > 0")
                    advance(len(songs))
                    if chances.cells_per_candidate.sum() > most / 2:
                        engine.shed()  # What is written would crowd out the chances.
        engine.connection.unregister("found_followers")
    if table != followers:
        with progress.count("Merging followers", width) as advance:
            for songs, _ in chances.rows:
                store.run("bulk/followers_merge", table=table, songs=songs)
                advance(len(songs))
        engine.rows(f"DROP TABLE {table}")


def _found(
    store: Store, chances: Chances, candidates: range, two_hops: float, order: Order
) -> Iterator[tuple[range, pd.DataFrame]]:
    """Each song's best among `candidates`: its routes of no hop or one, times the last hop."""
    last_hops = _last_hops(chances, candidates)

    def follow(step: tuple[range, Sparse]) -> tuple[range, pd.DataFrame]:
        songs, hops = step
        hops = _where(hops, two_hops * hops.values > 0)
        routes = Sparse(
            hops.starts + np.arange(len(hops.starts)),
            np.insert(hops.columns, hops.starts[:-1], songs),
            np.insert(two_hops * hops.values, hops.starts[:-1], 1),
        )
        return songs, _frame(songs, *strongest(routes, last_hops, order))

    return matrices.in_threads(store, follow, chances.rows)


def _last_hops(chances: Chances, candidates: range) -> Sparse:
    """Every song's damped chances of these candidates."""
    room, ends = chances.cells_per_candidate[candidates].sum(), [np.zeros(1, "i8")]
    columns, values = np.empty(room, "u4"), np.empty(room)
    for _, rows in chances.rows:
        some = _where(rows, (rows.columns >= candidates.start) & (rows.columns < candidates.stop))
        starts = some.starts + ends[-1][-1]
        columns[starts[0] : starts[-1]] = some.columns
        values[starts[0] : starts[-1]] = some.values * chances.dampings[some.columns]
        ends.append(starts[1:])
    return Sparse(np.concatenate(ends), columns, values)


def _where(matrix: Sparse, is_kept: Array) -> Sparse:
    kept = np.flatnonzero(is_kept)
    return Sparse(kept.searchsorted(matrix.starts), matrix.columns[kept], matrix.values[kept])


def _frame(songs: range, lengths: Array, others: Array, strengths: Array) -> pd.DataFrame:
    columns = {
        "song_key": np.arange(songs.start, songs.stop, dtype="i4").repeat(lengths),
        "rank": matrices.places(lengths) + 1,
        "other_key": others.view("i4"),
        "strength": strengths,
    }
    return pd.DataFrame(columns, copy=False)
