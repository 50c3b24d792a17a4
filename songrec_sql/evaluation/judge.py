"""Has the test users' songs ranked by one model after another, and measures each model's lists."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from songrec_sql.db import progress
from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.errors import OptionError
from songrec_sql.models.building import build
from songrec_sql.models.ease.learning import solve
from songrec_sql.models.lists import Scorer
from songrec_sql.models.sources import Counted, Listed
from songrec_sql.options.building import DEFAULT_NEIGHBOURS, DEFAULT_WEIGHTS
from songrec_sql.options.model import Model
from songrec_sql.options.protocols import Protocol
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Result = dict[str, Any]
# DuckDB does not count the arrays in which it sums by key, and the metrics' sums are wide.
SMALL_ARRAYS = {"perfect_ht_threshold": 17}


class Judge:
    """The loaded listens, and the weights learned last, serve the next model too."""

    def __init__(self, store: Store, protocol: Protocol, filters: Mapping[str, Any]) -> None:
        self.store, self.protocol, self.filters = store, protocol, filters
        self.counted = Counted(store)
        self.learned: tuple[Model, int] | None = None

    def popularity(self) -> Result:
        """With no similarities, a list is filled with the most listened songs."""
        return self._judge("popularity", Model(), Listed(self.store, self._neighbours, depth=-1))

    def judge(
        self,
        model: Model,
        *,
        indexed: bool = False,
        k: int | None = None,
        recency: Mapping[str, Any] | None = None,
    ) -> Result:
        """`k` is how many neighbours or weights each song keeps, if `indexed` or for EASE."""
        name, source = self._source(model, indexed, k)
        if not recency:
            return self._judge(name, model, source)
        [(idle, askers)] = self.store.run(
            "evaluation/recent_plays",
            **MANY_ASKERS,
            weighting=model.weighting,
            half_life=recency.get("half_life"),
            since=recency.get("since"),
        )
        if idle == askers:
            raise OptionError(
                "No test user has a training play that recent. Give an earlier --since."
            )
        if idle:
            log.warning(
                f"{idle:,} of {askers:,} users have no recent play, and get the popular list."
            )
        if half_life := recency.get("half_life"):
            name += f", half-life {half_life / timedelta(days=1):g}d"
        if since := recency.get("since"):
            name += f", since {since}"
        return self._judge(name, model.replace(weighting="plays"), source, "recent_plays")

    def _source(self, model: Model, indexed: bool, k: int | None) -> tuple[str, Counted | Listed]:
        store = self.store
        if model.measure == "ease":
            if self.learned != (wanted := (model.built_part(), k or DEFAULT_WEIGHTS)):
                [(heard,)] = store.run("evaluation/heard_songs")
                solve(store, *wanted, heard)
                self.learned = wanted
            name = f"{model}, from {k} weights" if k else str(model)
            return name, Listed(store, "ease_weights")
        if indexed:
            k = k or DEFAULT_NEIGHBOURS
            log.info("Indexing a temporary copy of the training listens.")
            build(store, None, model, k)
            return f"{model}, from {k} neighbours", Listed(store, self._neighbours, k)
        return str(model), self.counted

    def typical_sum(self) -> float | None:
        """The scale of the scores of the model judged last, if it has any."""
        [(total,)] = self.store.run("evaluation/typical_sum")
        return total and float(total)

    @property
    def _neighbours(self) -> str:
        return f"{self.store.state.schema}.neighbours"

    def _judge(
        self, name: str, model: Model, source: Counted | Listed, plays: str = "known_plays"
    ) -> Result:
        [(askers,)] = self.store.run("evaluation/clear_lists")
        self.rank(model, source, plays, askers, "test_lists")
        return self.measure(name)

    def rank(
        self, model: Model, source: Counted | Listed, plays: str, askers: int, table: str
    ) -> None:
        """Adds to `table` the lists of the askers in the relation `plays`."""
        store, engine = self.store, self.store.engine
        with engine.lending(), progress.count("Recommending", askers) as advance:
            for lists in Scorer(store, model, source, self.filters, self.protocol.at).lists(plays):
                engine.connection.append(table, lists.drop(columns="total_weight"))
                advance(lists["asker"].nunique())

    def measure(self, name: str) -> Result:
        """The metrics of the lists in test_lists."""
        query = self.store.render("evaluation/metrics", protocol=self.protocol, n=self.protocol.at)
        with self.store.engine.lending(), self.store.engine.tuned(SMALL_ARRAYS):
            cursor = self.store.engine.connection.execute(query)
            names = [column[0] for column in cursor.description]
            return {"model": name, **dict(zip(names, cursor.fetchall()[0], strict=True))}
