"""Recommendations for many users, a block of users at a time."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

import duckdb
import numpy as np
import pandas as pd

from songrec_sql.db import progress
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import UnknownUserError, some
from songrec_sql.models import matrices
from songrec_sql.models.blocks import Block
from songrec_sql.models.kernel import Array
from songrec_sql.models.lists import Scorer, entries_per_group
from songrec_sql.models.runners import runner
from songrec_sql.models.sources import Counted, Listed
from songrec_sql.options.model import Model
from songrec_sql.options.recency import recency_in
from songrec_sql.query.model_messages import announce_source
from songrec_sql.query.question import Asked, learn_if_needed
from songrec_sql.store import files
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Counting reasons holds the listeners of every listed song.
BYTES_PER_LISTENER = 600
LANES = 2


@contextmanager
def recommending(
    store: Store,
    path: Path | None,
    users: Sequence[str] | None,
    asked: Asked,
    scheduler: str | None,
) -> Iterator[str]:
    """Scores the users, or everyone, and gives a query that reads the rows in order."""
    arguments = asked.options
    nobody = Asked(asked.name, {**arguments, "user_ids": []})
    if users is not None and (unknown := store.unknown_users(users)):
        if len(unknown) == len(set(users)):
            raise UnknownUserError(f"Unknown user: none is in the data: {some(unknown)}.")
        log.warning(f"Unknown users skipped ({len(unknown):,}): {some(unknown, 20)}.")
    if scheduler and path:
        # Beside the store is the one place known to be shared with the workers.
        folder = files.make_folder_like(files.beside(path, f"batch-{uuid4().hex}"), path)
    else:
        folder = store.engine.scratch() / uuid4().hex
        folder.mkdir()
    try:
        with runner(store, path, scheduler) as run:
            learn_if_needed(store, nobody)
            announce_source(store.state, asked)
            if recency_in(arguments):
                _warn_of_idle_users(store, users, arguments.get("since"))
            blocks = _plan(store, folder, users, arguments["n"])
            with progress.count("Recommending", sum(block.work for block in blocks)) as advance:
                run(partial(_job, asked), blocks, advance)
        parts = [block.part for block in blocks]
        yield store.render("bulk/read_parts", parts=parts) if parts else nobody.sql(store)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _warn_of_idle_users(store: Store, users: Sequence[str] | None, since: object) -> None:
    [(idle, first)] = store.run("notices/idle_users", user_ids=users, since=since)
    if idle:
        lacking = f"since {since}" if since else "with a time"
        log.warning(
            f'Users with no play {lacking} get the popular list ({idle:,}), such as "{first}".'
        )


def _plan(store: Store, folder: Path, users: Sequence[str] | None, n: int) -> list[Block]:
    """Each block's task is its users' keys, in order of id."""
    with store.engine.lending():
        keys, heard = matrices.columns(store, "bulk/users", user_ids=users)
    entries = 2 * heard + min(n, store.state.sizes.songs)  # A heard song is hidden too.
    places = [
        slice(run.start, run.stop) for run in matrices.runs(entries, entries_per_group(store))
    ]
    return [Block(keys[at], folder / f"{at.start}.parquet", entries[at].sum()) for at in places]


def _source(store: Store, model: Model, indexed: bool) -> Counted | Listed:
    schema, index = store.state.schema, store.state.index
    if model.measure == "ease":
        return Listed(store, f"{schema}.weights", otherwise=Counted(store))
    return Listed(store, f"{schema}.neighbours", index.k) if indexed and index else Counted(store)


def _job(asked: Asked, store: Store, tasks: Sequence[Array]) -> Iterator[Callable[[Path], object]]:
    arguments, context = asked.options, asked.context(store)
    model = store.state.model_for(arguments)
    if recency_in(arguments):  # The block's play counts are then weights already.
        model = model.replace(weighting="plays")
    indexed, why = bool(arguments.get("indexed")), bool(arguments.get("why"))
    source = _source(store, model, indexed)
    shared = Scorer(store, model, source, arguments, arguments["n"])

    def write(store: Store, keys: Array, path: Path) -> None:
        connection, scorer = store.engine.connection, shared.on(store)
        askers = pd.DataFrame({"asker": np.arange(len(keys), dtype="i4"), "user_key": keys})
        try:
            connection.register("songrec_askers", askers)
            store.run("bulk/block_plays", **context)
            lists = pd.concat(scorer.lists("songrec_plays"))
            connection.register("songrec_lists", lists)
            for group in _groups_to_explain(store, source, lists, len(keys)) if why else ():
                with store.engine.tuned(JOINS_AS_WRITTEN):
                    store.run("bulk/reasons", **context, first=group[0], last=group[-1])
            store.run("bulk/write_part", **context, path=path)
        finally:
            with suppress(duckdb.Error):  # It would hide the error that ended the block.
                store.run("bulk/end_block")
                connection.unregister("songrec_askers").unregister("songrec_lists")

    def write_aside(keys: Array) -> Callable[[Path], object]:
        path = store.engine.scratch() / uuid4().hex
        with closing(store.engine.cursor()) as engine:
            write(Store(engine, store.state), keys, path)
        return partial(shutil.move, path)

    if indexed and not why and len(tasks) > 1 and shared.is_in_memory():
        # Half of such a block's time goes to steps that use one thread.
        return matrices.in_threads(store, write_aside, tasks, LANES)
    return (partial(write, store, keys) for keys in tasks)


def _groups_to_explain(
    store: Store, source: Counted | Listed, lists: pd.DataFrame, askers: int
) -> list[range]:
    if isinstance(source, Listed):
        return [range(askers)]
    [listeners] = matrices.columns(store, "bulk/song_numbers", number="listeners", otherwise=0)
    work = np.bincount(lists["asker"], listeners[lists["song_key"]], askers)
    return matrices.runs(work, store.engine.memory_bytes() // BYTES_PER_LISTENER)
