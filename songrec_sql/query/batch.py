"""Recommendations for many users, a block of users at a time."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from songrec_sql.db import progress
from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.db.expressions import Sql
from songrec_sql.errors import UnknownUserError, some
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.blocks import Block, read_part, write_part
from songrec_sql.models.runners import runner
from songrec_sql.models.shapes import Array, Askers, places_in
from songrec_sql.options.recency import recency_in
from songrec_sql.query.model_messages import announce_source
from songrec_sql.query.question import Asked, learn_if_needed
from songrec_sql.query.scoring import Context, askers_for, context_of, ranker_for
from songrec_sql.store import files
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

IDS_OF_THE_BLOCK = Sql("(SELECT list(user_id) FROM songrec_users)", given=True)
# To count a user's similarities is so much slower than to read them that its blocks are smaller.
TIMES_SLOWER_TO_COUNT = 10


@contextmanager
def recommending(
    store: Store,
    path: Path | None,
    users: Sequence[str] | None,
    asked: Asked,
    scheduler: str | None,
) -> Iterator[str]:
    """Scores the users, or everyone, and gives a query that reads the rows in order."""
    nobody = Asked(asked.name, {**asked.options, "user_ids": []})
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
            if recency_in(asked.options):
                _warn_of_idle_users(store, users, asked.options.get("since"))
            arrays = Arrays(store)
            context = context_of(arrays, asked)
            blocks = _plan(arrays, context, folder, users)
            count = sum(len(block.task) for block in blocks)
            with progress.count("Recommending", count) as advance:
                run(partial(_job, asked, count), blocks, advance)
        if not blocks:
            yield nobody.sql(store)
            return
        rows, budget = _Rows(arrays, blocks, context["label"]), store.engine.budget
        del arrays
        if budget.held > budget.for_duckdb:
            store.drop_kept()  # DuckDB would be short of memory, and write on one thread.
        with store.engine.viewing("songrec_batch", rows):
            yield "FROM songrec_batch"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _warn_of_idle_users(store: Store, users: Sequence[str] | None, since: object) -> None:
    [(idle, first)] = store.run("notices/idle_users", user_ids=users, since=since)
    if idle:
        lacking = f"since {since}" if since else "with a time"
        log.warning(
            f'Users with no play {lacking} get the popular list ({idle:,}), such as "{first}".'
        )


def _plan(
    arrays: Arrays, context: Context, folder: Path, users: Sequence[str] | None
) -> list[Block]:
    """Each block's task is its users' places in the order of ids."""
    ids, sizes = arrays.users().ids, arrays.sizes
    places = np.arange(len(ids))
    if users is not None:
        places = np.flatnonzero(pc.is_in(ids, pa.array(users, ids.type)))
    cells = sizes.listens // sizes.users + min(context["n"], sizes.song_keys)
    cells *= 1 if context["is_stored"] else TIMES_SLOWER_TO_COUNT
    steps = arrays.memory.steps(np.full(len(places), cells))
    return [
        Block(places[step], folder / f"{step.start}.arrow", len(places[step])) for step in steps
    ]


def _job(
    asked: Asked, count: int, store: Store, tasks: Sequence[Array]
) -> Iterator[Callable[[Path], object]]:
    arrays = Arrays(store)
    context, users = context_of(arrays, asked), arrays.users()
    arrays.names()  # Before the shared similarities, which take whatever room is left.
    ranker = ranker_for(arrays, asked, context, sharers=count)

    def askers(places: Array) -> Askers:
        with store.engine.viewing("songrec_users", pa.table({"user_id": users.ids.take(places)})):
            return askers_for(ranker, context, users.keys[places], IDS_OF_THE_BLOCK)

    for places, lists in zip(tasks, ranker.in_turn(map(askers, tasks)), strict=True):
        lengths = lists.songs.lengths
        rows = pa.table({
            "place": places.repeat(lengths), "rank": places_in(lengths) + 1,
            "song_key": lists.songs.columns.view("i4"), "score": lists.scores,
        })  # fmt: skip
        yield partial(write_part, _with_reasons(arrays, context, rows) if context["why"] else rows)


def _with_reasons(arrays: Arrays, context: Context, rows: pa.Table) -> pa.Table:
    """SQL finds them, for as many users at a time as it can hold the listed songs' listeners of."""
    store, users, places = arrays.store, arrays.users(), rows["place"].to_numpy()
    rows = rows.append_column("user_id", users.ids.take(places)).append_column(
        "asker", [users.keys[places]]
    )
    counts, starts = (
        arrays.listener_counts(),
        np.flatnonzero(np.diff(places, prepend=-1, append=-1)),
    )
    listeners = counts.take(rows["song_key"].to_numpy(), mode="clip") * (not context["is_stored"])
    parts, context = [], {**context, "user_ids": IDS_OF_THE_BLOCK}
    steps = arrays.memory.steps(np.add.reduceat(listeners, starts[:-1]) // 2) if len(rows) else ()
    for some_rows in [rows[starts[step.start] : starts[step.stop]] for step in steps] or [rows]:
        with store.engine.viewing("songrec_users", some_rows), store.engine.tuned(JOINS_AS_WRITTEN):
            query = store.render("arrays/reasons", **context)
            parts.append(store.engine.connection.sql(query).to_arrow_table())
    return pa.concat_tables(parts)


class _Rows:
    """The parts as a stream for DuckDB, with the columns of `recommend`."""

    def __init__(self, arrays: Arrays, blocks: Sequence[Block], label: str | None) -> None:
        self._users, self._names = arrays.users().ids, arrays.names()
        self._blocks, self._label = blocks, label

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        parts = (read_part(block.part) for block in self._blocks)
        batches = (self._named(rows) for part in parts for rows in part.to_batches(2**15))
        no_rows = pa.RecordBatch.from_pylist([], read_part(self._blocks[0].part).schema)
        schema = self._named(no_rows).schema
        return pa.RecordBatchReader.from_batches(schema, batches).__arrow_c_stream__(
            requested_schema
        )

    def _named(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        names = (texts.take(rows["song_key"]) for texts in self._names)
        columns = {"user_id": self._users.take(rows["place"]), "rank": rows["rank"]}
        columns |= dict(zip(("song_id", "title", "artist"), names, strict=True))
        columns |= {name: rows[name] for name in ("score", "why") if name in rows.column_names}
        if self._label:
            columns["model"] = pa.repeat(self._label, len(rows))
        if "reasons" in rows.column_names:
            columns["reasons"] = rows["reasons"]
        return pa.record_batch(columns)
