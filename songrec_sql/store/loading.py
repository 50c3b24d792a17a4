"""Takes staged listens and metadata into a store. A load is an add to an empty store."""

from __future__ import annotations

import logging
import math
import shutil
import tempfile
from pathlib import Path

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Memory that a step needs for each of its rows, with room for the rest of the query.
BYTES_TO_GATHER, BYTES_TO_MERGE, BYTES_TO_SORT = 26, 150, 60
MOST_BUCKETS = 1024
FEWEST_MATCHES = 0.05


def take_in(store: Store, listens: str) -> int:
    """Adds the relation `listens`, and the tables staged_tracks and staged_mismatches.

    Returns the number of rows in `listens`. The caller saves the store's state afterwards.
    """
    engine = store.engine
    sizes = store.state.sizes
    context = {"listens": listens, "is_first": not sizes.songs, "next_song_key": sizes.song_keys}
    store.run("load/start", **context)
    with engine.step("Reading songs"):
        [(rows, key_limit)] = store.run("load/incoming_songs", **context)
    with engine.step("Reading histories"), engine.tuned(JOINS_AS_WRITTEN):
        _take_histories(store, listens, math.ceil(rows * BYTES_TO_GATHER / engine.memory_bytes()))
    with engine.step("Naming songs"):
        [(renamed, matched, tracks)] = store.run("load/catalogue", **context)
        store.run("store/song_counts", changes="new_listens", sign=1, key_limit=key_limit)
    if store.state.lasting:
        with engine.step("Sorting listens by song"):
            store.run("load/search_words", afresh=renamed > 0)
            ranges = store.run("load/song_ranges", rows=engine.memory_bytes() // BYTES_TO_SORT)
            for first, last in ranges:
                store.run("load/listens", first=first, last=last)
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


def _take_histories(store: Store, listens: str, buckets: int) -> None:
    folder = Path(tempfile.mkdtemp(dir=store.engine.scratch()))
    context = {"listens": listens, "is_first": not store.state.sizes.songs}
    if buckets > 1:
        store.run("load/buckets", folder=folder, buckets=min(2 * buckets, MOST_BUCKETS), **context)
    for bucket in sorted(folder.iterdir()) if buckets > 1 else [None]:
        [(rows_to_merge,)] = store.run("load/histories", bucket=bucket, **context)
        slices = math.ceil(rows_to_merge * BYTES_TO_MERGE / store.engine.memory_bytes())
        for number in range(slices):
            store.run("load/merged_histories", slice=number, slices=slices)
    shutil.rmtree(folder)
