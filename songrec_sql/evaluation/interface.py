"""`Recommender.evaluate` and `Recommender.tune`. They import what they need when called."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from songrec_sql.errors import OptionError
from songrec_sql.options.evaluating import EvaluationOptions, RecommendScoring, TuneOptions
from songrec_sql.options.kinds import checked, declared, flag_of, texts
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model
from songrec_sql.options.protocols import protocol_for
from songrec_sql.options.recency import recency_in
from songrec_sql.options.sequence import NextModel, NextModelOptions
from songrec_sql.query.model_messages import announce_choice
from songrec_sql.query.question import Asked
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle

if TYPE_CHECKING:
    import pandas as pd

    from songrec_sql.evaluation.judge import Judge, Result
    from songrec_sql.evaluation.sampling import Sample
    from songrec_sql.inputs import Source
    from songrec_sql.store.state import State

log = logging.getLogger("songrec_sql")

NOT_FOR_NEXT = "does not apply to --protocol next"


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
        if protocol_for(options).hides == "sessions":
            return self._evaluate_next(test, options)
        _refuse(options, declared(NextModelOptions), "goes with --protocol next")
        with self._handle.reading() as store:
            state = store.state
            announce_choice(store, Asked("recommend_all", options))
        model, indexed, k = state.model_for(options), options["indexed"], options["k"]
        if k and not (indexed or model.measure == "ease"):
            raise OptionError("-k goes with --indexed, or with --measure ease.")
        if not k and (built := state.built_for(model)):
            k = built.k
        with self._judging(test, options) as judge:
            result = judge.judge(model, indexed=indexed, k=k, recency=recency_in(options))
            return pd.DataFrame([result, judge.popularity()])

    def _evaluate_next(self, test: Source | None, options: Mapping[str, Any]) -> pd.DataFrame:
        import pandas as pd

        from songrec_sql.evaluation.next_judge import NextJudge

        _refuse(options, declared(RecommendScoring), NOT_FOR_NEXT)
        with self._handle.reading() as store:
            model = store.state.next_model_for(options)
            if store.state.next_model:
                log.info(f"Using the store's saved settings, unless given: {model}.")
        with self._judging(test, options) as judge:
            next_judge = NextJudge(judge)
            return pd.DataFrame([next_judge.judge(model), next_judge.popularity()])

    def tune(self, test: Source | None = None, **options: Unpack[TuneOptions]) -> pd.DataFrame:
        """A leaderboard of at most `trials` models, and of popularity.

        The listens that `evaluate` would hide, given the same options, take no part. With `save`,
        the best model becomes the store's default for `recommend` or, under that protocol, `next`.
        `listens_only` tries no artist boost.
        `time_budget` ends the search after so many seconds, so the result can then vary.
        `song_share` is the share of the songs to tune on: by default all, unless the data is large.
        """
        import pandas as pd

        from songrec_sql.evaluation import plot
        from songrec_sql.evaluation.sampling import Sample
        from songrec_sql.output.pictures import picture_destination

        if "measure" in options:
            raise OptionError("tune takes the measures to search as measures=.")
        options = checked(TuneOptions, options)
        is_next = protocol_for(options).hides == "sessions"
        if is_next:
            _refuse(options, ("measures", "listens_only", "song_share"), NOT_FOR_NEXT)
        else:
            _refuse(options, ["session_gap"], "goes with --protocol next")
        metric, save = protocol_for(options).metric, options["save"]
        if save and self._handle.path:
            files.check_writable(self._handle.path)
        sources = (*self._handle.source_paths, self._handle.path, test)
        protected = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        file = options["plot"]
        drawing = None if file is None else picture_destination(Path(file), protected, "--plot")
        with self._handle.reading() as store:
            state = store.state
        with self._judging(test, options, tuning=Sample(options["song_share"])) as judge:
            results: Mapping[Any, Result] = (_tune_next if is_next else _tune)(
                judge, state, options
            )
            rows = [
                {**result, **(model._asdict() if is_next else model.values())}
                for model, result in results.items()
            ]
            board = pd.DataFrame([*rows, judge.popularity()])
        board = board.sort_values(metric, ascending=False, kind="stable", ignore_index=True)
        board.insert(0, "rank", board.index + 1)
        if board["model"][0] == "popularity":
            log.warning("No model did better than the most popular songs.")
        if save:
            best = max(results, key=lambda model: results[model][metric])
            (self._make_next_default if is_next else self._make_default)(best)
        if drawing:
            plot.draw(board, metric, drawing)
        return board

    def _judging(
        self, test: Source | None, options: Mapping[str, Any], *, tuning: Sample | None = None
    ) -> AbstractContextManager[Judge]:
        from songrec_sql.evaluation.scratch import judging

        return judging(self._handle, test, options, tuning)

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

    def _make_next_default(self, model: NextModel) -> None:
        from songrec_sql.models.building import make_next_default

        with self._handle.writing(files.rewriting) as store:
            make_next_default(store, model)


def _tune(judge: Judge, state: State, options: TuneOptions) -> dict[Model, Result]:
    from songrec_sql.evaluation.search import search
    from songrec_sql.evaluation.trials import Trials

    wanted, listens_only = texts(options["measures"] or sorted(MEASURES)), options["listens_only"]
    trials = Trials[Model](protocol_for(options).metric, options["trials"], options["time_budget"])
    search(judge, wanted, trials, listens_only=listens_only)
    saved = state.default_model if options["save"] else None
    if saved and listens_only:
        saved = saved.replace(artist_boost=None)
    return trials.beside(saved, judge.judge)


def _tune_next(judge: Judge, state: State, options: TuneOptions) -> dict[NextModel, Result]:
    from songrec_sql.evaluation.next_judge import NextJudge
    from songrec_sql.evaluation.next_proposals import proposals
    from songrec_sql.evaluation.trials import Trials

    next_judge, saved = NextJudge(judge), state.next_model_for(options)
    metric = protocol_for(options).metric
    trials = Trials[NextModel](metric, options["trials"], options["time_budget"])
    trials.run(proposals(saved.session_gap, trials.scores), next_judge.judge)
    return trials.beside(saved if options["save"] else None, next_judge.judge)


def _refuse(options: Mapping[str, Any], names: Iterable[str], reason: str) -> None:
    for name in names:
        if options[name] is not None and options[name] is not False:
            [flag, *_] = (declared(EvaluationOptions) | declared(TuneOptions))[name].flags or [
                flag_of(name)
            ]
            raise OptionError(f"{flag} {reason}.")
