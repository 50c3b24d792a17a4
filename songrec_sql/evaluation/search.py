"""Looks for the most accurate model in a number of trials."""

from __future__ import annotations

import logging
import math
import sys
import time
from collections.abc import Sequence

from songrec_sql.db import progress
from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.evaluation.proposals import Proposals
from songrec_sql.options.evaluating import TRIALS
from songrec_sql.options.model import Model
from songrec_sql.store.state import Sizes

log = logging.getLogger("songrec_sql")

SHARE_BEFORE_ARTISTS = 0.6
# For each song, EASE takes side * side steps and a pass over the listens. Blocks limit the side.
LARGEST_SIDE, STEPS_PER_LISTEN = 6_000, 10
SOLVING_STEPS_PER_TRIAL = 6e10
# A solve cannot be cut short, so under a time budget the first is judged by a slow machine's pace.
SOLVING_STEPS_PER_SECOND = 2.5e10


def search(
    judge: Judge,
    measures: Sequence[str],
    metric: str,
    most_trials: int | None,
    time_budget: float | None,
    *,
    listens_only: bool,
) -> dict[Model, Result]:
    """The results of the models tried, best first. Ties go to the earlier."""
    began, budget = time.monotonic(), time_budget or math.inf
    trials = most_trials or (sys.maxsize if time_budget else TRIALS)
    results: dict[Model, Result] = {}

    def spent() -> float:
        return max(len(results) / trials, (time.monotonic() - began) / budget)

    sizes = judge.store.state.sizes
    [(has_play_counts, has_artists)] = judge.store.run("evaluation/what_could_help")
    proposals = Proposals(measures, sizes.listens / sizes.users, has_play_counts)
    if set(measures) != {"ease"}:
        proposals.most_solves = max(1, trials * SOLVING_STEPS_PER_TRIAL // _solving_steps(sizes))
    if has_artists and not listens_only:
        proposals.artists_are_due = lambda: spent() >= SHARE_BEFORE_ARTISTS
    # The time to allow for a trial of EASE, and of a counted measure.
    seconds = {True: _solving_steps(sizes) / SOLVING_STEPS_PER_SECOND, False: 0.0}
    limit = None
    with progress.watch("Tuning", spent):
        for model in proposals:
            started, is_learned = time.monotonic(), model.measure == "ease"
            if len(results) == trials:
                limit = limit or "--trials"
                break
            if results and started + seconds[is_learned] > began + budget:
                limit = "--time-budget"
                continue
            result = judge.judge(model)
            took = time.monotonic() - started
            # The first trial starts the kernel, and a new weighting needs no new solve.
            if results and list(results)[-1].built_part() != model.built_part():
                seconds[is_learned] = took
            results[model], proposals.scores[model] = result, result[metric]
            proposals.typical_sums[model] = judge.typical_sum()
            log.debug(f"{model}: {metric} {result[metric]:.4f} in {took:.1f} s")
    advice = f" More were left to try: a higher {limit} may find a better one." if limit else ""
    log.info(f"Models tried: {len(results):,}, on {result['users']:,} users.{advice}")
    untried = [name for name in measures if name not in {model.measure for model in results}]
    if proposals.artists_are_due and not any(model.artist_boost for model in results):
        untried.append("an artist boost")
    if limit and untried:
        log.warning(f"The search ended before {', '.join(untried)}. Raise {limit}.")
    return {model: results[model] for model in proposals.best_first()}


def _solving_steps(sizes: Sizes) -> int:
    side = min(sizes.users, sizes.songs, LARGEST_SIDE)
    return sizes.songs * (side * side + STEPS_PER_LISTEN * sizes.listens)
