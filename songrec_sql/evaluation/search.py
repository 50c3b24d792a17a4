"""Looks for the most accurate model in a number of trials."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.evaluation.proposals import Proposals
from songrec_sql.evaluation.trials import Trials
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
    judge: Judge, measures: Sequence[str], trials: Trials[Model], *, listens_only: bool
) -> None:
    sizes = judge.store.state.sizes
    [(has_play_counts, has_artists)] = judge.store.run("evaluation/what_could_help")
    proposals = Proposals(
        measures, sizes.listens / sizes.users, has_play_counts, scores=trials.scores
    )
    steps = _solving_steps(sizes)
    if set(measures) != {"ease"}:
        proposals.most_solves = max(1, trials.most * SOLVING_STEPS_PER_TRIAL // steps)
    if has_artists and not listens_only:
        proposals.artists_are_due = lambda: trials.spent() >= SHARE_BEFORE_ARTISTS

    def judged(model: Model) -> Result:
        result = judge.judge(model)
        proposals.typical_sums[model] = judge.typical_sum()
        return result

    trials.run(proposals, judged, steps / SOLVING_STEPS_PER_SECOND)
    untried = [name for name in measures if name not in {model.measure for model in trials.scores}]
    if proposals.artists_are_due and not any(model.artist_boost for model in trials.scores):
        untried.append("an artist boost")
    if trials.limit and untried:
        log.warning(f"The search ended before {', '.join(untried)}. Raise {trials.limit}.")


def _solving_steps(sizes: Sizes) -> int:
    side = min(sizes.users, sizes.songs, LARGEST_SIDE)
    return sizes.songs * (side * side + STEPS_PER_LISTEN * sizes.listens)
