"""Tries one model after another, until the trials or the time are used up."""

from __future__ import annotations

import logging
import math
import sys
import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from songrec_sql.db import progress
from songrec_sql.evaluation.judge import Result
from songrec_sql.options.evaluating import TRIALS
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel

log = logging.getLogger("songrec_sql")

M = TypeVar("M", Model, NextModel)


class Trials(Generic[M]):
    """`results` and `scores` are in the order of the trials. `limit` left models untried."""

    def __init__(self, metric: str, most: int | None, time_budget: float | None) -> None:
        self.most = most or (sys.maxsize if time_budget else TRIALS)
        self.results: dict[M, Result] = {}
        self.scores: dict[M, float] = {}
        self.limit: str | None = None
        self._metric, self._began, self._budget = metric, time.monotonic(), time_budget or math.inf

    def spent(self) -> float:
        """The share of the trials or of the time, whichever is larger."""
        return max(len(self.results) / self.most, (time.monotonic() - self._began) / self._budget)

    def run(
        self,
        proposals: Iterable[M],
        judge: Callable[[M], Result],
        solve_seconds: float = math.inf,
    ) -> None:
        """`solve_seconds` is the time to allow for EASE, until a trial has shown it."""
        results, metric = self.results, self._metric
        # The time to allow for a trial of EASE, and of a counted model.
        seconds = {True: solve_seconds, False: 0.0}
        with progress.watch("Tuning", self.spent):
            for model in proposals:
                if len(results) == self.most:
                    self.limit = self.limit or "--trials"
                    break
                started = time.monotonic()
                left = self._began + self._budget - started
                is_learned = isinstance(model, Model) and model.measure == "ease"
                if results and seconds[is_learned] > left:
                    self.limit = "--time-budget"
                    if min(seconds.values()) > left:
                        break
                    continue
                result = judge(model)
                took = time.monotonic() - started
                # The first trial starts the kernel, and some need nothing counted or solved again.
                if results and list(results)[-1].built_part() != model.built_part():
                    seconds[is_learned] = took
                results[model], self.scores[model] = result, result[metric]
                log.debug(f"{model}: {metric} {result[metric]:.4f} in {took:.1f} s")
        unit = "cases" if "cases" in result else "users"
        advice = f" More were left to try: a higher {self.limit} may find a better one."
        log.info(
            f"Models tried: {len(results):,}, on {result[unit]:,} {unit}."
            + (advice if self.limit else "")
        )

    def beside(self, saved: M | None, judge: Callable[[M], Result]) -> dict[M, Result]:
        """Only a better model may replace a saved one, so that comes first, and wins ties."""
        if saved is None:
            return self.results
        return {saved: self.results.get(saved) or judge(saved), **self.results}
