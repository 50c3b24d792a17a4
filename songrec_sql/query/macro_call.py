"""Turns a caller's options into a call of a SQL macro."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from songrec_sql.db.templates import literal
from songrec_sql.errors import some
from songrec_sql.options.kinds import Names, checked, declared
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")


class MacroCall(NamedTuple):
    macro: str
    values: Sequence[object]
    arguments: Mapping[str, Any]

    def sql(self) -> str:
        """Values are written into the call: the macros choose their plan by them."""
        named = (f"{name} := {literal(value)}" for name, value in self.arguments.items())
        return f"FROM {self.macro}({', '.join([*map(literal, self.values), *named])})"


def checked_arguments(store: Store, group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, checked. Warns of listed names that the store lacks."""
    if not options:
        return {}
    values: Mapping[str, Any] = checked(group, options)
    given = {name: v for name, v in values.items() if v is not None and v is not False}
    for name, option in declared(group).items():
        if isinstance(option, Names) and name in given:
            kind = option.column.removesuffix("_id") + "s"
            if unknown := store.unknown(kind.replace("songs", "catalogued_songs"), given[name]):
                log.warning(f"These {kind} are not in the data: {some(unknown)}.")
    return given
