"""Builds the table of neighbours, in blocks that outlive an interruption."""

from __future__ import annotations

import logging
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyarrow as pa

from songrec_sql.db import progress
from songrec_sql.models import kernel
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.blocks import Block, discard_parts, read_part, unwritten, write_part
from songrec_sql.models.runners import runner
from songrec_sql.models.shapes import places_in
from songrec_sql.options.model import Model
from songrec_sql.store import files
from songrec_sql.store.saving import save
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# To count this many pairs takes about as long as to keep one neighbour.
PAIRS_PER_NEIGHBOUR = 100


def build_index(
    store: Store, path: Path | None, model: Model, k: int, scheduler: str | None
) -> None:
    arrays, folder = Arrays(store), _parts_folder(store, path, (model, k))
    cells = arrays.pair_counts() // PAIRS_PER_NEIGHBOUR + min(k, arrays.sizes.songs)
    blocks = [
        Block(songs, folder / f"{songs.start}-{songs.stop}.arrow", cells[songs].sum())
        for songs in arrays.memory.steps(cells)
    ]
    left = unwritten(blocks)
    if done := len(blocks) - len(left):
        log.info(f"Resuming: {done:,} of {len(blocks):,} blocks are done.")
    work = sum(block.work for block in left)
    with runner(store, path, scheduler) as run, progress.count("Counting pairs", work) as advance:
        run(partial(_count, model, k), left, advance)
    del arrays
    store.drop_kept()
    if store.state.index:
        with store.transaction():
            save(store, index=None)
    table = f"{store.state.schema}.neighbours"
    store.engine.rows(f"CREATE OR REPLACE TABLE {table} AS FROM {table} LIMIT 0")
    with progress.count("Storing neighbours", len(blocks)) as advance:
        for block in blocks:
            store.engine.append(table, read_part(block.part))
            advance(1)
    with store.transaction():
        save(store, index=Built(model, k, store.state.sizes.listens))
    if path is None:
        shutil.rmtree(folder)
    log.info(
        f"Indexed {store.state.sizes.songs:,} songs: {store.state.describe(store.state.index)}."
    )


def _count(
    model: Model, k: int, store: Store, tasks: Sequence[slice]
) -> Iterator[Callable[[Path], None]]:
    arrays = Arrays(store)
    product, order = arrays.product(model), arrays.order({})._replace(is_plain=model == Model())

    def neighbours(songs: slice) -> Callable[[Path], None]:
        with arrays.work() as work:
            lengths, others, similarities, shared = kernel.nearest(
                product, songs.start, songs.stop, order, min(k, arrays.sizes.songs), work
            )
        columns = {
            "song_key": np.arange(songs.start, songs.stop, dtype="i4").repeat(lengths),
            "rank": places_in(lengths).astype("i4"),
            "other_key": others.view("i4"),
            "shared_listeners": shared.view("i4"),
            "similarity": similarities,
        }
        return partial(write_part, pa.table(columns))

    return arrays.memory.in_threads(neighbours, tasks)


def _parts_folder(store: Store, path: Path | None, job: object) -> Path:
    """The folder of this job's parts. Parts of other data or settings are thrown away."""
    if path is None:
        return Path(tempfile.mkdtemp(dir=store.engine.scratch()))
    state = store.state
    signature = repr((state.schema, state.sizes, version("songrec-sql"), job))
    folder = files.beside(path, "parts") / f"index-{zlib.crc32(signature.encode()):08x}"
    if not folder.is_dir():
        discard_parts(path)
        files.make_folder_like(folder.parent, path)
        files.make_folder_like(folder, path)
    return folder
