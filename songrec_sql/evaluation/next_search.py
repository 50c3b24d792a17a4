"""Looks for the most accurate settings of `next`, in a number of trials."""

from __future__ import annotations

import logging
import math
import sys
import time
from collections.abc import Iterator, Mapping, Sequence

from songrec_sql.db import progress
from songrec_sql.evaluation.judge import Result
from songrec_sql.evaluation.next_judge import NextJudge
from songrec_sql.options.evaluating import TRIALS
from songrec_sql.options.sequence import NextModel

log = logging.getLogger("songrec_sql")

# The default, broad settings that suit radio, and sharp ones that suit albums.
STARTS = (
    NextModel(),
    NextModel(decay=1, backward=0.5, smoothing=5, two_hops=2, lookback=2),
    NextModel(votes=5, decay=2, backward=0.2, smoothing=1, two_hops=0.3, lookback=0.7),
)
STEPS: Mapping[str, Sequence[float]] = {
    "lookback": (0.3, 0.5, 0.7, 1, 1.3, 2, 3, 5, 10),
    "sharpness": (0.3, 0.5, 0.7, 1, 1.5),
    "votes": (1, 2, 3, 5, 10),
    "two_hops": (0, 0.1, 0.3, 1, 2, 4, 8),
    "damping": (0, 0.1, 0.2, 0.3, 0.5),
    "decay": (0, 0.5, 1, 1.5, 2, 3, 4),
    "backward": (0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1),
    "smoothing": (0, 0.3, 1, 2, 5, 10, 20, 50),
}


def proposals(session_gap: float, scores: Mapping[NextModel, float]) -> Iterator[NextModel]:
    """Models to try, each once. The caller enters each one's score before it takes the next.

    One setting after another moves from the best model for as long as that gains.
    """

    def best() -> NextModel:
        return max(scores, key=lambda model: scores[model])

    yield from (start._replace(session_gap=session_gap) for start in STARTS)
    tried = 0
    while tried < (tried := len(scores)):
        for name, values in STEPS.items():
            for way in (1, -1):
                while 0 <= (place := values.index(getattr(best(), name)) + way) < len(values):
                    if (model := best().changed_by({name: values[place]})) in scores:
                        break
                    yield model


def search(
    judge: NextJudge,
    session_gap: float,
    metric: str,
    most_trials: int | None,
    time_budget: float | None,
) -> dict[NextModel, Result]:
    """The results of the models, in the order in which they were tried."""
    began, budget = time.monotonic(), time_budget or math.inf
    trials = most_trials or (sys.maxsize if time_budget else TRIALS)
    results: dict[NextModel, Result] = {}
    scores: dict[NextModel, float] = {}
    longest, advice = 0.0, ""

    def spent() -> float:
        return max(len(results) / trials, (time.monotonic() - began) / budget)

    with progress.watch("Tuning", spent):
        for model in proposals(session_gap, scores):
            started = time.monotonic()
            if len(results) == trials or (results and started + longest > began + budget):
                limit = "--trials" if len(results) == trials else "--time-budget"
                advice = f" More were left to try: a higher {limit} may find a better one."
                break
            results[model] = result = judge.judge(model)
            scores[model], took = result[metric], time.monotonic() - started
            longest = max(longest, took)
            log.debug(f"{model}: {metric} {result[metric]:.4f} in {took:.1f} s")
    log.info(f"Models tried: {len(results):,}, on {result['cases']:,} cases.{advice}")
    return results
