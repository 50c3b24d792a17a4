"""Values as SQL, and logic that works on values and on SQL alike.

A question is rendered with its values, or with a saved macro's parameters. Given values, the
functions here give the answer. Given `Sql`, they give the SQL by which DuckDB will find it.
"""

from __future__ import annotations

from datetime import timedelta
from numbers import Integral, Real
from typing import Any, TypeAlias

Truth: TypeAlias = "bool | Sql"


class Sql(str):
    """An expression or a query. `given` says whether the option that it stands for is set."""

    given: Truth

    def __new__(cls, text: str, given: bool | str | None = None) -> Sql:
        self = super().__new__(cls, text)
        if given is not None:
            self.given = given if isinstance(given, bool) else Sql(given)
        return self


def literal(value: object) -> str:
    """A value as SQL, for the places where DuckDB binds no parameter."""
    if isinstance(value, Sql):
        return value
    if value is None:
        return "NULL"
    if isinstance(value, Integral):
        return str(value).lower()
    if isinstance(value, Real):
        return f"'{float(value)}'::DOUBLE"
    if isinstance(value, timedelta):
        return f"to_seconds({value.total_seconds()})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"map({literal(list(value))}, {literal(list(value.values()))})"
    quoted = "'" + str(value).replace("'", "''") + "'"
    # The parser would take a NUL as the end of the query.
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted


def identifier(name: object) -> str:
    """A column or table name as SQL."""
    return '"' + str(name).replace('"', '""') + '"'


def as_list(texts: object) -> str:
    return f"{literal(texts)}::VARCHAR[]"


def given(*options: object) -> Truth:
    """Whether any of these options is set."""
    return either(
        *(
            getattr(option, "given", Sql(f"{option} IS NOT NULL"))
            if isinstance(option, Sql)
            else option is not None and option is not False
            for option in options
        )
    )


def either(*truths: object) -> Truth:
    return _joined(truths, " OR ", deciding=True)


def both(*truths: object) -> Truth:
    return _joined(truths, " AND ", deciding=False)


def _joined(truths: tuple[object, ...], word: str, deciding: bool) -> Truth:
    unknown = []
    for truth in truths:
        if isinstance(truth, Sql):
            unknown.append(truth)
        elif bool(truth) is deciding:
            return deciding
    return Sql(f"({word.join(unknown)})") if unknown else not deciding


def negated(truth: object) -> Truth:
    return Sql(f"(NOT {truth})") if isinstance(truth, Sql) else not truth


def equal(one: object, other: object) -> Truth:
    if isinstance(one, Sql) or isinstance(other, Sql):
        return Sql(f"({literal(one)} IS NOT DISTINCT FROM {literal(other)})")
    return one == other


def greater(one: Any, other: Any) -> Truth:
    """False if either is unset."""
    if isinstance(one, Sql) or isinstance(other, Sql):
        return Sql(f"(({literal(one)} > {literal(other)}) IS TRUE)")
    return one is not None and other is not None and bool(one > other)


def length_of(items: Any) -> int | Sql | None:
    if isinstance(items, Sql):
        return Sql(f"len({as_list(items)})")
    return None if items is None else len(items)


def when(truth: object, yes: Any, no: Any) -> Any:
    if isinstance(truth, Sql):
        return Sql(f"CASE WHEN {truth} THEN {literal(yes)} ELSE {literal(no)} END")
    return yes if truth else no


def or_else(option: Any, default: Any) -> Any:
    if isinstance(option, Sql):
        return Sql(f"coalesce({option}, {literal(default)})")
    return default if option is None else option


def joined(*texts: str) -> str:
    if any(isinstance(text, Sql) for text in texts):
        return Sql(f"concat({', '.join(map(literal, texts))})")
    return "".join(texts)
