"""Runs a job's independent blocks into files, its parts."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa

from songrec_sql.store import files
from songrec_sql.store.store import Store


@dataclass(frozen=True)
class Block:
    task: Any
    part: Path
    work: float


Advance = Callable[[float], None]
Job = Callable[[Store, Sequence[Any]], Iterator[Callable[[Path], object]]]
"""For each of these tasks in turn, yields a function that writes its part. It must pickle."""
Runner = Callable[[Job, Sequence[Block], Advance], None]


def discard_parts(path: Path | None) -> None:
    if path:
        shutil.rmtree(files.beside(path, "parts"), ignore_errors=True)


def unwritten(blocks: Sequence[Block]) -> list[Block]:
    """Lists the folder, because NFS remembers that a name which was asked for was not there."""
    names = set(os.listdir(blocks[0].part.parent)) if blocks else set()  # noqa: PTH208
    return [block for block in blocks if block.part.name not in names]


def run_here(store: Store, job: Job, blocks: Sequence[Block], advance: Advance) -> None:
    for block, write in zip(blocks, job(store, [block.task for block in blocks]), strict=True):
        # Named only once whole, since a part that exists counts as done.
        draft = block.part.with_name(f"{uuid4().hex}.draft")
        write(draft)
        files.flush(draft)
        draft.replace(block.part)
        advance(block.work)


def write_part(rows: pa.Table, path: Path) -> None:
    with path.open("wb") as file, pa.ipc.new_stream(file, rows.schema) as stream:
        stream.write_table(rows)


def read_part(path: Path) -> pa.Table:
    with path.open("rb") as file:
        return pa.ipc.open_stream(file).read_all()
