"""Builds the table of neighbours, in blocks that outlive an interruption."""

from __future__ import annotations

import logging
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from songrec_sql.db import progress
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.db.templates import fingerprint
from songrec_sql.models.blocks import Block, runner
from songrec_sql.options.model import Model
from songrec_sql.store import files
from songrec_sql.store.state import Built
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Popular songs cause most of an exact query's work, so their lists go deep enough to bound it.
DEEP_LISTENERS, DEEP_NEIGHBOURS = 500, 1_000
FIRST_TIER, TIER_GROWTH = 4_000, 1.4
DENSE_BITS = 22
MOST_PAIRS_PER_BLOCK = 4_000_000
BYTES_PER_PAIR = 200


@dataclass(frozen=True)
class Tier:
    """A range of song keys, and how many neighbours each of its songs keeps."""

    first: int
    last: int
    depth: int


def discard_parts(path: Path | None) -> None:
    if path:
        shutil.rmtree(files.beside(path, "parts"), ignore_errors=True)


def build_index(
    store: Store, path: Path | None, model: Model, k: int, scheduler: str | None
) -> None:
    is_jaccard = model == Model()
    [(deep_songs,)] = (
        store.run("bulk/deep_songs", listeners=DEEP_LISTENERS) if is_jaccard else [(0,)]
    )
    deep_depth = max(k, DEEP_NEIGHBOURS)
    tiers = list(_tiers(store.state.sizes.song_keys, deep_songs, deep_depth, k))
    pairs_per_block = min(MOST_PAIRS_PER_BLOCK, store.engine.memory_bytes() // BYTES_PER_PAIR)
    folder = _parts_folder(store, path, (model, tiers))
    plan = _plan(store, folder, model, tiers, pairs_per_block)
    counting = [block for wave in plan[::2] for block in wave]
    if done := sum(block.part.exists() for block in counting):
        log.info(f"Resuming: {done:,} of {len(counting):,} blocks are done.")
    work = sum(block.work for block in counting)
    with runner(store, path, scheduler) as run, progress.count("Counting pairs", work) as advance:
        for wave in plan:
            run(wave, advance)
    parts = [block.part for block in counting]
    ranges = store.run("bulk/index_ranges", parts=parts, rows=pairs_per_block)
    with store.transaction(), progress.count("Ranking neighbours", len(ranges)) as advance:
        store.run("bulk/index_clear")
        for first, last in ranges:
            for low, high, depth in (
                (first, min(last, deep_songs - 1), deep_depth),
                (max(first, deep_songs), last, k),
            ):
                if low <= high:
                    with store.engine.tuned(JOINS_AS_WRITTEN):
                        store.run(
                            "bulk/index_neighbours",
                            parts=parts, first=low, last=high, depth=depth, is_jaccard=is_jaccard,
                        )  # fmt: skip
            advance(1)
        store.run("bulk/index_cutoffs", deep_songs=deep_songs, depth=deep_depth)
        store.save(index=Built(model, k, store.state.sizes.listens))
    if path is None:
        shutil.rmtree(folder)
    log.info(
        f"Indexed {store.state.sizes.songs:,} songs: {store.state.describe(store.state.index)}."
    )


def _tiers(song_keys: int, deep_songs: int, deep_depth: int, k: int) -> Iterator[Tier]:
    first = 0
    while first < song_keys:
        is_deep = first < deep_songs
        end = max(FIRST_TIER, first + 1, round(first * TIER_GROWTH))
        end = min(end, deep_songs if is_deep else song_keys)
        yield Tier(first, end - 1, deep_depth if is_deep else k)
        first = end


def _parts_folder(store: Store, path: Path | None, job: object) -> Path:
    """The folder of this job's parts. Parts of other data or settings are thrown away."""
    if path is None:
        return Path(tempfile.mkdtemp(dir=store.engine.scratch()))
    state = store.state
    signature = repr((state.schema, state.sizes, fingerprint(), job))
    folder = files.beside(path, "parts") / f"index-{zlib.crc32(signature.encode()):08x}"
    if not folder.is_dir():
        discard_parts(path)
        files.make_folder_like(folder.parent, path)
        files.make_folder_like(folder, path)
    return folder


def _plan(
    store: Store, folder: Path, model: Model, tiers: list[Tier], pairs_per_block: int
) -> list[list[Block]]:
    """Waves of blocks: for each tier its songs' pairs, then the floors that later tiers read."""
    store.run("bulk/song_work")
    waves: list[list[Block]] = []
    floors: list[Path] = []
    tuning = {**JOINS_AS_WRITTEN, "perfect_ht_threshold": DENSE_BITS}
    for tier in tiers:
        blocks = []
        for first, last, work in store.run(
            "bulk/index_blocks", first=tier.first, last=tier.last, pairs_per_block=pairs_per_block
        ):
            query = store.render(
                "bulk/index_block",
                model=model, first=first, last=last, tier_last=tier.last, depth=tier.depth,
                dense_cells=2**DENSE_BITS, earlier_floors=floors,
            )  # fmt: skip
            blocks.append(Block([query], folder / f"{first}-{last}.parquet", work, tuning))
        if blocks:
            floors = [*floors, folder / f"floors-{tier.first}.parquet"]
            query = store.render("bulk/index_floors", parts=[block.part for block in blocks])
            waves += [blocks, [Block([query], floors[-1], 0)]]
    return waves
