"""Runs independent queries into Parquet parts, here or on a Dask cluster."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from songrec_sql.db.engine import Engine
from songrec_sql.errors import OptionError, StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store import files, opening
from songrec_sql.store.store import Store

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("songrec_sql")

# A task opens the store once for all its blocks, and is the most that a lost worker costs.
MOST_BLOCKS_PER_TASK = 16
FEWEST_TASKS = 32
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Block:
    queries: Iterable[str]
    part: Path
    work: float
    tuning: Mapping[str, object] = field(default_factory=dict)


Advance = Callable[[float], None]
Runner = Callable[[Sequence[Block], Advance], None]


@contextmanager
def runner(store: Store, path: Path | None, scheduler: str | None) -> Iterator[Runner]:
    """Gives a function that writes the parts not yet written, and reports each block's work."""
    if scheduler is None:
        yield partial(_run_here, store.engine)
        return
    if path is None:
        raise OptionError("--scheduler needs a store (--db) on a path that the workers share.")
    with _connect(scheduler) as client:
        if not client.nthreads():
            log.warning(f"The scheduler at {scheduler} has no workers yet. Waiting for one.")
        yield partial(_run_on_cluster, client, store, path)


def _run_here(engine: Engine, blocks: Sequence[Block], advance: Advance) -> None:
    for block in blocks:
        if not block.part.exists():
            # Named only once whole, since a part that exists counts as done.
            draft = block.part.with_name(f"{uuid4().hex}.draft")
            with engine.tuned(block.tuning):
                engine.run("bulk/write_part", queries=list(block.queries), path=draft)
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
    client: Client, store: Store, path: Path, blocks: Sequence[Block], advance: Advance
) -> None:
    from distributed import KilledWorker, as_completed

    size = max(1, min(MOST_BLOCKS_PER_TASK, len(blocks) // FEWEST_TASKS))
    # A worker spills to its own disk.
    resources: Resources = {**store.engine.resources, "temp_dir": None}
    task = partial(_run_on_worker, path, resources, store.state.schema, store.state.sizes.listens)
    groups = (tuple(blocks[start : start + size]) for start in range(0, len(blocks), size))
    futures = [client.submit(partial(task, group), pure=False) for group in groups]
    try:
        for future in as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            advance(future.result())
    except KilledWorker as error:
        raise StoreError(f"Workers keep dying; try a lower --memory-limit. {error}") from error
    if not all(block.part.exists() for block in blocks):
        raise StoreError(f"The workers do not share the folder {blocks[0].part.parent} with us.")


def _run_on_worker(
    path: Path, resources: Resources, schema: str, listens: int, blocks: Sequence[Block]
) -> float:
    with closing(Engine(resources)) as engine, engine.translating_errors():
        state = opening.open_for_queries(engine, path).state
        if (state.schema, state.sizes.listens) != (schema, listens):
            raise StoreError(f"A worker finds other data at {path} than this command opened.")
        _run_here(engine, blocks, lambda _: None)
    return sum(block.work for block in blocks)
