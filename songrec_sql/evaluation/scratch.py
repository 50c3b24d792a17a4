"""Loads the listens that are not hidden into a scratch store, in an engine of its own."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN, Engine
from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.evaluation.judge import Judge
from songrec_sql.evaluation.sampling import Sample, drop_users
from songrec_sql.evaluation.splitting import Split
from songrec_sql.options.asking import Filters
from songrec_sql.options.kinds import take
from songrec_sql.options.recency import recency_in
from songrec_sql.store.gathering import gather
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.loading import take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

BYTES_PER_LISTEN = 65
# What a limit of 2GB leaves for the scratch store.
SEARCH_BYTES, SEARCH_BYTES_PER_LISTEN = int(1.4 * 2**30), 100


@contextmanager
def judging(
    handle: StoreHandle,
    test: inputs.Source | None,
    options: Mapping[str, Any],
    tuning: Sample | None,
) -> Iterator[Judge]:
    """A judge on the test listens or, for tuning, on validation listens among the rest."""
    split, is_recent = Split(test, options, tuning), bool(recency_in(options))
    is_next = split.protocol.hides == "sessions"
    needs_times = is_recent or test is not None or split.protocol.hides != "songs"
    with ExitStack() as stack:
        with handle.reading() as source, source.engine.step("Reading listens"):
            if is_next and not source.has_order():
                raise InputError(
                    "--protocol next needs plays with times or sessions, and the data has none."
                )
            session_gap = source.state.next_model_for(options).session_gap
            engine = stack.enter_context(closing(Engine(source.engine.resources)))
            stack.enter_context(source.engine.lending())
            source.run("evaluation/export", folder=engine.scratch(), needs_times=needs_times)
            engine.take_over(source.engine)
        with engine.translating_errors():
            with engine.step("Hiding listens"):
                engine.run("evaluation/import", folder=engine.scratch())
                if is_recent and not engine.rows(
                    "FROM all_events WHERE played_at NOT NULL LIMIT 1"
                ):
                    raise InputError("--half-life and --since need times, and the data has none.")
                split.hide(engine, session_gap)
            store = _trained(engine, split)
            if tuning:
                if not (is_next or options.get("max_users")):
                    drop_users(store)
                engine.keep_to(_for_search(store))
            filters = take(Filters, {**options, "min_listeners": None})
            if is_next:
                filters["include_heard"] = True
            yield Judge(store, split.protocol, filters)


def _trained(engine: Engine, split: Split) -> Store:
    store = Store.create(engine, lasting=False)
    if _load(store, f"{split.stage}_training"):
        store.run("evaluation/names")
        askers = "next/askers" if split.protocol.hides == "sessions" else "askers"
        context = {"stage": split.stage, "protocol": split.protocol, "seed": split.seed}
        if store.run(f"evaluation/{askers}", **context) != [(0,)]:
            return store
    raise InputError(split.why_nobody_is_tested())


def _for_search(store: Store) -> int:
    """How EASE is solved depends on the memory, so a search takes the same on every machine."""
    room = store.engine.memory_bytes()
    wanted = max(SEARCH_BYTES, SEARCH_BYTES_PER_LISTEN * store.state.sizes.listens)
    if room < wanted:
        log.info("With a higher --memory-limit, EASE may be learned more exactly.")
    return min(room, wanted)


def _load(store: Store, listens: str) -> int:
    """Adds some of the users at a time, so that each step fits in memory. Returns the rows."""
    engine, rows = store.engine, 0
    [(count,)] = engine.rows("SELECT count(*) FROM all_listens")
    pieces = math.ceil(count * BYTES_PER_LISTEN / engine.memory_bytes())
    for piece in range(pieces):
        engine.shed()
        inputs.stage_titles(engine.connection, None)
        inputs.stage_mismatches(engine.connection, None)
        staged = render("evaluation/piece", listens=listens, piece=piece, pieces=pieces)
        with engine.tuned(JOINS_AS_WRITTEN):
            gathered = gather(engine, f"({staged})")
        if gathered.rows:
            rows += take_in(store, gathered).rows
            store.save()
    return rows
