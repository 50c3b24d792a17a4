"""Hides listens, and loads the rest into a scratch store in an engine of its own."""

from __future__ import annotations

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from songrec_sql import inputs
from songrec_sql.db.engine import JOINS_AS_WRITTEN, Engine
from songrec_sql.db.templates import render
from songrec_sql.errors import InputError, OptionError
from songrec_sql.evaluation.judge import Judge
from songrec_sql.evaluation.sampling import Sample, drop_users
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.evaluating import SplitOptions
from songrec_sql.options.kinds import as_flags
from songrec_sql.options.protocols import PROTOCOLS
from songrec_sql.store.gathering import gather
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.loading import take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_VALIDATION_USERS = 20_000
BYTES_PER_LISTEN = 65
# What a limit of 2GB leaves for the scratch store.
SEARCH_BYTES, SEARCH_BYTES_PER_LISTEN = int(1.4 * 2**30), 100


@contextmanager
def judging(
    handle: StoreHandle,
    test: inputs.Source | None,
    split: SplitOptions,
    reading: ReadOptions,
    tuning: Sample | None,
) -> Iterator[Judge]:
    """A judge on the test listens or, for tuning, on validation listens among the rest."""
    if test is not None and (split["protocol"] or split["hidden_share"]):
        raise OptionError("A test file says what is hidden: drop --protocol and --hidden-share.")
    with ExitStack() as stack:
        with handle.reading() as source, source.engine.step("Reading listens"):
            engine = stack.enter_context(closing(Engine(source.engine.resources)))
            stack.enter_context(source.engine.lending())
            source.run("evaluation/export", folder=engine.scratch())
            engine.take_over(source.engine)
        with engine.translating_errors():
            judge = _prepare(engine, test, split, reading, tuning)
            if tuning:
                engine.keep_to(_for_search(judge.store))
            yield judge


def _for_search(store: Store) -> int:
    """How EASE is solved depends on the memory, so a search takes the same on every machine."""
    room = store.engine.memory_bytes()
    wanted = max(SEARCH_BYTES, SEARCH_BYTES_PER_LISTEN * store.state.sizes.listens)
    if room < wanted:
        log.info("With a higher --memory-limit, EASE may be learned more exactly.")
    return min(room, wanted)


def _prepare(
    engine: Engine,
    test: inputs.Source | None,
    split: SplitOptions,
    reading: ReadOptions,
    tuning: Sample | None,
) -> Judge:
    protocol = PROTOCOLS[split["protocol"] or "holdout"].changed_by(split)
    stage, listens, seed, subset = "test", "all_listens", split["seed"], as_flags(protocol.subset)
    with engine.step("Hiding listens"):
        engine.run("evaluation/import", folder=engine.scratch())
        if subset:
            engine.run("load/subset", listens=listens, subset=protocol.subset)
            listens = "subset_listens"
        kept = tuning.of_songs(engine, listens, seed) if tuning else listens
        context = {"listens": listens, "kept": kept, "protocol": protocol, "seed": seed}
        if test is None:
            engine.run("evaluation/split", stage=stage, **context)
        else:
            with inputs.stage_listens(engine.connection, [test], reading, engine.scratch) as staged:
                [counts] = staged.scan(lambda: engine.run("evaluation/split_by_file", **context))
            _warn_about_file(*counts)
        if tuning:
            stage = "validation"
            max_users = protocol.max_users or protocol.most_users or MOST_VALIDATION_USERS
            context["protocol"] = protocol = protocol._replace(max_users=max_users)
            if not protocol.withholds_users:  # Otherwise, users were set aside for this.
                context.update(listens="test_training", kept="test_training")
            engine.run("evaluation/split", stage=stage, **context)
    store = Store.create(engine, lasting=False)
    users = 0
    if _load(store, f"{stage}_training"):
        store.run("evaluation/artists", folder=engine.scratch())
        store.save()
        [(users,)] = store.run("evaluation/askers", stage=stage, protocol=protocol)
    if not users:
        left = f" after {subset}" if subset else ""
        advice = " Lower those limits." if left else ""
        if kept != listens:
            advice += " Raise --song-share."
        if tuning and not advice:
            advice += " Tuning hides songs twice, so it needs users with three songs or more."
        if test is not None:
            advice += " Check that the test file has the data's user ids, but other listens."
        raise InputError(f"No user has both a song to learn from and one to hide{left}.{advice}")
    if tuning and not split["max_users"]:
        drop_users(store)
    return Judge(store, protocol)


def _warn_about_file(repeated: int, strangers: int) -> None:
    if repeated:
        log.warning(f"{repeated:,} test listens are in the data too. The model will not see them.")
    if strangers:
        log.warning(f"Skipped {strangers:,} test users who have no other listens in the data.")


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
