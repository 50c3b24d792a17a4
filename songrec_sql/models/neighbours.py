"""Builds the table of neighbours, in blocks that outlive an interruption."""

from __future__ import annotations

import logging
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from songrec_sql.db import progress
from songrec_sql.models import kernel, matrices
from songrec_sql.models.blocks import Block, discard_parts, unwritten
from songrec_sql.models.kernel import Array
from songrec_sql.models.runners import runner
from songrec_sql.options.model import Model
from songrec_sql.store import files
from songrec_sql.store.saving import save
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_PAIRS_PER_BLOCK = 150_000_000
# A neighbour costs about as much time as this many pairs, and so a block's neighbours are few too.
PAIRS_PER_NEIGHBOUR = 100


class _Task(NamedTuple):
    """The best `depth` of `candidates`, for `songs`. Those are among `heard`, loaded together."""

    heard: range
    candidates: range
    songs: range
    depth: int


def build_index(
    store: Store, path: Path | None, model: Model, k: int, scheduler: str | None
) -> None:
    tasks = dict(_plan(store, k))
    folder = _parts_folder(store, path, (model, k))
    blocks = [Block(task, folder / _name(task), work) for task, work in tasks.items()]
    left = unwritten(blocks)
    if done := len(blocks) - len(left):
        log.info(f"Resuming: {done:,} of {len(blocks):,} blocks are done.")
    work = sum(block.work for block in left)
    with runner(store, path, scheduler) as run, progress.count("Counting pairs", work) as advance:
        run(partial(_count, model), left, advance)
    if store.state.index:
        with store.transaction():
            save(store, index=None)
    with store.engine.lending():
        # Not in a transaction, which would keep every block's frame until it ends.
        _store_lists(store, model, blocks)
        with store.transaction():
            save(store, index=Built(model, k, store.state.sizes.listens))
    if path is None:
        shutil.rmtree(folder)
    log.info(
        f"Indexed {store.state.sizes.songs:,} songs: {store.state.describe(store.state.index)}."
    )


def _plan(store: Store, k: int) -> Iterator[tuple[_Task, float]]:
    with store.engine.lending():
        [pairs] = matrices.columns(store, "bulk/song_pairs")
    ranges = matrices.key_ranges(store)
    for heard in ranges:
        work = pairs[heard.start : heard.stop]
        work = work + PAIRS_PER_NEIGHBOUR * np.minimum(work, k)
        for candidates in ranges:
            for run in matrices.runs(work, MOST_PAIRS_PER_BLOCK):
                places = slice(run.start, run.stop)
                yield _Task(heard, candidates, heard[places], k), work[places].sum()


def _name(task: _Task) -> str:
    return "-".join(f"{keys.start}-{keys.stop}" for keys in (task.songs, task.candidates)) + ".npy"


def _count(model: Model, store: Store, tasks: Sequence[_Task]) -> Iterator[Callable[[Path], None]]:
    order = kernel.Order(matrices.ranks(store), model == Model(), diagonal_first=True)
    for (heard, candidates), group in groupby(tasks, lambda task: task[:2]):
        by_user = matrices.histories(store, heard)
        by_song = matrices.listeners(store, by_user)
        by_user = by_user if heard == candidates else matrices.histories(store, candidates)
        lists = partial(_lists, by_song, *matrices.measured(store, model, by_user), order)
        for found in matrices.in_threads(store, lists, group):
            yield partial(_save, found)


def _lists(
    by_song: kernel.Sparse,
    by_user: kernel.Sparse,
    scale: kernel.Scale,
    order: kernel.Order,
    task: _Task,
) -> Sequence[Array]:
    songs = np.arange(task.songs.start, task.songs.stop)
    depths = np.full(len(songs), min(task.depth + 1, len(task.candidates)))  # And the song itself.
    return kernel.product(by_song, by_user, songs, depths, scale, order, True)


def _save(found: Sequence[Array], path: Path) -> None:
    with path.open("wb") as file:
        for array in found:
            np.save(file, array)


def _store_lists(store: Store, model: Model, blocks: Sequence[Block]) -> None:
    store.run("bulk/index_clear")
    connection = store.engine.connection
    by_songs = sorted(blocks, key=lambda block: block.task.songs.start)
    with progress.count("Storing neighbours", len(blocks)) as advance:
        for (_, depth), group in groupby(by_songs, lambda block: block.task[2:]):
            frames = [_frame(block) for block in group]
            connection.register("found_neighbours", pd.concat(frames))
            store.run(
                "bulk/index_neighbours",
                is_split=len(frames) > 1, depth=depth, is_jaccard=model == Model(),
            )  # fmt: skip
            advance(len(frames))
    connection.unregister("found_neighbours")


def _frame(block: Block) -> pd.DataFrame:
    with block.part.open("rb") as file:
        lengths, others, similarities, shared = (np.load(file) for _ in range(4))
    songs = block.task.songs
    columns = {
        "song_key": np.arange(songs.start, songs.stop, dtype="i4").repeat(lengths),
        "rank": matrices.places(lengths),
        "other_key": others.view("i4"),
        "shared_listeners": shared.view("i4"),
        "similarity": similarities,
    }
    return pd.DataFrame(columns, copy=False)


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
