"""Decides what is hidden from a model. The relations that say so are named after the stage."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from datetime import date
from typing import Any

from songrec_sql import inputs
from songrec_sql.db.engine import Engine
from songrec_sql.errors import InputError, OptionError
from songrec_sql.evaluation.sampling import Sample
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.evaluating import SplitOptions
from songrec_sql.options.kinds import as_flags, take
from songrec_sql.options.protocols import protocol_for

log = logging.getLogger("songrec_sql")

MOST_VALIDATION_USERS = 20_000


class Split:
    """The test stage and then, for tuning, a validation stage on what that leaves."""

    def __init__(
        self, test: inputs.Source | None, options: Mapping[str, Any], tuning: Sample | None
    ) -> None:
        given = take(SplitOptions, dict(options))
        self.protocol, self.seed, self.stage = protocol_for(given), given["seed"], "test"
        self._test, self._tuning, self._split_at = test, tuning, given["split_at"]
        self._reading = take(ReadOptions, dict(options))
        self._inputs = {"listens": "all_listens", "kept": "all_listens", "events": "all_events"}
        self._is_sampled = False
        says_more = given["hidden_share"] or given["split_at"]
        if test is not None and (says_more or given["protocol"] not in (None, "next")):
            raise OptionError(
                "A test file says what is hidden: "
                "drop --hidden-share, --split-at and any --protocol but next."
            )
        if given["hidden_share"] and given["split_at"]:
            raise OptionError("Give either --split-at or --hidden-share.")

    @property
    def new_songs(self) -> str:
        """The relation with the songs that have no listener, and take part."""
        return "sampled_new_songs" if self._is_sampled else "all_new_songs"

    def hide(self, engine: Engine, session_gap: float) -> None:
        if as_flags(self.protocol.subset):
            engine.run("load/subset", listens="all_listens", subset=self.protocol.subset)
            engine.run("evaluation/subset")
            self._inputs.update(
                listens="chosen_listens", kept="chosen_listens", events="chosen_events"
            )
        if self.protocol.hides == "sessions":
            self._hide_sessions(engine, session_gap)
        else:
            self._hide_listens(engine)

    def _hide_listens(self, engine: Engine) -> None:
        if self._tuning:
            kept = self._tuning.of_songs(engine, self._inputs["listens"], self.seed)
            self._is_sampled, self._inputs["kept"] = kept != self._inputs["listens"], kept
        if self._test is None:
            self._hide_share(engine, self._split_at)
        else:
            _warn_about_file(*self._read_test(engine, "split_by_file"))
        if self._tuning:
            self._turn_to_validation()
            if not self.protocol.withholds_users:  # Otherwise, users were set aside for this.
                self._inputs.update(
                    listens="test_training", kept="test_training", events="test_events"
                )
            self._hide_share(engine, None)

    def _hide_share(self, engine: Engine, time: date | str | None) -> None:
        if self.protocol.hides == "songs":
            self._run(engine, "split")
            return
        [(latest_share,)] = self._run(engine, "split_time")
        if latest_share is None:
            where = "the data has none" if self.stage == "test" else "none is before the split"
            raise InputError(f"--protocol time needs plays with times, and {where}.")
        time = time or latest_share
        log.info(f"The {self.stage} plays are those from {time} UTC on.")
        self._run(engine, "split_by_time", time=time)

    def _hide_sessions(self, engine: Engine, session_gap: float) -> None:
        if self._test is None:
            self._run(engine, "next/steps", name="all_steps", session_gap=session_gap)
            self._run(engine, "next/split", steps="all_steps")
        else:
            plays, repeated = self._read_test(engine, "next/read_file", session_gap=session_gap)
            if not plays:
                raise InputError(
                    "The test file has no order. Give --time-column or --session-column."
                )
            if repeated:
                log.warning(
                    f"{repeated:,} test plays are in the data too. The model will not see them."
                )
            events = "other_events" if repeated else self._inputs["events"]
            self._run(
                engine, "next/steps", name="test_steps", events=events, session_gap=session_gap
            )
        if self._tuning:
            self._turn_to_validation()
            self._run(engine, "next/split", steps="test_steps")
        self._run(engine, "next/unordered")

    def _turn_to_validation(self) -> None:
        most = self.protocol.max_users or self.protocol.most_users or MOST_VALIDATION_USERS
        self.stage, self.protocol = "validation", self.protocol._replace(max_users=most)

    def _read_test(self, engine: Engine, template: str, **context: object) -> tuple[Any, ...]:
        assert self._test is not None
        with inputs.stage_listens(
            engine.connection, [self._test], self._reading, engine.scratch
        ) as staged:
            return staged.scan(lambda: self._run(engine, template, **context))[0]

    def _run(self, engine: Engine, template: str, **context: object) -> list[tuple[Any, ...]]:
        shared = {"stage": self.stage, "protocol": self.protocol, "seed": self.seed}
        return engine.run(f"evaluation/{template}", **{**shared, **self._inputs, **context})

    def why_nobody_is_tested(self) -> str:
        subset, hides = as_flags(self.protocol.subset), self.protocol.hides
        left = f" after {subset}" if subset else ""
        advice = " Lower those limits." if left else ""
        if hides == "sessions":
            return f"No {self.stage} session has two plays of songs in training{left}.{advice}"
        if self._is_sampled:
            advice += " Raise --song-share."
        if hides == "plays":
            advice += " That takes a play before the split, and a new song after it."
        if self._tuning and not advice:
            advice += " Tuning hides songs twice, so it needs users with three songs or more."
        if self._test is not None:
            advice += " Check that the test file has the data's user ids, but other listens."
        return f"No user has both a song to learn from and one to hide{left}.{advice}"


def _warn_about_file(repeated: int, replays: int, strangers: int) -> None:
    if repeated:
        log.warning(f"{repeated:,} test listens are in the data too. The model will not see them.")
    if replays:
        log.info(f"{replays:,} test listens are replays of earlier ones, and do not count.")
    if strangers:
        log.warning(f"Skipped {strangers:,} test users who have no other listens in the data.")
