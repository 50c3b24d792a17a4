"""`Recommender.evaluate` and `Recommender.tune`. They import what they need when called."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from songrec_sql.errors import OptionError
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.evaluating import EvaluationOptions, SplitOptions, TuneOptions
from songrec_sql.options.kinds import checked, take, texts
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model
from songrec_sql.query.model_messages import announce_choice
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle

if TYPE_CHECKING:
    import pandas as pd

    from songrec_sql.evaluation.judge import Judge
    from songrec_sql.evaluation.sampling import Sample
    from songrec_sql.inputs import Source

log = logging.getLogger("songrec_sql")


class Evaluating:
    _handle: StoreHandle

    def evaluate(
        self, test: Source | None = None, **options: Unpack[EvaluationOptions]
    ) -> pd.DataFrame:
        """How well a model finds hidden listens: its row of metrics, then popularity's.

        `k` is how many neighbours or weights each song keeps, with `indexed` or for EASE.
        """
        import pandas as pd

        options = checked(EvaluationOptions, options)
        with self._handle.reading() as store:
            state = store.state
            announce_choice(store, options)
        model, indexed, k = state.model_for(options), options["indexed"], options["k"]
        if k and not (indexed or model.measure == "ease"):
            raise OptionError("-k goes with --indexed, or with --measure ease.")
        if not k and (built := state.built_for(model)):
            k = built.k
        with self._judging(test, options) as judge:
            return pd.DataFrame([judge.judge(model, indexed=indexed, k=k), judge.popularity()])

    def tune(self, test: Source | None = None, **options: Unpack[TuneOptions]) -> pd.DataFrame:
        """A leaderboard of at most `trials` models, and of popularity.

        The listens that `evaluate` would hide, given the same options, take no part. With `save`,
        the best model becomes the store's default. `listens_only` tries no artist boost.
        `time_budget` ends the search after so many seconds, so the result can then vary.
        `song_share` is the share of the songs to tune on: by default all, unless the data is large.
        """
        import pandas as pd

        from songrec_sql.evaluation import plot
        from songrec_sql.evaluation.sampling import Sample
        from songrec_sql.evaluation.search import search

        if "measure" in options:
            raise OptionError("tune takes the measures to search as measures=.")
        options = checked(TuneOptions, options)
        wanted = texts(options["measures"] or sorted(MEASURES))
        metric, listens_only, save = options["metric"], options["listens_only"], options["save"]
        if save and self._handle.path:
            files.check_writable(self._handle.path)
        trials, seconds = options["trials"], options["time_budget"]
        sources = (*self._handle.source_paths, self._handle.path, test)
        protected = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        drawing = None if options["plot"] is None else plot.check(Path(options["plot"]), protected)
        with self._handle.reading() as store:
            saved = store.state.default_model
        if saved and listens_only:
            saved = saved.replace(artist_boost=None)
        with self._judging(test, options, tuning=Sample(options["song_share"])) as judge:
            results = search(judge, wanted, metric, trials, seconds, listens_only=listens_only)
            if save and saved:
                # Only a better model may replace it, so it competes, and comes first to win ties.
                results = {saved: results.get(saved) or judge.judge(saved), **results}
            rows = [{**result, **model.values()} for model, result in results.items()]
            board = pd.DataFrame([*rows, judge.popularity()])
        board = board.sort_values(metric, ascending=False, kind="stable", ignore_index=True)
        board.insert(0, "rank", board.index + 1)
        if board["model"][0] == "popularity":
            log.warning("No model did better than the most popular songs.")
        if save:
            self._make_default(max(results, key=lambda model: results[model][metric]))
        if drawing:
            plot.draw(board, metric, drawing)
        return board

    def _judging(
        self, test: Source | None, options: Mapping[str, Any], *, tuning: Sample | None = None
    ) -> AbstractContextManager[Judge]:
        from songrec_sql.evaluation.splitting import judging

        split, reading = take(SplitOptions, dict(options)), take(ReadOptions, dict(options))
        return judging(self._handle, test, split, reading, tuning)

    def _make_default(self, model: Model) -> None:
        from songrec_sql.models.blocks import discard_parts
        from songrec_sql.models.building import build, make_default

        path = self._handle.path
        with self._handle.writing(files.rewriting) as store:
            state = store.state
            if model.measure == "ease" or (state.index and not state.built_for(model)):
                build(store, path, model)
            make_default(store, model)
        discard_parts(path)
