"""Recommendations for many users, a block of users at a time."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from songrec_sql.db import progress
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import UnknownUserError, some
from songrec_sql.models.blocks import Block, runner
from songrec_sql.options.model import Model
from songrec_sql.query.learning_on_demand import learn_if_needed
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.query.model_messages import announce_source
from songrec_sql.store import files
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_TERMS_PER_BLOCK = 8_000_000
BYTES_PER_TERM = 200
MANY_BLOCKS = 500
# On large data, fewer users to a block gain less by sharing counts than `recommend` gains alone.
FEWEST_USERS_TO_SHARE = 30


@dataclass(frozen=True)
class _EachUser:
    """A query for each user, made only when it is run: the arguments may be long."""

    user_ids: Sequence[str]
    arguments: Mapping[str, Any]

    def __iter__(self) -> Iterator[str]:
        return (MacroCall("recommend", [user], self.arguments).sql() for user in self.user_ids)


@contextmanager
def recommending(
    store: Store,
    path: Path | None,
    users: Sequence[str] | None,
    arguments: Mapping[str, Any],
    scheduler: str | None,
) -> Iterator[str]:
    """Scores the users, or everyone, and gives a query that reads the rows in order."""
    nobody = MacroCall("recommend_all", [], {**arguments, "user_ids": []})
    if users is not None and (unknown := store.unknown("users", users)):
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
            store.engine.rows(nobody.sql())  # Refuses bad options before the long work.
            announce_source(store.state, arguments)
            blocks = _plan(store, folder, users, arguments)
            with progress.count("Recommending", sum(block.work for block in blocks)) as advance:
                run(_job, blocks, advance)
        parts = [block.part for block in blocks]
        yield store.render("bulk/read_parts", parts=parts) if parts else nobody.sql()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _job(store: Store, tasks: Sequence[Any]) -> Iterator[Any]:
    for queries, tuning in tasks:
        with store.engine.tuned(tuning):
            yield lambda path, queries=queries: store.run(
                "bulk/write_part", queries=list(queries), path=path
            )


def _plan(
    store: Store, folder: Path, users: Sequence[str] | None, arguments: Mapping[str, Any]
) -> list[Block]:
    state = store.state
    model = state.model_for(arguments)
    listed = state.weights if model.measure == "ease" else arguments.get("indexed") and state.index
    is_plain = model == Model()
    counts_much = state.is_large and not (listed or (is_plain and state.has_deep_lists))
    ranges = store.run(
        "bulk/user_blocks",
        user_ids=users,
        n=arguments["n"],
        names_users=counts_much or users is not None,
        is_plain=is_plain,
        is_boosted=bool(model.artist_boost),
        listed_terms=listed and listed.k,
        terms_per_block=min(MOST_TERMS_PER_BLOCK, store.engine.memory_bytes() // BYTES_PER_TERM),
    )
    if len(ranges) > MANY_BLOCKS and is_plain and not (listed or state.has_deep_lists):
        log.info("Exact batches are several times faster after songrec index.")
    blocks = []
    for number, (first, last, user_ids, work) in enumerate(ranges):
        part = folder / f"{number}.parquet"
        if counts_much and len(user_ids) < FEWEST_USERS_TO_SHARE:
            blocks.append(Block((_EachUser(user_ids, arguments), {}), part, work))
        else:
            chosen = {"first_user": first, "last_user": last, "user_ids": user_ids}
            query = MacroCall("recommend_all", [], {**arguments, **chosen}).sql()
            blocks.append(Block(([query], JOINS_AS_WRITTEN), part, work))
    return blocks
