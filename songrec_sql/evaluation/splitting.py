"""Hides listens, and loads the rest into a scratch store in an engine of its own."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from songrec_sql import inputs
from songrec_sql.db.engine import Engine
from songrec_sql.errors import InputError
from songrec_sql.evaluation.judge import Judge
from songrec_sql.evaluation.protocols import Split
from songrec_sql.evaluation.sampling import Effort
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.loading import take_in
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

MOST_VALIDATION_USERS = 20_000


@contextmanager
def judging(
    handle: StoreHandle, split: Split, reading: inputs.ReadOptions, tuning: Effort | None
) -> Iterator[Judge]:
    """A judge on the test listens or, for tuning, on a second split of the rest."""
    with ExitStack() as stack:
        with handle.reading() as source, source.engine.step("Reading listens"):
            engine = stack.enter_context(closing(Engine(source.engine.resources)))
            source.run("evaluation/export", folder=engine.scratch())
        with engine.translating_errors():
            yield _prepare(engine, split, reading, tuning)


def _prepare(
    engine: Engine, split: Split, reading: inputs.ReadOptions, tuning: Effort | None
) -> Judge:
    protocol, stage, listens = split.rules(), "test", "all_listens"
    with engine.step("Hiding listens"):
        engine.run("evaluation/import", folder=engine.scratch())
        if str(protocol.subset):
            engine.run("load/subset", listens=listens, subset=protocol.subset)
            listens = "subset_listens"
        seed = int(split.seed)
        kept = tuning.sample_songs(engine, listens, seed) if tuning else listens
        context = {"listens": listens, "kept": kept, "protocol": protocol, "seed": seed}
        if split.test is None:
            engine.run("evaluation/split", stage=stage, **context)
        else:
            test = inputs.stage_listens(engine.connection, [split.test], reading, engine.scratch)
            with test as staged:
                [counts] = staged.scan(lambda: engine.run("evaluation/split_by_file", **context))
            _warn_about_file(*counts)
        if tuning:
            stage = "validation"
            protocol = replace(protocol, most_users=protocol.most_users or MOST_VALIDATION_USERS)
            context.update(listens="test_training", kept="test_training", protocol=protocol)
            engine.run("evaluation/split", stage=stage, **context)
    store = Store.create(engine, lasting=True)
    inputs.stage_tracks(engine.connection, [], None, reading, engine.scratch)
    inputs.stage_mismatches(engine.connection, None)
    users = 0
    if take_in(store, f"{stage}_training"):
        store.run("evaluation/artists", folder=engine.scratch())
        store.save()
        [(users,)] = store.run("evaluation/askers", stage=stage, protocol=protocol)
    if not users:
        left = f" after {protocol.subset}" if str(protocol.subset) else ""
        advice = " Lower those limits." if left else ""
        if kept != listens:
            advice += " Raise --song-share."
        if split.test is not None:
            advice += " Check that the test file has the data's user ids, but other listens."
        raise InputError(f"No user has both a song to learn from and one to hide{left}.{advice}")
    return Judge(store, protocol, users)


def _warn_about_file(repeated: int, strangers: int) -> None:
    if repeated:
        log.warning(f"{repeated:,} test listens are in the data too. The model will not see them.")
    if strangers:
        log.warning(f"Skipped {strangers:,} test users who have no other listens in the data.")
