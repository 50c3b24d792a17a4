"""The options that say how songs are scored, and the model that they name."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypedDict

from songrec_sql.errors import OptionError
from songrec_sql.options.kinds import Choice, Number, checked, declared
from songrec_sql.options.measures import MEASURES

WEIGHTINGS = ("none", "log", "plays")


class MeasureOptions(TypedDict, total=False):
    """These decide what an index or learned weights hold."""

    measure: Annotated[
        str | None,
        Choice("How similar two songs are.", sorted(MEASURES), when_unset="saved, else jaccard"),
    ]
    shrink: Annotated[float | None, Number("Added to the measure's denominator.", 0, 1_000_000)]
    regularization: Annotated[float | None, Number("Keeps EASE's weights small.", 0.001, 10**9)]
    alpha: Annotated[float | None, Number("For asymmetric, tversky, rp3beta and ease.", 0, 2)]
    beta: Annotated[float | None, Number("For tversky, rp3beta and ease.", 0, 2)]
    power: Annotated[
        float | None, Number("Raises each similarity to this before the mean.", 0.1, 10)
    ]
    confidence: Annotated[float | None, Number("How much EASE learns from play counts.", 0, 10)]


class SimilarityOptions(MeasureOptions, total=False):
    artist_boost: Annotated[
        float | None, Number("Adds to the similarity of one artist's songs.", 0, 1_000)
    ]


class ModelOptions(SimilarityOptions, total=False):
    weighting: Annotated[str | None, Choice("Weighs heard songs by their plays.", WEIGHTINGS)]


# What every model has, where a call does not say.
USUAL: Mapping[str, Any] = {"measure": "jaccard", "artist_boost": 0.0, "weighting": "none"}
MEASURES_TAKING = {
    name: [measure for measure in sorted(MEASURES) if name in MEASURES[measure]]
    for name in declared(ModelOptions)
    if name not in USUAL
}


class Model:
    """A measure with all its settings, as attributes. A setting that it lacks is None."""

    def __init__(self, measure: str | None = None, **settings: Any) -> None:
        given: Mapping[str, Any] = checked(ModelOptions, {"measure": measure, **settings})
        defaults = _defaults(measure or USUAL["measure"])
        # Filled in, so that equal models compare equal however they were asked for.
        self._values: dict[str, Any] = dict.fromkeys(given)
        for name, value in given.items():
            if name in defaults:
                value = defaults[name] if value is None else value
                self._values[name] = value if isinstance(value, str) else float(value)
            elif value is not None:
                raise OptionError(misapplied(name))

    @classmethod
    def chosen(cls, options: Any) -> Self | None:
        """The model that these keyword options name, or None if they name none."""
        given = {k: v for k, v in options.items() if k in declared(ModelOptions) and v is not None}
        return cls(**given) if given else None

    def __getattr__(self, name: str) -> Any:
        if name not in declared(ModelOptions):
            raise AttributeError(name)
        return self._values[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def values(self) -> dict[str, Any]:
        """Every model option, those that the measure lacks too."""
        return dict(self._values)

    def options(self) -> dict[str, Any]:
        """The keyword options, and macro arguments, that ask for this model."""
        return {name: value for name, value in self._values.items() if value is not None}

    def replace(self, **changes: Any) -> "Model":
        return Model(**{**self._values, **changes})

    def built_part(self) -> "Model":
        """The part that decides what an index or learned weights hold."""
        return Model(**{name: self._values[name] for name in declared(MeasureOptions)})

    def flags(self) -> str:
        """The command line's options for this model."""
        return "--measure " + str(self).replace(" ", " --").replace("=", " ").replace("_", "-")

    def __repr__(self) -> str:
        """The model's label: its measure, and what differs from the defaults."""
        defaults = _defaults(self.measure)
        changed = [
            f"{name}={value if isinstance(value, str) else format(value, 'g')}"
            for name, value in self.options().items()
            if value != defaults[name]
        ]
        return " ".join([self.measure, *changed])


def misapplied(name: str) -> str:
    """The error for a setting that the chosen measure lacks."""
    takers = ", ".join(MEASURES_TAKING[name])
    return f"{name} does not apply to this measure. Name one that has it: {takers}."


def _defaults(measure: str) -> dict[str, Any]:
    own = {name: setting.default for name, setting in MEASURES[measure].items()}
    return {**USUAL, **own, "measure": measure}
