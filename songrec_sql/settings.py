"""What a caller can choose: resources, filters, the scoring model and subsets."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from numbers import Real
from os import PathLike
from typing import Any, TypedDict, TypeVar

from songrec_sql.errors import OptionError

StrPath = str | PathLike[str]
Group = TypeVar("Group")

MAX_RESULTS = 100_000
MAX_NEIGHBOURS = 10_000
DEFAULT_NEIGHBOURS, DEFAULT_WEIGHTS = 100, 500

# Each measure's own settings, with their defaults.
MEASURES: dict[str, dict[str, float]] = {
    "jaccard": {"shrink": 0, "power": 1},
    "cosine": {"shrink": 0, "power": 1},
    "asymmetric": {"shrink": 0, "alpha": 0.15, "power": 1},
    "tversky": {"shrink": 0, "alpha": 0.5, "beta": 0.5, "power": 1},
    "rp3beta": {"shrink": 0, "alpha": 1, "beta": 0.5, "power": 1},
    "ease": {"regularization": 200, "alpha": 0, "beta": 0, "confidence": 0},
}
# Every measure takes these, and no index or weight depends on them.
COMMON_SETTINGS: dict[str, float] = {"artist_boost": 0}
SETTING_RANGES: dict[str, tuple[float, float]] = {
    "shrink": (0, 1_000_000),
    "alpha": (0, 2),
    "beta": (0, 2),
    "power": (0.1, 10),
    "regularization": (0.001, 1_000_000_000),
    "confidence": (0, 10),
    "artist_boost": (0, 1_000),
}
MEASURES_TAKING = {
    name: [measure for measure, own in MEASURES.items() if name in own] for name in SETTING_RANGES
}
WEIGHTINGS = ("none", "log", "plays")


def check_count(name: str, value: object, most: float = math.inf) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise OptionError(f"{name} must be a whole number, not {value!r}.")
    if not 1 <= value.__index__() <= most:
        wanted = "at least 1" if most == math.inf else f"from 1 to {most:,}"
        raise OptionError(f"{name} must be {wanted}, not {value}.")


def refuse_options(unknown: Collection[str]) -> None:
    if unknown:
        raise OptionError(f"There is no option {min(unknown)!r} here.")


def take_options(kind: type[Group], options: dict[str, Any], *, last: bool = False) -> Group:
    """Moves the fields of a dataclass out of `options`. After the `last`, none may remain."""
    names = kind.__annotations__.keys() & options.keys()
    taken = kind(**{name: options.pop(name) for name in names})
    if last:
        refuse_options(options)
    return taken


@dataclass(frozen=True)
class Resources:
    """What DuckDB may use. None leaves DuckDB's default, or the system's temporary folder."""

    memory_limit: str | None = None
    threads: int | None = None
    temp_dir: StrPath | None = None

    def __post_init__(self) -> None:
        if self.threads is not None:
            check_count("threads", self.threads, 1024)


@dataclass(frozen=True)
class Subset:
    """Which part of the data to load: songs are chosen first, then users."""

    min_listeners: int | None = None
    top_songs: int | None = None
    min_songs: int | None = None

    def __post_init__(self) -> None:
        for name, value in self._chosen().items():
            check_count(name, value)

    def _chosen(self) -> dict[str, int]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return " ".join(f"--{name.replace('_', '-')} {n}" for name, n in self._chosen().items())


@dataclass(frozen=True)
class Model:
    """A similarity measure and its settings. None stands for the measure's default."""

    measure: str = "jaccard"
    shrink: float | None = None
    alpha: float | None = None
    beta: float | None = None
    power: float | None = None
    regularization: float | None = None
    confidence: float | None = None
    artist_boost: float | None = None
    weighting: str = "none"

    def __post_init__(self) -> None:
        for name, choices in (("measure", MEASURES), ("weighting", WEIGHTINGS)):
            if getattr(self, name) not in choices:
                raise OptionError(f"{name} must be one of {', '.join(choices)}.")
        defaults = MEASURES[self.measure] | COMMON_SETTINGS
        for name, (low, high) in SETTING_RANGES.items():
            value = getattr(self, name)
            if value is not None and name not in defaults:
                raise OptionError(
                    f"{name} does not apply to the measure {self.measure}. "
                    f"Name one that has it: {', '.join(MEASURES_TAKING[name])}."
                )
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if value is not None and not (is_number and low <= float(value) <= high):
                raise OptionError(
                    f"{name} must be a number from {low:,} to {high:,}, not {value!r}."
                )
            if name in defaults:
                # Filled in, so that equal models compare equal however they were asked for.
                object.__setattr__(self, name, float(defaults[name] if value is None else value))

    @classmethod
    def chosen(cls, options: Any) -> Model | None:
        """The model that these keyword options name, or None if they name none."""
        given = {field.name: options.get(field.name) for field in fields(cls)}
        given = {name: value for name, value in given.items() if value is not None}
        return cls(**given) if given else None

    def options(self) -> dict[str, Any]:
        """The keyword options, and macro arguments, that ask for this model."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def built_part(self) -> Model:
        """The part that decides what an index or learned weights hold."""
        return replace(self, artist_boost=None, weighting="none")

    def flags(self) -> str:
        """The command line's options for this model."""
        return "--measure " + str(self).replace(" ", " --").replace("=", " ").replace("_", "-")

    def __str__(self) -> str:
        defaults = MEASURES[self.measure] | COMMON_SETTINGS
        changed = [
            f"{name}={getattr(self, name):g}"
            for name, default in defaults.items()
            if getattr(self, name) != default
        ]
        weighting = [f"weighting={self.weighting}"] if self.weighting != "none" else []
        return " ".join([self.measure, *changed, *weighting])


class ResourceOptions(TypedDict, total=False):
    memory_limit: str | None
    threads: int | None
    temp_dir: StrPath | None


class ReadingOptions(TypedDict, total=False):
    user_column: str | None
    song_column: str | None
    plays_column: str | None
    encoding: str
    skip_bad_rows: bool
    mismatches: StrPath | None


class LoadOptions(ReadingOptions, ResourceOptions, total=False):
    replace: bool
    min_listeners: int | None
    top_songs: int | None
    min_songs: int | None


class ModelOptions(TypedDict, total=False):
    measure: str | None
    shrink: float | None
    alpha: float | None
    beta: float | None
    power: float | None
    regularization: float | None
    confidence: float | None
    artist_boost: float | None
    weighting: str | None


class Filters(TypedDict, total=False):
    artists: str | Sequence[str] | None
    exclude_artists: str | Sequence[str] | None
    min_year: int | None
    max_year: int | None
    min_listeners: int | None
    only_songs: str | Sequence[str] | None
    exclude_songs: str | Sequence[str] | None
    include_heard: bool
    new_artists: bool
    hide_duplicates: bool
    max_per_artist: int | None


class ScoringOptions(ModelOptions, total=False):
    indexed: bool


class RankingOptions(Filters, ScoringOptions, total=False):
    pass
