"""Loads the listens that are not hidden into a scratch store, in an engine of its own."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from typing import Any

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN, Engine
from songrec_sql.db.expressions import Sql, given
from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.evaluation.judge import Judge
from songrec_sql.evaluation.sampling import Sample, drop_users
from songrec_sql.evaluation.splitting import Split
from songrec_sql.models.ease import solvers
from songrec_sql.options.asking import Filters, SongFilters
from songrec_sql.options.kinds import declared, take
from songrec_sql.options.recency import recency_in
from songrec_sql.query.naming import filters_looked_up
from songrec_sql.query.question import Asked
from songrec_sql.store.gathering import gather
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.loading import ON_ALL_THREADS, take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

BYTES_PER_LISTEN = 65
# Sorting and joining every play takes memory that DuckDB does not count.
SHARE_FOR_PLAYS = 0.85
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
    filters: dict[str, Any] = {**take(Filters, {**options, "min_listeners": None})}
    with ExitStack() as stack:
        with handle.reading() as source, source.engine.step("Reading listens"):
            if is_next and not source.state.sizes.has_order:
                raise InputError(
                    "--protocol next needs plays with times or sessions, and the data has none."
                )
            session_gap = source.state.next_model_for(options).session_gap
            Asked("recommend_all", {**filters, "measure": "jaccard"}).check(source.state)
            filters |= filters_looked_up(source, filters)
            boost = source.state.model_for(options).artist_boost
            may_boost = not options.get("listens_only") if tuning else boost > 0
            # Only a boost lists songs with no listener, and a limit on listeners drops them.
            has_new_songs = may_boost and not (is_next or split.protocol.min_listeners)
            engine = stack.enter_context(closing(Engine(source.engine.resources)))
            source.run(
                "evaluation/export",
                folder=engine.scratch(), needs_times=needs_times, filters=filters,
                lists_new_songs=has_new_songs,
            )  # fmt: skip
            engine.take_over(source.engine)
            if split.protocol.hides != "songs":
                engine.keep_to(int(engine.budget.total * SHARE_FOR_PLAYS))
        with engine.translating_errors():
            with engine.step("Hiding listens"):
                engine.run("evaluation/import", folder=engine.scratch())
                if is_recent and not engine.rows(
                    "FROM all_events WHERE played_at NOT NULL LIMIT 1"
                ):
                    raise InputError("--half-life and --since need times, and the data has none.")
                split.hide(engine, session_gap)
            store = _trained(engine, split)
            if tuning and not (is_next or options.get("max_users")):
                drop_users(store)
            if given(*map(filters.get, declared(SongFilters))):
                # The scratch store lacks the metadata, so the source has applied these.
                filters |= dict.fromkeys(declared(SongFilters))
                filters["only_songs"] = Sql("FROM passing_songs", given=True)
            if is_next:
                filters["include_heard"] = True
            judge = Judge(store, split.protocol, filters)
            with _same_memory(judge) if tuning else nullcontext():
                yield judge


def _trained(engine: Engine, split: Split) -> Store:
    store, is_next = Store.create(engine, lasting=False), split.protocol.hides == "sessions"
    if is_next:
        _load_sessions(store, split.stage)
    else:
        _load_listens(store, split.stage)
        store.run("evaluation/names", new_songs=split.new_songs)
        store.update_sizes()
    if not store.state.sizes.songs:
        raise InputError(split.why_nobody_is_tested())
    askers = "evaluation/next/askers" if is_next else "evaluation/askers"
    context = {"stage": split.stage, "protocol": split.protocol, "seed": split.seed}
    if store.run(askers, **context) == [(0,)]:
        raise InputError(split.why_nobody_is_tested())
    if not is_next and store.state.sizes.users == 1:
        log.warning(
            "With one user, no hidden song has a listener to be found by. Try --protocol next."
        )
    return store


@contextmanager
def _same_memory(judge: Judge) -> Iterator[None]:
    """How EASE is solved depends on the memory, so a search takes the same on every machine."""
    store = judge.store
    room = store.engine.budget.total
    wanted = max(SEARCH_BYTES, SEARCH_BYTES_PER_LISTEN * store.state.sizes.listens)
    store.engine.keep_to(min(room, wanted))
    yield
    if room < wanted and judge.learned and isinstance(solvers.choose(store), solvers.InBlocks):
        log.info("With a higher --memory-limit, EASE may be learned more exactly.")


def _pieces(engine: Engine, relation: str) -> Iterator[dict[str, int]]:
    """Some of the users at a time, so that each step fits in memory."""
    [(rows,)] = engine.rows(f"SELECT count(*) FROM {relation}")
    pieces = math.ceil(rows * BYTES_PER_LISTEN / engine.budget.total)
    for piece in range(pieces):
        engine.evict()
        yield {"piece": piece, "pieces": pieces}


def _load_listens(store: Store, stage: str) -> None:
    engine = store.engine
    for piece in _pieces(engine, "all_listens"):
        inputs.stage_titles(engine.connection, None)
        inputs.stage_mismatches(engine.connection, None)
        staged = render("evaluation/piece", listens=f"{stage}_training", **piece)
        with engine.tuned(JOINS_AS_WRITTEN):
            gathered = gather(engine, f"({staged})")
        if gathered.rows:
            take_in(store, gathered)
            store.update_sizes()


def _load_sessions(store: Store, stage: str) -> None:
    [(has_unordered,)] = store.run("evaluation/next/has_unordered")
    [(key_limit,)] = store.engine.rows("SELECT max(song_key) + 1 FROM all_songs")
    with store.engine.step("Storing sessions"), store.engine.tuned(ON_ALL_THREADS):
        for piece in _pieces(store.engine, "all_listens" if has_unordered else f"{stage}_steps"):
            store.run(
                "evaluation/next/histories", stage=stage, has_unordered=has_unordered, **piece
            )
        store.run("evaluation/next/training", stage=stage, key_limit=key_limit)
    store.update_sizes()
