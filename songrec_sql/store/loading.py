"""Takes staged listens and metadata into a store. A load is an add to an empty store."""

from __future__ import annotations

import logging
import math

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.store.gathering import Gathered
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Memory that a step needs for each of its rows, with room for the rest of the query.
BYTES_TO_MERGE, BYTES_TO_SORT = 150, 28
FEWEST_MATCHES = 0.05


def take_in(store: Store, gathered: Gathered) -> int:
    """Adds the gathered listens, and the tables staged_tracks and staged_mismatches.

    Returns how many rows were gathered. The caller saves the store's state afterwards.
    """
    engine, sizes = store.engine, store.state.sizes
    context = {
        "packing": gathered.packing,
        "is_first": not sizes.songs,
        "next_song_key": sizes.song_keys,
    }
    store.run("load/start", **context)
    [(rows, key_limit)] = store.run("load/incoming_songs", **context)
    with engine.step("Storing histories"), engine.tuned(JOINS_AS_WRITTEN):
        for _ in gathered.parts(engine):
            [(part_rows,)] = store.run("load/rows_to_merge", **context)
            slices = _pieces(store, part_rows * BYTES_TO_MERGE)
            store.run("load/incoming_users", slices=slices, **context)
            for number in range(slices):
                store.run("load/histories", slice=number, **context)
    with engine.step("Naming songs"):
        [(renamed, matched, tracks)] = store.run("load/catalogue", **context)
        store.run("store/song_counts", changes="new_listens", sign=1, key_limit=key_limit)
    if store.state.lasting:
        with engine.step("Sorting listens by song"):
            store.run("load/search_words", afresh=renamed > 0)
            [(users,)] = engine.rows(f"SELECT max(user_key) + 1 FROM {store.state.schema}.users")
            size = math.ceil((users or 1) / _pieces(store, rows * BYTES_TO_SORT))
            for first in range(0, users or 0, size):
                store.run("load/listens", first=first, last=first + size - 1)
    if renamed:
        log.info(f"Songs whose metadata changed: {renamed:,}.")
    [(_, songs, *_)] = store.run("store/sizes")
    if matched < FEWEST_MATCHES * min(songs, tracks):
        log.warning(
            f"The metadata names only {matched:,} of the {songs:,} songs. "
            "Check that both files use the same kind of song id."
        )
    store.run("load/finish")
    return int(rows)


def _pieces(store: Store, memory_needed: int) -> int:
    return max(1, math.ceil(memory_needed / store.engine.memory_bytes()))
