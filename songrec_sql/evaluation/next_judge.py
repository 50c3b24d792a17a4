"""Has every prefix of the hidden sessions answered as `next` would, and measures the lists."""

from __future__ import annotations

from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.evaluation.judge import Judge, Result
from songrec_sql.models.followers import count_followers
from songrec_sql.models.sources import Listed
from songrec_sql.options.model import Model
from songrec_sql.options.sequence import NextModel

# The seeds' weights are given as play counts.
WEIGHTED = Model(weighting="plays")


class NextJudge:
    """The followers counted last serve the next model too, if they can."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._counted: NextModel | None = None

    def popularity(self) -> Result:
        """Unless a filter depends on what was played, all cases have one list, made once."""
        judge = self._judge
        if judge.filters["new_artists"] or judge.filters["hide_duplicates"]:
            return judge.popularity()
        with judge.store.engine.lending():
            judge.store.run("evaluation/next/popular", filters=judge.filters, n=judge.protocol.at)
        return judge.measure("popularity")

    def judge(self, model: NextModel) -> Result:
        # Between the steps too, since freed arrays are not given back to the system at once.
        with self._judge.store.engine.lending():
            return self._lists_judged(model)

    def _lists_judged(self, model: NextModel) -> Result:
        judge, store = self._judge, self._judge.store
        if self._counted != model.built_part():
            count_followers(store, model)
            self._counted = model.built_part()
        context = {"model": model, "filters": judge.filters, "n": judge.protocol.at, **MANY_ASKERS}
        store.run("evaluation/next/seeds", **context)
        [(cases,)] = store.run("evaluation/clear_lists")
        followers = Listed(store, "follower_similarities")
        judge.rank(WEIGHTED, followers, "known_plays", cases, "test_lists")
        [(short,)] = store.run("evaluation/next/short_lists", **context)
        if short:
            judge.rank(WEIGHTED, judge.counted, "short_plays", short, "spare_lists")
            store.run("evaluation/next/fill", **context)
        return judge.measure(str(model))
