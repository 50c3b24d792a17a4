"""Looks for the most accurate model within a time budget."""

from __future__ import annotations

import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from songrec_sql import progress
from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.learning import solvers
from songrec_sql.settings import WEIGHTINGS, Model

log = logging.getLogger("songrec_sql")

# Tried in this order. The first is the default, which is always tried: a winner has to beat it.
STARTS = (
    Model(),
    Model("rp3beta", alpha=0.7, beta=0.3),
    Model("asymmetric", alpha=0.3, shrink=10),
    Model("ease", regularization=100),
    Model("jaccard", shrink=100),
    Model("tversky", alpha=0.1, beta=1, shrink=30),
    Model("cosine", shrink=10),
)
SHRINKS = (0, 3, 10, 30, 100, 300, 1000)
POWERS = (0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3)
TVERSKY_WEIGHTS = (0, 0.03, 0.1, 0.3, 1, 2)
# The values that each setting steps through, the most telling setting first.
STEPS: dict[str, dict[str, Sequence[float]]] = {
    "jaccard": {"shrink": SHRINKS, "power": POWERS},
    "cosine": {"shrink": SHRINKS, "power": POWERS},
    "asymmetric": {"power": POWERS, "alpha": (0, 0.15, 0.3, 0.5, 0.7, 0.85), "shrink": SHRINKS},
    "tversky": {
        "power": POWERS, "alpha": TVERSKY_WEIGHTS, "shrink": SHRINKS, "beta": TVERSKY_WEIGHTS,
    },
    "rp3beta": {
        "beta": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8), "power": POWERS, "alpha": (0.4, 0.7, 1),
        "shrink": SHRINKS,
    },
    "ease": {"regularization": (3, 10, 30, 100, 200, 400, 1000, 3000, 10_000)},
}  # fmt: skip
# The sample of users is cut to this many terms for each second of budget: some 20 trials' worth.
TERMS_PER_SECOND, FEWEST_USERS = 2_000_000, 100
# A measure that has had one trial is explored as if it scored this much higher.
OPTIMISM = 0.06
# A solve cannot be cut short, so the first one starts only with this many times its guess left.
CAUTION = 2


def search(
    judge: Judge, measures: Sequence[str], metric: str, budget: float
) -> dict[Model, Result]:
    """The results of the models that there was time for, best first. Ties go to the earlier."""
    deadline = time.monotonic() + budget
    _sample_users(judge, budget)
    judge.may_index = False  # The other trials need the pairs counted anyway.
    if "rp3beta" in measures:
        judge.expect(STEPS["rp3beta"]["alpha"])
    [(has_play_counts,)] = judge.store.run("evaluation/has_play_counts")
    results: dict[Model, Result] = {}
    scores: dict[Model, float] = {}
    # The time to allow for a trial of EASE, and of a counted measure.
    seconds = {True: CAUTION * solvers.choose(judge.store).seconds(), False: 0.0}
    with progress.watch("Tuning", lambda: 1 - (deadline - time.monotonic()) / budget):
        for model in _proposals(scores, measures, has_play_counts):
            started, is_learned = time.monotonic(), model.measure == "ease"
            if results and started + seconds[is_learned] > deadline:
                continue
            result = judge.judge(model)
            # The first trial counts the pairs for all, and a new weighting needs no new solve.
            if results and list(results)[-1].unweighted() != model.unweighted():
                seconds[is_learned] = time.monotonic() - started
            results[model], scores[model] = result, result[metric]
            log.debug(
                f"{model}: {metric} {result[metric]:.4f} in {time.monotonic() - started:.1f} s"
            )
    log.info(f"Models tried: {len(results):,}, on {judge.users:,} users.")
    if untried := [name for name in measures if name not in {model.measure for model in results}]:
        log.warning(f"There was no time for {', '.join(untried)}. Raise --time-budget.")
    return {model: results[model] for model in _best_first(scores)}


def _best_first(scores: dict[Model, float]) -> list[Model]:
    return sorted(scores, key=lambda model: -scores[model])


def _sample_users(judge: Judge, budget: float) -> None:
    """Drops users until a trial is quick, and their pair counts can be kept between trials."""
    while judge.users > FEWEST_USERS:
        pairs, terms = judge.work()
        if pairs <= judge.room_for_pairs() and terms <= budget * TERMS_PER_SECOND:
            return
        judge.users = max(FEWEST_USERS, math.floor(judge.users * 0.9))


def _proposals(
    scores: dict[Model, float], measures: Sequence[str], has_play_counts: bool
) -> Iterator[Model]:
    """The starts, then steps from the most promising models. The caller fills in `scores`."""
    origins: dict[Model, Model | None] = {}
    for model in _starts(scores, measures, has_play_counts):
        origins[model] = None
        yield model
    while True:
        trials = Counter(model.measure for model in scores)
        best: dict[str, Model] = {}
        for model in _best_first(scores):
            best.setdefault(model.measure, model)
        promising = sorted(
            (model for model in best.values() if model.measure in measures),
            key=lambda model: -scores[model] * (1 + OPTIMISM / trials[model.measure]),
        )
        steps = (
            (model, step)
            for model in promising
            for step in _steps(model, origins[model], has_play_counts)
            if step not in origins
        )
        if (found := next(steps, None)) is None:
            return
        origins[found[1]] = found[0]
        yield found[1]


def _starts(
    scores: dict[Model, float], measures: Sequence[str], has_play_counts: bool
) -> Iterator[Model]:
    """If weighting helps the first model, the others start with it: it seldom helps only one."""
    first, *others = (model for model in STARTS if model.measure in measures)
    weighted = replace(first, weighting="log")
    yield from dict.fromkeys([Model(), first, *[weighted] * has_play_counts])
    weighting = "log" if scores.get(weighted, 0) > scores.get(first, 0) else "none"
    yield from (replace(model, weighting=weighting) for model in others)


def _steps(model: Model, origin: Model | None, has_play_counts: bool) -> list[Model]:
    """The models one step away. The setting that improved on `origin` goes on first."""
    settings = {**STEPS[model.measure], "weighting": WEIGHTINGS if has_play_counts else ["none"]}
    now, before = model.options(), (origin or model).options()
    steps = []
    for name in sorted(settings, key=lambda name: now[name] == before[name]):
        values = settings[name]
        place = values.index(now[name])
        for value in (*values[max(0, place - 1) : place], *values[place + 1 : place + 2]):
            steps.append(Model(**{**now, name: value}))
    return steps
