"""The kinds of option, and how a group of them is read and checked."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from numbers import Integral, Real
from os import PathLike
from typing import Any, TypeVar, cast

from songrec_sql.errors import OptionError

StrPath = str | PathLike[str]
Group = TypeVar("Group")

MAX_COUNT = 2**31 - 1
# There is no m, which could be minutes or months. A year has 365.25 days, as in DuckDB.
SECONDS_IN = {"s": 1, "h": 3_600, "d": 86_400, "w": 604_800, "y": 31_557_600}


# Each method that a dataclass generates adds to the time that every command takes to start.
@dataclass(eq=False, repr=False)
class Option:
    """`flags` are needed only where they are not the option's name with dashes.

    `when_unset` tells a reader of the help what happens without an option that has no `default`.
    """

    help: str
    _: KW_ONLY
    default: Any = None
    when_unset: str | None = None
    flags: tuple[str, ...] = ()
    metavar: str | None = None

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    @property
    def wanted(self) -> str:
        """What a value must be, for the error."""
        return "text"

    def allows(self, value: Any) -> bool:
        return isinstance(value, str | Integral)

    def checked(self, name: str, value: Any) -> Any:
        if not self.allows(value):
            raise OptionError(f"{name} must be {self.wanted}, not {value!r}.")
        return value


class Text(Option):
    def checked(self, name: str, value: Any) -> str:
        return text(super().checked(name, value))


class File(Option):
    wanted = "a path"

    def allows(self, value: Any) -> bool:
        return isinstance(value, str | PathLike)


class Folder(File):
    pass


class Flag(Option):
    wanted = "true or false"

    def allows(self, value: Any) -> bool:
        return not hasattr(value, "__len__") and value in (True, False)

    def checked(self, name: str, value: Any) -> bool:
        return bool(super().checked(name, value))


@dataclass(eq=False, repr=False)
class Choice(Option):
    choices: Sequence[str]

    @property
    def wanted(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def allows(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.choices


class Choices(Choice):
    def checked(self, name: str, value: Any) -> list[str]:
        return [Choice.checked(self, name, each) for each in texts(value)]


@dataclass(eq=False, repr=False)
class Number(Option):
    low: float
    high: float = math.inf
    above_low: bool = False

    @property
    def wanted(self) -> str:
        start = f"above {self.low:,}" if self.above_low else f"from {self.low:,}"
        end = f" {'and at most' if self.above_low else 'to'} {self.high:,}"
        return f"a number {start}{end if self.high < math.inf else ''}"

    def allows(self, value: Any) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool) and value != math.inf
        is_in_range = is_number and self.low <= value <= self.high
        return is_in_range and not (self.above_low and value == self.low)

    def each_checked(self, name: str, values: Any) -> list[float]:
        is_several = isinstance(values, Iterable) and not isinstance(values, str)
        return [self.checked(f"Each of {name}", v) for v in (values if is_several else [values])]


@dataclass(eq=False, repr=False)
class Count(Number):
    low: float = 1
    high: float = MAX_COUNT

    @property
    def wanted(self) -> str:
        return super().wanted.replace("a number", "a whole number")

    def allows(self, value: Any) -> bool:
        return isinstance(value, Integral) and super().allows(value)

    def checked(self, name: str, value: Any) -> int:
        return int(super().checked(name, value))


class Duration(Option):
    wanted = "a time such as 12h, 30d, 2w or 1y, from 1s to 1000y"
    low, high = 1, 1000 * SECONDS_IN["y"]
    pattern = rf"([0-9]*\.?[0-9]+)([{''.join(SECONDS_IN)}])"

    def allows(self, value: Any) -> bool:
        return self.low <= self._seconds(value) <= self.high

    def checked(self, name: str, value: Any) -> timedelta:
        return timedelta(seconds=self._seconds(super().checked(name, value)))

    def _seconds(self, value: Any) -> float:
        if isinstance(value, str) and (parts := re.fullmatch(self.pattern, value)):
            return float(parts[1]) * SECONDS_IN[parts[2]]
        return value.total_seconds() if isinstance(value, timedelta) else math.nan


class Moment(Option):
    """Checked, it is a time in UTC with no zone, as the store's times are."""

    wanted = "a date or time such as 2024-05-31 or 2024-05-31T18:00"

    def allows(self, value: Any) -> bool:
        return in_utc(value) is not None

    def checked(self, name: str, value: Any) -> datetime | None:
        return in_utc(super().checked(name, value))


def in_utc(value: object) -> datetime | None:
    """A date or time as the store keeps it, or None if the value is neither."""
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(str(value) if isinstance(value, str | date) else "")
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return None


@dataclass(eq=False, repr=False)
class Names(Option):
    """A list of ids or names, which a DataFrame or a file holds in `column`."""

    column: str
    in_files: bool = False

    def checked(self, name: str, value: Any) -> list[str]:
        return texts(value, self.column)


class Tags(Option):
    """Checked, it has a list of texts for each column. The command line gives "column=value"."""

    wanted = "columns with their values, such as {'genre': 'jazz'} or --tag genre=jazz"

    def allows(self, value: Any) -> bool:
        return isinstance(value, Mapping) or (
            isinstance(value, list | tuple)
            and all(isinstance(each, str) and re.match(r"[^=]+=.", each) for each in value)
        )

    def checked(self, name: str, value: Any) -> dict[str, list[str]] | None:
        super().checked(name, value)
        pairs = value.items() if isinstance(value, Mapping) else (v.split("=", 1) for v in value)
        tags: dict[str, list[str]] = {}
        for column, given in pairs:
            is_several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
            tags.setdefault(text(column), []).extend(
                text(str(each) if isinstance(each, Real | date) else each)
                for each in (given if is_several else [given])
            )
        return tags or None


def text(value: object) -> str:
    """An id or a name. Ids are text, but a whole number has only one spelling."""
    if not isinstance(value, str | Integral):
        raise OptionError(f"An id or a name must be text, not {value!r}.")
    try:
        return str(value).encode().decode()
    except UnicodeEncodeError:
        raise OptionError(f"{value!r} is not valid UTF-8.") from None


def texts(values: Any, column: str = "song_id") -> list[str]:
    """One id or name, several, or a DataFrame with them in `column`."""
    if hasattr(type(values), "collect_schema"):  # Polars, perhaps lazy
        values = values.lazy().collect()
    if hasattr(values, "columns"):
        names = values.column_names if hasattr(type(values), "column_names") else values.columns
        if column in names:
            values = values[column]
        elif len(names) > 1 or not hasattr(type(values), "fetchall"):  # A relation's column is one.
            raise OptionError(f"The DataFrame has no column {column}. Pass one of its columns.")
    if hasattr(type(values), "fetchall"):  # DuckDB
        values = [row[0] for row in values.fetchall()]
    elif hasattr(type(values), "to_pylist"):  # Arrow
        values = values.to_pylist()
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [text(value) for value in values]
    return [text(values)]


@cache
def declared(group: type) -> dict[str, Any]:
    """Each option of a group, by name. Its module must not postpone annotations."""
    return {name: hint.__metadata__[0] for name, hint in group.__annotations__.items()}


def take(group: type[Group], options: dict[str, Any]) -> Group:
    """Moves a group's options out of `options`, checked. One with no default may be None."""
    taken = {}
    for name, option in declared(group).items():  # type: ignore[arg-type]
        value = options.pop(name, option.default)
        is_unset = value is None and option.default is None
        taken[name] = None if is_unset else option.checked(name, value)
    return cast(Group, taken)


def checked(group: type[Group], options: Mapping[str, Any]) -> Group:
    """The group's options, as `take` gives them. Any other option is an error."""
    remaining = dict(options)
    taken = take(group, remaining)
    if remaining:
        raise OptionError(f"There is no option {min(remaining)!r} here.")
    return taken


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(options: Mapping[str, object]) -> str:
    """The options that are set, as on the command line."""
    return " ".join(f"{flag_of(name)} {value}" for name, value in options.items() if value)
