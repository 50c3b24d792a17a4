"""`Recommender.evaluate` and `Recommender.tune`. They import what they need when called."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from songrec_sql.errors import OptionError
from songrec_sql.evaluation.protocols import ACCURACY_METRICS, DEFAULT_BUDGET, Split, SplitOptions
from songrec_sql.query import macro_call as calls
from songrec_sql.query import model_messages as notices
from songrec_sql.settings import (
    MAX_NEIGHBOURS,
    MEASURES,
    Model,
    ScoringOptions,
    StrPath,
    check_count,
    take_options,
)
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle

if TYPE_CHECKING:
    import pandas as pd

    from songrec_sql.evaluation.judge import Judge
    from songrec_sql.evaluation.sampling import Effort
    from songrec_sql.inputs import Source

log = logging.getLogger("songrec_sql")


class EvaluationOptions(SplitOptions, ScoringOptions, total=False):
    pass


class Evaluating:
    _handle: StoreHandle

    def evaluate(
        self,
        test: Source | None = None,
        *,
        k: int | None = None,
        **options: Unpack[EvaluationOptions],
    ) -> pd.DataFrame:
        """How well a model finds hidden listens: its row of metrics, then popularity's.

        `k` is how many neighbours or weights each song keeps, with `indexed` or for EASE.
        """
        import pandas as pd

        remaining: dict[str, Any] = dict(options)
        indexed = bool(remaining.pop("indexed", False))
        chosen = {name: remaining.pop(name, None) for name in asdict(Model())}
        with self._handle.reading() as store:
            state = store.state
            notices.of_choice(store, chosen)
        model = state.model_for(chosen)
        if k is not None:
            check_count("k", k, MAX_NEIGHBOURS)
            if not (indexed or model.measure == "ease"):
                raise OptionError("-k goes with --indexed, or with --measure ease.")
        elif built := state.built_for(model):
            k = built.k
        with self._judging(test, remaining) as judge:
            return pd.DataFrame([judge.judge(model, indexed=indexed, k=k), judge.popularity()])

    def tune(
        self,
        test: Source | None = None,
        *,
        time_budget: float = DEFAULT_BUDGET,
        metric: str = "ndcg",
        measures: str | Iterable[str] | None = None,
        listens_only: bool = False,
        song_share: float | None = None,
        save: bool = False,
        plot: StrPath | None = None,
        **options: Unpack[SplitOptions],
    ) -> pd.DataFrame:
        """A leaderboard of the models tried in `time_budget` seconds, and of popularity.

        The listens that `evaluate` would hide, given the same options, take no part. With `save`,
        the best model becomes the store's default. `listens_only` tries no artist boost.
        `song_share` is the share of the songs to tune on: by default all, unless the data is large.
        """
        import pandas as pd

        from songrec_sql.evaluation import plot as plotting
        from songrec_sql.evaluation.sampling import Effort
        from songrec_sql.evaluation.search import search

        if "measure" in options:
            raise OptionError("tune takes the measures to search as measures=.")
        wanted = calls.texts(measures or list(MEASURES))
        if not set(wanted) <= MEASURES.keys():
            raise OptionError(f"measures must be among {', '.join(MEASURES)}.")
        if metric not in ACCURACY_METRICS:
            raise OptionError(f"metric must be one of {', '.join(ACCURACY_METRICS)}.")
        effort = Effort(time_budget, song_share)
        sources = (*self._handle.source_paths, self._handle.path, test)
        protected = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        drawing = None if plot is None else plotting.check(Path(plot), protected)
        with self._handle.reading() as store:
            saved = store.state.default_model
        if saved and listens_only:
            saved = replace(saved, artist_boost=None)
        with self._judging(test, dict(options), tuning=effort) as judge:
            results = search(judge, wanted, metric, effort, listens_only=listens_only)
            if save and saved:
                # Only a better model may replace it, so it competes, and comes first to win ties.
                results = {saved: results.get(saved) or judge.judge(saved), **results}
            rows = [{**result, **asdict(model)} for model, result in results.items()]
            board = pd.DataFrame([*rows, judge.popularity()])
        board = board.sort_values(metric, ascending=False, kind="stable", ignore_index=True)
        board.insert(0, "rank", board.index + 1)
        if board["model"][0] == "popularity":
            log.warning("No model did better than the most popular songs.")
        if save:
            self._make_default(max(results, key=lambda model: results[model][metric]))
        if drawing:
            plotting.draw(board, metric, drawing)
        return board

    def _judging(
        self, test: Source | None, options: dict[str, Any], *, tuning: Effort | None = None
    ) -> AbstractContextManager[Judge]:
        from songrec_sql.evaluation.splitting import judging
        from songrec_sql.inputs import ReadOptions

        reading = take_options(ReadOptions, options)
        split = take_options(Split, {**options, "test": test}, last=True)
        return judging(self._handle, split, reading, tuning)

    def _make_default(self, model: Model) -> None:
        from songrec_sql.models import neighbours as indexing

        path = self._handle.path
        with self._handle.writing(files.rewriting) as store:
            state = store.state
            if model.measure == "ease" or (state.index and not state.built_for(model)):
                indexing.update(store, path, model, None, None)
            indexing.make_default(store, model)
        indexing.discard_parts(path)
