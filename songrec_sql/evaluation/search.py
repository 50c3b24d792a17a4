"""Looks for the most accurate model within a time budget."""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence

from songrec_sql.db import progress
from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.evaluation.proposals import Proposals
from songrec_sql.evaluation.sampling import Effort
from songrec_sql.models.ease import solvers
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model

log = logging.getLogger("songrec_sql")

# A solve cannot be cut short, so the first one starts only with this many times its guess left.
CAUTION = 2
SHARE_BEFORE_ARTISTS = 0.6


def search(
    judge: Judge, measures: Sequence[str], metric: str, effort: Effort, *, listens_only: bool
) -> dict[Model, Result]:
    """The results of the models that there was time for, best first. Ties go to the earlier."""
    began, budget = time.monotonic(), effort.budget

    def spent() -> float:
        return (time.monotonic() - began) / budget

    effort.drop_users(judge)
    judge.may_index = False  # The other trials need the pairs counted anyway.
    if "rp3beta" in measures:
        judge.expect(MEASURES["rp3beta"]["alpha"].steps)
    sizes = judge.store.state.sizes
    [(has_play_counts,)] = judge.store.run("evaluation/has_play_counts")
    proposals = Proposals(measures, sizes.listens / sizes.users, has_play_counts)
    if not listens_only and judge.artist_terms():
        proposals.artists_are_due = lambda: spent() > SHARE_BEFORE_ARTISTS
    results: dict[Model, Result] = {}
    # The time to allow for a trial of EASE, and of a counted measure.
    seconds = {True: CAUTION * solvers.choose(judge.store).seconds(), False: 0.0}
    is_settled = True
    with progress.watch("Tuning", spent):
        for model in proposals:
            started, is_learned = time.monotonic(), model.measure == "ease"
            if results and started + seconds[is_learned] > began + budget:
                is_settled = False
                continue
            result = judge.judge(model)
            took = time.monotonic() - started
            # The first trial counts the pairs for all, and a new weighting needs no new solve.
            if results and list(results)[-1].built_part() != model.built_part():
                seconds[is_learned] = took
            results[model], proposals.scores[model] = result, result[metric]
            if proposals.artists_are_due and not model.artist_boost:
                proposals.typical_similarities[model] = judge.typical_similarity()
            log.debug(f"{model}: {metric} {result[metric]:.4f} in {took:.1f} s")
    advice = "" if is_settled else " More were left to try: a longer budget may find a better one."
    log.info(f"Models tried: {len(results):,}, on {judge.users:,} users.{advice}")
    untried = [name for name in measures if name not in {model.measure for model in results}]
    if proposals.artists_are_due and not (is_settled or any(m.artist_boost for m in results)):
        untried.append("an artist boost")
    if untried:
        log.warning(f"There was no time for {', '.join(untried)}. Raise --time-budget.")
    return {model: results[model] for model in proposals.best_first()}
