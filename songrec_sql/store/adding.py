"""Adds files and DataFrames to a store, each at most once."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import InputError, StoreError
from songrec_sql.inputs.table import Table
from songrec_sql.options.data import ReadOptions, Subset
from songrec_sql.options.kinds import as_flags, take
from songrec_sql.store.gathering import Gathered, gather
from songrec_sql.store.loading import take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


class Batch:
    """Listens and metadata that go into a store together, and the checked options for them."""

    def __init__(self, listens: Any, metadata: Any, options: Mapping[str, Any]) -> None:
        self.listens, self.metadata = _several(listens), _several(metadata)
        self.mismatches, self.force = options["mismatches"], options.get("force")
        self.reading, self.subset = take(ReadOptions, dict(options)), take(Subset, dict(options))

    def paths(self) -> list[Path]:
        sources = [*self.listens, *self.metadata, self.mismatches]
        return [Path(s).absolute() for s in sources if isinstance(s, str | os.PathLike)]


def _several(sources: Any) -> list[inputs.Source]:
    if sources is None:
        return []
    is_one = isinstance(sources, str | os.PathLike) or inputs.is_frame(sources)
    return [sources] if is_one else list(sources)


def add_batch(store: Store, batch: Batch) -> None:
    """Takes the batch in, in one transaction."""
    if store.state.subset:
        raise StoreError(
            f"This store is a subset ({store.state.subset}). It lacks the listens that were left "
            "out, so adding could not give what a fresh load would. Load all the files again."
        )
    engine = store.engine
    connection, scratch = engine.connection, engine.scratch
    digests = list(store.state.source_digests)

    def is_new(source: Table) -> bool:
        digest = source.digest()
        if digest not in digests:
            digests.append(digest)
        elif not batch.force:
            log.warning(
                f"{source.name}: skipped, as the same content was taken in before. "
                "To count it again, use songrec add --force."
            )
            return False
        return True

    with inputs.stage_listens(connection, batch.listens, batch.reading, scratch, is_new) as staged:
        stage_metadata = inputs.open_metadata(
            connection, batch.metadata, staged, batch.reading, scratch
        )
        inputs.stage_mismatches(connection, batch.mismatches)
        gathered = staged.scan(lambda: _read(store, batch, staged))
        with engine.step("Reading metadata"):
            stage_metadata()
    subset = as_flags(batch.subset)
    with store.transaction():
        rows = take_in(store, gathered)
        if not rows and not store.state.sizes.listens:
            left = f" left after {subset}" if subset else ""
            raise InputError(f"{', '.join(staged.names) or 'The input'} has no listens{left}.")
        store.save(subset=subset, source_digests=tuple(digests))
    taken = f"Took in {rows:,} rows of listens" if rows else "Took in no listens"
    log.info(f"{taken}. {store.state.sizes}")


def _read(store: Store, batch: Batch, staged: inputs.StagedListens) -> Gathered:
    """Fills temporary tables only, so it can run again if an input proves to have changed."""
    engine, listens = store.engine, "staged_listens"
    if as_flags(batch.subset):
        with engine.step("Choosing the subset"), engine.tuned(JOINS_AS_WRITTEN):
            store.run("load/subset", listens=listens, subset=batch.subset)
        listens = "subset_listens"
    gathered = gather(engine, listens)
    with engine.step("Reading titles"):
        inputs.stage_titles(engine.connection, staged)
    return gathered
