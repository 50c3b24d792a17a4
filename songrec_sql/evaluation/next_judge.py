"""Has every prefix of the hidden sessions answered as `next` would, and measures the lists."""

from __future__ import annotations

from functools import cache, partial

from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.models import followers
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.ranking import JACCARD, followed
from songrec_sql.options.sequence import NextModel


class NextJudge:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    def popularity(self) -> Result:
        return self._judge.popularity()

    def judge(self, model: NextModel) -> Result:
        self._rank(model)
        return self._judge.measure(str(model))

    def _rank(self, model: NextModel) -> None:
        judge = self._judge
        terms = followers.similarities(Arrays(judge.store), model, is_stored=False)
        judge.store.run("evaluation/next/seeds", model=model, filters=judge.filters)
        ranker = judge.ranker(JACCARD, listed=terms, fills=False)
        by_jaccard = cache(partial(judge.ranker, JACCARD, sharers=1))
        for cases, played in judge.known("plays"):  # The seeds' weights are given as play counts.
            first, spare = followed(ranker, ranker.askers(played), by_jaccard)
            judge.record(cases, first)
            if spare:
                judge.record(cases, spare, after=first)
