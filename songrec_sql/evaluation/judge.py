"""Has the test users' songs ranked by one model after another, and measures each model's lists."""

from __future__ import annotations

import logging
from typing import Any

from songrec_sql.db import progress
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


class Judge:
    """The loaded listens, and the weights learned last, serve the next model too."""

    def __init__(self, store: Store, protocol: Protocol) -> None:
        self.store, self.protocol = store, protocol
        self._counted = Counted(store)
        self._learned: tuple[Model, int] | None = None

    def popularity(self) -> Result:
        """With no similarities, a list is filled with the most listened songs."""
        return self._judge("popularity", Model(), Listed(self.store, self._neighbours, depth=-1))

    def judge(self, model: Model, *, indexed: bool = False, k: int | None = None) -> Result:
        """`k` is how many neighbours or weights each song keeps, if `indexed` or for EASE."""
        store = self.store
        if model.measure == "ease":
            if self._learned != (wanted := (model.built_part(), k or DEFAULT_WEIGHTS)):
                [(heard,)] = store.run("evaluation/heard_songs")
                solve(store, *wanted, heard)
                self._learned = wanted
            name = f"{model}, from {k} weights" if k else str(model)
            return self._judge(name, model, Listed(store, "ease_weights"))
        if indexed:
            k = k or DEFAULT_NEIGHBOURS
            log.info("Indexing a temporary copy of the training listens.")
            build(store, None, model, k)
            neighbours = Listed(store, self._neighbours, k)
            return self._judge(f"{model}, from {k} neighbours", model, neighbours)
        return self._judge(str(model), model, self._counted)

    def typical_sum(self) -> float | None:
        """The scale of the scores of the model judged last, if it has any."""
        [(total,)] = self.store.run("evaluation/typical_sum")
        return total and float(total)

    @property
    def _neighbours(self) -> str:
        return f"{self.store.state.schema}.neighbours"

    def _judge(self, name: str, model: Model, source: Counted | Listed) -> Result:
        store, engine, n = self.store, self.store.engine, self.protocol.at
        [(users,)] = store.run("evaluation/clear_lists")
        with engine.lending(), progress.count("Recommending", users) as advance:
            for lists in Scorer(store, model, source, {}, n).lists("known_plays"):
                engine.connection.append("test_lists", lists.drop(columns="total_weight"))
                advance(lists["asker"].nunique())
            query = store.render("evaluation/metrics", protocol=self.protocol, n=n)
            cursor = engine.connection.execute(query)
            names = [column[0] for column in cursor.description]
            return {"model": name, **dict(zip(names, cursor.fetchall()[0], strict=True))}
