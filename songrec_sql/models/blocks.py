"""Runs a job's independent blocks into files, its parts, here or on a Dask cluster."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from songrec_sql.db.engine import Engine
from songrec_sql.errors import OptionError, StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store import files, opening
from songrec_sql.store.store import Store

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("songrec_sql")

# A task loads the job's matrices once for all its blocks, and is the most that a lost worker costs.
TASKS_PER_WORKER = 3
CONNECT_SECONDS = 10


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


@contextmanager
def runner(store: Store, path: Path | None, scheduler: str | None) -> Iterator[Runner]:
    """Gives a function that writes the blocks' parts, and reports each one's work."""
    if scheduler is None:
        yield partial(_run_here, store)
        return
    if path is None:
        raise OptionError("--scheduler needs a store (--db) on a path that the workers share.")
    with _connect(scheduler) as client:
        if not client.nthreads():
            log.warning(f"The scheduler at {scheduler} has no workers yet. Waiting for one.")
        yield partial(_run_on_cluster, client, store, path)


def _run_here(store: Store, job: Job, blocks: Sequence[Block], advance: Advance) -> None:
    with store.engine.lending():
        for block, write in zip(blocks, job(store, [block.task for block in blocks]), strict=True):
            # Named only once whole, since a part that exists counts as done.
            draft = block.part.with_name(f"{uuid4().hex}.draft")
            write(draft)
            files.flush(draft)
            draft.replace(block.part)
            advance(block.work)


def _connect(scheduler: str) -> Client:
    try:
        from distributed import Client
    except ImportError:
        raise OptionError("--scheduler needs Dask: pip install 'songrec-sql[cluster]'") from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise StoreError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error


def _run_on_cluster(
    client: Client, store: Store, path: Path, job: Job, blocks: Sequence[Block], advance: Advance
) -> None:
    from distributed import KilledWorker, as_completed

    size = max(1, len(blocks) // (TASKS_PER_WORKER * max(1, len(client.nthreads()))))
    # A worker spills to its own disk.
    resources: Resources = {**store.engine.resources, "temp_dir": None}
    task = partial(_run_on_worker, path, resources, store.state.schema, store.state.sizes.listens)
    groups = (tuple(blocks[start : start + size]) for start in range(0, len(blocks), size))
    futures = [client.submit(partial(task, job, group), pure=False) for group in groups]
    try:
        for future in as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            advance(future.result())
    except KilledWorker as error:
        raise StoreError(f"Workers keep dying; try a lower --memory-limit. {error}") from error
    if unwritten(blocks):
        raise StoreError(f"The workers do not share the folder {blocks[0].part.parent} with us.")


def _run_on_worker(
    path: Path, resources: Resources, schema: str, listens: int, job: Job, blocks: Sequence[Block]
) -> float:
    with closing(Engine(resources)) as engine, engine.translating_errors():
        store = opening.open_for_queries(engine, path)
        if (store.state.schema, store.state.sizes.listens) != (schema, listens):
            raise StoreError(f"A worker finds other data at {path} than this command opened.")
        _run_here(store, job, blocks, lambda _: None)
    return sum(block.work for block in blocks)
