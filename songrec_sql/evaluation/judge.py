"""Has the test users' songs ranked by one model after another, and measures each model's lists."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from songrec_sql.db import progress
from songrec_sql.db.templates import MANY_ASKERS
from songrec_sql.errors import OptionError
from songrec_sql.models.arrays import Arrays
from songrec_sql.models.building import build
from songrec_sql.models.ease.learning import solve
from songrec_sql.models.ranking import JACCARD, Lists, Ranker, grouped
from songrec_sql.models.shapes import NO_ROWS, Array, Sparse, places_in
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
        self.learned: tuple[Model, int] | None = None

    def popularity(self) -> Result:
        """With no similarities, a list is filled with the most listened songs."""
        ranker = self.ranker(JACCARD, listed=NO_ROWS)
        for askers, played in self.known():
            self.record(askers, ranker.lists(ranker.askers(played)))
        return self.measure("popularity")

    def judge(
        self,
        model: Model,
        *,
        indexed: bool = False,
        k: int | None = None,
        recency: Mapping[str, Any] | None = None,
    ) -> Result:
        """`k` is how many neighbours or weights each song keeps, if `indexed` or for EASE."""
        name, listed = self._similarities(model, indexed, k)
        recency, counts = recency or {}, []
        ranker = self.ranker(model, is_plain=model == JACCARD and not recency, listed=listed)
        for askers, played in self.known(model.weighting, **recency):
            self.record(askers, ranker.lists(ranker.askers(played)))
            counts.append(played.row_sums(played.values) > 0)
        del ranker, listed
        _check_recent(np.concatenate(counts))
        if half_life := recency.get("half_life"):
            name += f", half-life {half_life / timedelta(days=1):g}d"
        if since := recency.get("since"):
            name += f", since {since}"
        return self.measure(name)

    def _similarities(
        self, model: Model, indexed: bool, k: int | None
    ) -> tuple[str, Sparse | None]:
        store = self.store
        if model.measure == "ease":
            if self.learned != (wanted := (model.built_part(), k or DEFAULT_WEIGHTS)):
                [(heard,)] = store.run("evaluation/heard_songs")
                solve(store, *wanted, heard)
                self.learned = wanted
            name = f"{model}, from {k} weights" if k else str(model)
            return name, Arrays(store).listed("ease_weights")
        if indexed:
            k = k or DEFAULT_NEIGHBOURS
            log.info("Indexing a temporary copy of the training listens.")
            build(store, None, model, k)
            table = f"{store.state.schema}.neighbours"
            return f"{model}, from {k} neighbours", Arrays(store).listed(table)
        return str(model), None

    def typical_sum(self) -> float | None:
        """The scale of the scores of the model judged last, if it has any."""
        [(total,)] = self.store.run("evaluation/typical_sum")
        return total and float(total)

    def ranker(self, model: Model, *, is_plain: bool = False, **how: Any) -> Ranker:
        [(askers,)] = self.store.engine.rows("SELECT count(*) FROM test_askers")
        arrays, how = Arrays(self.store), {"sharers": askers} | how
        return Ranker(arrays, model, self.filters, self.protocol.at, is_plain=is_plain, **how)

    def known(self, weighting: str = "none", **recency: object) -> Iterator[tuple[Array, Sparse]]:
        """Starts the lists afresh, and gives some askers at a time with their weighted songs."""
        arrays = Arrays(self.store)
        self.store.run("evaluation/clear_lists")
        askers, lengths = arrays.columns("evaluation/weights", first=None)
        context = {
            "half_life": None,
            "since": None,
            **recency,
            **MANY_ASKERS,
            "weighting": weighting,
        }
        with progress.count("Recommending", len(askers)) as advance:
            for step in arrays.memory.steps(2 * lengths + self.protocol.at):
                some = askers[step]
                keys, songs, weights = arrays.columns(
                    "evaluation/weights", first=some[0], last=some[-1], **context
                )
                yield some, grouped(some.searchsorted(keys), len(some), songs, weights)
                advance(len(some))

    def record(self, askers: Array, lists: Lists, after: Lists | None = None) -> None:
        """Adds the askers' lists to test_lists. They may continue others."""
        lengths = lists.songs.lengths
        ranks = places_in(lengths) + 1 + (after.songs.lengths.repeat(lengths) if after else 0)
        columns = [askers.repeat(lengths), ranks, lists.songs.columns, lists.totals]
        self.store.engine.append(
            "test_lists", pa.table(columns, ["asker", "rank", "song_key", "total"])
        )

    def measure(self, name: str) -> Result:
        """The metrics of the lists in test_lists."""
        query = self.store.render("evaluation/metrics", protocol=self.protocol, n=self.protocol.at)
        with self.store.engine.tuned(SMALL_ARRAYS):
            cursor = self.store.engine.connection.execute(query)
            names = [column[0] for column in cursor.description]
            return {"model": name, **dict(zip(names, cursor.fetchall()[0], strict=True))}


def _check_recent(has_weight: Array) -> None:
    if not has_weight.any():
        raise OptionError("No test user has a training play that recent. Give an earlier --since.")
    if idle := int((~has_weight).sum()):
        log.warning(
            f"{idle:,} of {len(has_weight):,} users have no recent play, and get the popular list."
        )
