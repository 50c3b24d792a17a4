"""Runs a job's independent blocks into files, its parts, here or on a Dask cluster."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

from songrec_sql.errors import OptionError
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


def runner(
    store: Store, path: Path | None, scheduler: str | None
) -> AbstractContextManager[Runner]:
    """Gives a function that writes the blocks' parts, and reports each one's work."""
    if scheduler is None:
        return nullcontext(partial(run_here, store))
    if path is None:
        raise OptionError("--scheduler needs a store (--db) on a path that the workers share.")
    if not find_spec("distributed"):
        raise OptionError("--scheduler needs Dask: pip install 'songrec-sql[cluster]'")
    from songrec_sql.models import cluster

    return cluster.connected(store, path, scheduler)


def run_here(store: Store, job: Job, blocks: Sequence[Block], advance: Advance) -> None:
    with store.engine.lending():
        for block, write in zip(blocks, job(store, [block.task for block in blocks]), strict=True):
            # Named only once whole, since a part that exists counts as done.
            draft = block.part.with_name(f"{uuid4().hex}.draft")
            write(draft)
            files.flush(draft)
            draft.replace(block.part)
            advance(block.work)
