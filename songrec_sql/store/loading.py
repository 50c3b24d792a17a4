"""Takes staged listens and metadata into a store. A load is an add to an empty store."""

from __future__ import annotations

import logging
import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.store.gathering import Gathered
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Memory that a step needs for each of its rows, with room for the rest of the query.
BYTES_TO_MERGE, BYTES_TO_SORT = 110, 24
# The groups of an array are read out by one thread, and so is a union whose order is kept.
ON_ALL_THREADS = {**JOINS_AS_WRITTEN, "perfect_ht_threshold": 0, "preserve_insertion_order": False}
FEWEST_MATCHES = 0.05


class Taken(NamedTuple):
    """How many rows of listens, and of metadata, were new to the store."""

    rows: int
    names: int
    last_arrival: int
    """That of the plays from before."""


def take_in(store: Store, gathered: Gathered) -> Taken:
    """Adds the gathered listens, and the tables staged_tracks and staged_mismatches.

    The caller saves the store's state afterwards.
    """
    engine, sizes = store.engine, store.state.sizes
    context = {**gathered._asdict(), "is_first": not sizes.songs, "next_song_key": sizes.song_keys}
    [(last_arrival,)] = store.run("load/start", **context)
    [(key_limit,)] = store.run("load/incoming_songs", **context)
    context |= {"key_limit": key_limit, "last_arrival": last_arrival}
    with engine.step("Storing histories"), engine.tuned(ON_ALL_THREADS):
        if gathered.parts:
            rows = sum(_take_rows(store, bucket, context) for bucket in gathered.parts)
        else:
            rows = gathered.rows
            _take_lists(store, context)
    if len(gathered.parts) > 1 and store.state.lasting:
        store.run("load/sort_users")
    with engine.step("Naming songs"):
        [(renamed, matched, tracks, mismatches)] = store.run("load/catalogue", **context)
        store.run("load/song_counts", key_limit=key_limit)
    if store.state.lasting:
        with engine.step("Sorting listens by song"):
            store.run("load/search_words", afresh=renamed > 0)
            [(end,)] = engine.rows(f"SELECT max(user_key) FROM {store.state.schema}.users")
            for first, last in _ranges(store, 0, end or 0, rows * BYTES_TO_SORT):
                store.run("load/listens", first=first, last=last)
    if renamed:
        log.info(f"Songs whose metadata changed: {renamed:,}.")
    [(songs,)] = engine.rows(
        f"SELECT count(*) FROM {store.state.schema}.song_counts WHERE listeners > 0"
    )
    if matched < FEWEST_MATCHES * min(songs, tracks):
        log.warning(
            f"The metadata names only {matched:,} of the {songs:,} songs. "
            "Check that both files use the same kind of song id."
        )
    store.run("load/finish")
    return Taken(rows, tracks + mismatches, last_arrival)


def _take_lists(store: Store, context: Mapping[str, object]) -> None:
    [(start, end, rows)] = store.run("load/rows_to_merge", **context)
    store.run("load/incoming_users", **context)
    if not context["is_first"]:
        store.run("load/earlier_listens")
    for first, last in _ranges(store, start, end, rows * BYTES_TO_MERGE):
        store.run("load/histories", first=first, last=last, **context)


def _take_rows(store: Store, bucket: Path | None, context: Mapping[str, object]) -> int:
    store.run("load/users_of_rows", bucket=bucket)
    store.run("load/incoming_users", **context)
    [(rows,)] = store.run("load/new_plays", bucket=bucket, **context)
    if not context["is_first"]:
        store.run("load/earlier_listens")
    store.run("load/plays", **context)
    if bucket:
        shutil.rmtree(bucket)
    return int(rows)


def _ranges(store: Store, start: int, end: int, memory_needed: int) -> list[tuple[int, int]]:
    """Cuts a range of users so that the work on each piece fits in memory."""
    size = math.ceil((end - start + 1) / max(1, memory_needed / store.engine.budget.total))
    return [(first, first + size - 1) for first in range(start, end + 1, size)]
