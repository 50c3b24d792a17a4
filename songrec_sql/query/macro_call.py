"""Turns a caller's options into a call of a SQL macro."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from songrec_sql.db.templates import literal
from songrec_sql.errors import some
from songrec_sql.options.kinds import Names, Tags, checked, declared
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# Each takes a query, and a longer list was hardly typed by hand.
MOST_TAGS_TO_CHECK = 10


class MacroCall(NamedTuple):
    macro: str
    values: Sequence[object]
    arguments: Mapping[str, Any]

    def sql(self) -> str:
        """Values are written into the call: the macros choose their plan by them."""
        named = (f"{name} := {literal(value)}" for name, value in self.arguments.items())
        return f"FROM {self.macro}({', '.join([*map(literal, self.values), *named])})"


def checked_arguments(store: Store, group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, checked. Warns of listed names and tags that the store lacks."""
    if not options:
        return {}
    values: Mapping[str, Any] = checked(group, options)
    given = {name: v for name, v in values.items() if v is not None and v is not False}
    for name, option in declared(group).items():
        if isinstance(option, Names) and name in given:
            _report_unknown(store, name, option.column.removesuffix("_id") + "s", given[name])
        elif isinstance(option, Tags) and (unknown := _unknown_tags(store, given.get(name, {}))):
            log.warning(f"No song has these tags: {some(unknown)}.")
    has_years = f"FROM {store.state.schema}.tracks WHERE year IS NOT NULL LIMIT 1"
    if given.keys() & {"min_year", "max_year"} and not store.engine.rows(has_years):
        log.warning("No song in the data has a year, so none passes a filter on years.")
    return given


def _report_unknown(store: Store, option: str, kind: str, names: Sequence[str]) -> None:
    unheard = store.unknown(kind, names)
    if unknown := unheard and store.unknown(f"new_{kind}", unheard):
        log.warning(f"These {kind} are not in the data: {some(unknown)}.")
    if (new := sorted({*unheard} - {*unknown})) and not option.startswith("exclude"):
        log.info(f"These {kind} have no listener yet: {some(new)}.")


def _unknown_tags(store: Store, tags: Mapping[str, Sequence[str]]) -> list[str]:
    pairs = [(column, value) for column, values in tags.items() for value in values]
    return [
        f"{column}={value}"
        for column, value in pairs[:MOST_TAGS_TO_CHECK]
        if not store.run("notices/plain_tag", column=column, value=value)
        and not store.engine.rows(
            f"FROM {store.state.schema}.tagged_songs({literal({column: value})}) LIMIT 1"
        )
    ]
