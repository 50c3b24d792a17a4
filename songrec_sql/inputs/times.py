"""Works out how an input spells its times, and refuses to guess."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import OptionError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Spelling = Sequence[str]
"""The formats that one column may mix: names from sql/staging/times.sql, or strptime's."""

_CLOCKS = (" %H:%M", " %H:%M:%S", ", %H:%M", " %H:%M:%S %z", " %I:%M %p", " %I:%M:%S %p", "")
_DATES = ("%d %b %Y", "%b %d, %Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_GIVEN = {"iso": "iso", "unix": "seconds", "unix-ms": "milliseconds"}


class Fit(NamedTuple):
    """How a spelling fares on some times."""

    spelling: Spelling
    times: int
    read: int
    at_midnight: int


def spellings(connection: DuckDBPyConnection, time_format: str | None) -> list[Spelling]:
    """The spellings to try: the one given, or else all that are known."""
    if time_format is None:
        return [["iso"], ["epoch"], *([date + clock for clock in _CLOCKS] for date in _DATES)]
    if time_format in _GIVEN:
        return [[_GIVEN[time_format]]]
    try:
        if re.search("%-?[YyGcx]", time_format):  # With no year, it would be 1900.
            with connection.cursor() as cursor:
                best(cursor, [[time_format]], values=["0"])
            return [[time_format]]
    except duckdb.Error:
        pass
    raise OptionError(
        f"time_format must be iso, unix, unix-ms or a pattern like '%d/%m/%Y %H:%M', "
        f"not {time_format!r}."
    )


def check_zone(connection: DuckDBPyConnection, zone: str | None) -> None:
    query = "FROM pg_timezone_names() WHERE lower(name) = lower(?)"
    if zone is not None and not connection.execute(query, [zone]).fetchall():
        raise OptionError(f"time_zone must be a name such as Europe/Oslo or UTC, not {zone!r}.")


def best(
    connection: DuckDBPyConnection,
    candidates: Sequence[Spelling],
    *,
    values: Sequence[str] = (),
    rows: str | None = None,
) -> list[Fit]:
    """The candidates that read the most of the `values`, or of the times in the query `rows`."""
    query = render("staging/fitting_times", spellings=candidates, texts=values, rows=rows)
    [(times, *counts)] = connection.execute(query).fetchall()
    fits = [Fit(each, times, *counts[2 * at : 2 * at + 2]) for at, each in enumerate(candidates)]
    return [fit for fit in fits if fit.read == max(counts)]
