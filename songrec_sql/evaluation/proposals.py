"""Which model a search tries next."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import WEIGHTINGS, Model

# Tried in this order. The first is the default, which is always tried: a winner has to beat it.
STARTS = (
    Model(),
    *(
        Model(measure, **{name: setting.start for name, setting in settings.items()})
        for measure, settings in MEASURES.items()
    ),
)
BOOSTS = tuple(float(f"{digit}e{exponent}") for exponent in range(-15, 3) for digit in (1, 2, 5))
# EASE's best regularization grows with the length of the mean history.
REGULARIZATION_PER_SONG = 5
# A measure that has had one trial is explored as if it scored this much higher.
OPTIMISM = 0.06
# The first boost is this many times the typical sum of a list's best song.
MEASURES_TO_BOOST, FIRST_BOOST = 2, 1


@dataclass
class Proposals:
    """Models to try, each once. The caller enters what it finds before it takes the next."""

    measures: Sequence[str]
    mean_history: float
    has_play_counts: bool
    # Whether it is time to turn to the artist boost. None leaves the boost out.
    artists_are_due: Callable[[], bool] | None = None
    # How many sets of EASE's weights may be learned.
    most_solves: float = math.inf
    scores: dict[Model, float] = field(default_factory=dict)
    typical_sums: dict[Model, float | None] = field(default_factory=dict)
    _origins: dict[Model, Model | None] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Model]:
        # The boost comes last, because its best size depends on all the other settings.
        for model in chain(self._new(self._starts()), self._climb()):
            yield model
            if self.artists_are_due and self.artists_are_due():
                break
        if self.artists_are_due:
            yield from chain(self._new(self._boosted()), self._climb())

    def best_first(self) -> list[Model]:
        """Ties go to the earlier."""
        return sorted(self.scores, key=lambda model: -self.scores[model])

    def _is_open(self, model: Model) -> bool:
        if model in self._origins:
            return False
        solves = {tried.built_part() for tried in (*self.scores, model) if tried.measure == "ease"}
        return len(solves) <= self.most_solves

    def _new(self, models: Iterator[Model]) -> Iterator[Model]:
        for model in models:
            if self._is_open(model):
                self._origins[model] = None
                yield model

    def _starts(self) -> Iterator[Model]:
        """If weighting helps the first model, all start with it: it seldom helps only one."""
        first, *others = (self._sized(m) for m in STARTS if m.measure in self.measures)
        weighted = first.replace(weighting="log")
        yield from (Model(), first, *[weighted] * self.has_play_counts)
        helps = self.scores.get(weighted, 0) > self.scores.get(first, 0)
        for model in (first, *others):
            yield model.replace(weighting="log" if helps else "none")
            if model.measure == "ease" and self.has_play_counts:
                yield model.replace(confidence=1, weighting="log")

    def _sized(self, start: Model) -> Model:
        if start.measure != "ease":
            return start
        wanted = REGULARIZATION_PER_SONG * self.mean_history
        steps = MEASURES["ease"]["regularization"].steps
        return start.replace(regularization=_nearest(steps, wanted))

    def _boosted(self) -> Iterator[Model]:
        for model in self._leaders()[:MEASURES_TO_BOOST]:
            if typical := self.typical_sums[model]:
                yield model.replace(artist_boost=_nearest(BOOSTS, FIRST_BOOST * typical))

    def _leaders(self) -> list[Model]:
        """The best model of each measure, the most promising first."""
        trials = Counter(model.measure for model in self.scores)
        best: dict[str, Model] = {}
        for model in self.best_first():
            best.setdefault(model.measure, model)
        return sorted(
            (model for model in best.values() if model.measure in self.measures),
            key=lambda model: -self.scores[model] * (1 + OPTIMISM / trials[model.measure]),
        )

    def _climb(self) -> Iterator[Model]:
        while True:
            steps = ((model, step) for model in self._leaders() for step in self._steps(model))
            untried = ((model, step) for model, step in steps if self._is_open(step))
            if (found := next(untried, None)) is None:
                return
            origin, step = found
            self._origins[step] = origin
            yield step

    def _steps(self, model: Model) -> Iterator[Model]:
        """The models one step away. The setting that brought the last gain goes on first."""
        settings: dict[str, Sequence[object]] = {
            "artist_boost": BOOSTS if model.artist_boost else ()
        }
        settings |= {name: setting.steps for name, setting in MEASURES[model.measure].items()}
        settings["weighting"] = WEIGHTINGS
        if not self.has_play_counts:
            settings |= {"confidence": (), "weighting": ()}
        now, before = model.options(), (self._origins[model] or model).options()
        for name in sorted(settings, key=lambda name: now.get(name) == before.get(name)):
            if values := settings[name]:
                place = values.index(now[name])
                for value in (*values[max(0, place - 1) : place], *values[place + 1 : place + 2]):
                    yield model.replace(**{name: value})


def _nearest(values: Sequence[float], wanted: float) -> float:
    return min(values, key=lambda value: abs(math.log(value / wanted)))
