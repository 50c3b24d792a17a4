"""The changes to a store's listens: taking files in, and forgetting people."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import InputError, StoreError, UnknownUserError
from songrec_sql.inputs.table import Table
from songrec_sql.models import neighbours as indexing
from songrec_sql.query import macro_call as calls
from songrec_sql.settings import StrPath, Subset
from songrec_sql.store.loading import take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


@dataclass(frozen=True)
class Batch:
    """Listens and metadata that go into a store together."""

    listens: Sequence[inputs.Source]
    metadata: Sequence[inputs.Source] = ()
    mismatches: StrPath | None = None
    reading: inputs.ReadOptions = field(default_factory=inputs.ReadOptions)
    subset: Subset = field(default_factory=Subset)
    force: bool = False

    def paths(self) -> list[Path]:
        sources = [*self.listens, *self.metadata, self.mismatches]
        return [Path(s).absolute() for s in sources if isinstance(s, str | os.PathLike)]


def add(store: Store, batch: Batch) -> None:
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
        rows = staged.scan(lambda: _take(store, batch, staged, tuple(digests)))
    taken = f"Took in {rows:,} rows of listens" if rows else "Took in no listens"
    log.info(f"{taken}. {_describe(store)}")


def _take(
    store: Store, batch: Batch, staged: inputs.StagedListens, digests: tuple[str, ...]
) -> int:
    engine, subset = store.engine, str(batch.subset)
    with engine.step("Reading metadata"):
        inputs.stage_tracks(
            engine.connection, batch.metadata, staged, batch.reading, engine.scratch
        )
        inputs.stage_mismatches(engine.connection, batch.mismatches)
    with store.transaction():
        if subset:
            with engine.step("Choosing the subset"), engine.tuned(JOINS_AS_WRITTEN):
                store.run("load/subset", listens="staged_listens", subset=batch.subset)
        rows = take_in(store, "subset_listens" if subset else "staged_listens")
        if not rows and not store.state.sizes.listens:
            left = f" left after {subset}" if subset else ""
            raise InputError(f"{', '.join(staged.names) or 'The input'} has no listens{left}.")
        store.save(subset=subset, source_digests=digests)
    return rows


def check_forgettable(store: Store, users: Sequence[str]) -> None:
    if unknown := store.unknown("users", users):
        raise UnknownUserError(f'Unknown user: "{unknown[0]}" has no listens in the data.')


def forget(store: Store, users: Sequence[str], path: Path | None) -> None:
    """Removes the users, and builds again the index and weights that their listens went into."""
    check_forgettable(store, users)
    if len(set(users)) == store.state.sizes.users:
        raise StoreError("That would leave the store empty. Delete its file instead.")
    indexing.discard_parts(path)
    earlier = [built for built in (store.state.index, store.state.weights) if built]
    with store.transaction():
        store.run("store/forget", user_ids=list(users))
        store.save(index=None, weights=None)
    for built in earlier:
        indexing.update(store, None, built.model, built.k, None)
    log.info(f"Forgot {calls.some(users)}. {_describe(store)}")
    if own_tables := [name for (name,) in store.run("store/own_tables")]:
        log.warning(
            "Your own tables were copied unchanged, and may still hold the user: "
            + ", ".join(own_tables)
        )


def _describe(store: Store) -> str:
    sizes = store.state.sizes
    return f"Users: {sizes.users:,}; songs: {sizes.songs:,}; listens: {sizes.listens:,}."
