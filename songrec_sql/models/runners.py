"""Chooses where a job's blocks run: here, or on a Dask cluster."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from songrec_sql.errors import OptionError
from songrec_sql.models.blocks import Runner, run_here
from songrec_sql.store.store import Store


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
