"""Runs a job's blocks on a Dask cluster, whose workers share the store's folder."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

import distributed

from songrec_sql.db.engine import Engine
from songrec_sql.errors import SongrecError, StoreError
from songrec_sql.models.blocks import Advance, Block, Job, Runner, run_here, unwritten
from songrec_sql.options.data import Resources
from songrec_sql.store import opening
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# A task loads the job's matrices once for all its blocks, and is the most that a lost worker costs.
TASKS_PER_WORKER = 3
VERSION = version("distributed")
CONNECT_SECONDS, CLOSE_SECONDS = 10, 2
# Dask pauses a worker at 0.8 of the memory that it allows, and then kills it.
SHARE_OF_WORKER_MEMORY = 0.7


class _Client(distributed.Client):
    def __del__(self) -> None:
        """Dask's own would wait for a scheduler that never answered, then print a traceback."""


@contextmanager
def connected(store: Store, path: Path, scheduler: str) -> Iterator[Runner]:
    with _quiet():
        with _in_one_line(f"Cannot reach a scheduler of Dask {VERSION} at {scheduler}"):
            client = _Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        try:
            _check(client, scheduler)
            yield partial(_run, client, scheduler, store, path)
        finally:
            with suppress(Exception):  # A scheduler that is lost never answers.
                client.close(timeout=CLOSE_SECONDS)  # type: ignore[no-untyped-call]


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each failure that it also raises."""
    names = [*logging.root.manager.loggerDict]
    loggers = [logging.getLogger(n) for n in names if n.startswith(("distributed", "tornado"))]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def _in_one_line(what: str) -> Iterator[None]:
    try:
        yield
    except SongrecError:
        raise
    except distributed.KilledWorker as error:
        raise StoreError("Workers keep dying. Try a lower --memory-limit.") from error
    except Exception as error:  # Dask's failures share no narrower class.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise StoreError(f"{what}: {reason}") from error


def _check(client: distributed.Client, scheduler: str) -> None:
    with _in_one_line(f"Lost the Dask scheduler at {scheduler}"):
        found = client.get_versions()
    assert isinstance(found, dict)
    machines = [found["scheduler"], *found["workers"].values()]
    versions = {machine["packages"]["distributed"] for machine in machines}
    if others := versions - {VERSION}:
        raise StoreError(
            f"The cluster runs Dask {min(others)}, and this machine {VERSION}. "
            "Install the same version on all."
        )
    if not found["workers"]:
        log.warning(f"The scheduler at {scheduler} has no workers yet. Waiting for one.")


def _run(
    client: distributed.Client,
    scheduler: str,
    store: Store,
    path: Path,
    job: Job,
    blocks: Sequence[Block],
    advance: Advance,
) -> None:
    # A worker spills to its own disk.
    resources: Resources = {**store.engine.resources, "temp_dir": None}
    data = (store.state.schema, store.state.sizes.listens)
    with _in_one_line(f"The job failed on the Dask cluster at {scheduler}"):
        size = max(1, len(blocks) // (TASKS_PER_WORKER * max(1, len(client.nthreads()))))  # type: ignore[no-untyped-call]
        futures = [
            client.submit(
                partial(_run_on_worker, path, resources, data, job, blocks[start : start + size]),
                pure=False,
            )
            for start in range(0, len(blocks), size)
        ]
        for future in distributed.as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            advance(future.result())
    if unwritten(blocks):
        raise StoreError(f"The workers do not share the folder {blocks[0].part.parent} with us.")


def _run_on_worker(
    path: Path, resources: Resources, data: tuple[str, int], job: Job, blocks: Sequence[Block]
) -> float:
    worker = distributed.get_worker()
    with closing(Engine(resources)) as engine, engine.translating_errors():
        if allowed := worker.memory_manager.memory_limit:
            share = int(allowed * SHARE_OF_WORKER_MEMORY / worker.state.nthreads)
            engine.keep_to(min(share, engine.budget.total))
        store = opening.open_for_queries(engine, path)
        if (store.state.schema, store.state.sizes.listens) != data:
            raise StoreError(f"A worker finds other data at {path} than this command opened.")
        run_here(store, job, blocks, lambda _: None)
    return sum(block.work for block in blocks)
