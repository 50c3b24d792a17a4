"""Names and types the columns of a metadata input that have no role."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.inputs.columns import DETAILS, positions
from songrec_sql.inputs.known import NAMES
from songrec_sql.inputs.media import Media
from songrec_sql.inputs.table import SAMPLE_ROWS, Columns, Table
from songrec_sql.options.own_columns import OwnColumn

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_RESERVED = {"song_id", *DETAILS, "location", "duration", "musicbrainz_id"}
# The types that text can have. None of them takes 007, or more digits than it can hold.
_SPELLINGS = {
    "BIGINT": r"0|-?[1-9]\d{0,17}",
    "DOUBLE": r"-?(0|[1-9]\d{0,14})\.\d+([eE][-+]?\d\d?)?|-?\d[eE][-+]\d\d?",
    "BOOLEAN": "true|false|True|False|TRUE|FALSE",
}
_DOTTED_SPELLINGS = {"VARCHAR": r"-?[1-9]\d{0,2}\.\d{3}", **_SPELLINGS}
_WHOLE = r"U?(TINY|SMALL|BIG)INT|U?INTEGER"
_NUMBER = rf"{_WHOLE}|U?HUGEINT|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)"
_SIMPLE = rf"{_NUMBER}|BOOLEAN|DATE|TIME[A-Z_ ]*|INTERVAL|UUID|JSON"


class OwnColumns:
    """The columns of a store, and of the inputs that are staged for it. Case is ignored."""

    def __init__(self, connection: DuckDBPyConnection, stored: Iterable[OwnColumn]) -> None:
        self._connection = connection
        self._columns: dict[str, OwnColumn] = {}
        for own in stored:
            self._add(own)

    def all(self) -> tuple[OwnColumn, ...]:
        return tuple(self._columns.values())

    def make_room(self, table: Table, columns: Columns, media: Media) -> dict[int, OwnColumn]:
        """Gives `staged_tracks` a field for each of the table's own columns, by position."""
        found = {}
        for at, name in _names(table, _unused(table, columns, media)).items():
            key = name.lower()
            if key not in self._columns:
                field = key if key == "track_id" else f"own_{len(self._columns) + 1}"
                self._add(OwnColumn(name, field, None))
            found[at] = self._columns[key]
        return found

    def settle_types(self, table: Table, found: Mapping[int, OwnColumn], number: int) -> None:
        """Widens the columns' types to fit the rows that were staged from the table."""
        spellings = _DOTTED_SPELLINGS if table.dotted_thousands else _SPELLINGS
        types: dict[int, set[str]] = {}
        unsure = list(found)
        # The first rows settle most columns. One with no value has no type, whatever it declares.
        for limit in (SAMPLE_ROWS, None):
            if not unsure:
                break
            fields = [found[at].field for at in unsure]
            query = render(
                "staging/text_types", fields=fields, types=spellings, number=number, limit=limit
            )
            [masks] = self._connection.execute(query).fetchall()
            for at, mask in zip(list(unsure), masks, strict=True):
                types[at] = {t for bit, t in enumerate([*spellings, "VARCHAR"]) if mask >> bit & 1}
                if declared := mask and table.type_of(at):
                    types[at] = {_kept(declared)}
                if declared or "VARCHAR" in types[at]:
                    unsure.remove(at)
        for at, own in found.items():
            widest = _widest(types[at] | ({own.type} if own.type else set()))
            self._columns[own.name.lower()] = own._replace(type=widest)

    def _add(self, own: OwnColumn) -> None:
        self._columns[own.name.lower()] = own
        if own.field != "track_id":
            self._connection.execute(f"ALTER TABLE temp.staged_tracks ADD {own.field} VARCHAR")


def _unused(table: Table, columns: Columns, media: Media) -> list[int]:
    used = {at for role, at in columns.items() if role != "track_id"}
    used -= set(positions(table, ["releasedate"]))  # It says more than the year.
    used |= {places[0] for role, places in media.roles.items() if role != "is_missing"}
    # Forgetting a user could not reach a column that names them.
    used |= {*positions(table, NAMES["user_id"]), *table.repeats}
    return [at for at in range(len(table.header or ["track_id"])) if at not in used]


def _names(table: Table, unused: Collection[int]) -> dict[int, str]:
    """Each column's own name, with a number after it if that is taken."""
    header = [re.sub(r"[\0-\x1f]", " ", name).strip() for name in table.header or ["track_id"]]
    names, taken, given = {}, set(_RESERVED), {name.lower() for name in header}
    for at in unused:
        name = first = header[at] or f"column_{at + 1}"
        number = 1
        while name.lower() in taken or (number > 1 and name.lower() in given):
            number += 1
            name = f"{first}_{number}"
        taken.add(name.lower())
        names[at] = name
    return names


def _kept(type: str) -> str:
    """The type in which a value of this type comes back from text."""
    item = re.sub(r"\[\d*\]$", "", type)
    if item.startswith(("STRUCT", "MAP", "UNION")) or item.endswith("]"):
        return "JSON"
    return (item if re.fullmatch(_SIMPLE, item) else "VARCHAR") + "[]" * (item != type)


def _widest(types: Collection[str]) -> str | None:
    if len(types) < 2:
        return next(iter(types), None)
    if all(re.fullmatch(_WHOLE, type) for type in types):
        return "HUGEINT" if "UBIGINT" in types else "BIGINT"
    return "DOUBLE" if all(re.fullmatch(_NUMBER, type) for type in types) else "VARCHAR"
