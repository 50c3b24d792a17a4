"""Finds the tables of listens among the sources, and sets aside the rest of an export."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from songrec_sql.errors import InputError
from songrec_sql.inputs.columns import known_names, listen_columns, mostly
from songrec_sql.inputs.delimited import DelimitedTable
from songrec_sql.inputs.formats import EmptyTable, open_tables
from songrec_sql.inputs.known import LINES, Layout
from songrec_sql.inputs.options import ReadOptions, Scratch, log
from songrec_sql.inputs.part import ListensTable
from songrec_sql.inputs.table import Columns, Table, shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DASHED = r".+\s[-\u2013\u2014]\s.+"
# In a name a comma has a space after it, and in a table it seldom has.
_PROSE = r"(?!.*(\t|<SEP>|::|[,;|](\S|$))).*"

Reading = tuple[Table, Layout, Columns]


def choose_parts(
    connection: DuckDBPyConnection,
    tables: Sequence[Table],
    options: ReadOptions,
    scratch: Scratch,
    *,
    history: bool,
) -> list[ListensTable]:
    """The tables that hold listens. Any other is an error, unless it is part of an export."""
    parts, refusals = [], []
    for number, table in enumerate(tables):
        if isinstance(table, EmptyTable):
            continue
        try:
            read, layout, columns = _understood(connection, table, options, scratch, history)
        except InputError as error:
            refusals.append((table, error))
            continue
        if history:
            _refuse_several_people(read, layout, columns)
            unused = ("user_id", "session", "position")
            columns = {role: at for role, at in columns.items() if role not in unused}
        is_personal = "user_id" not in columns or bool(layout.lists)
        parts.append(ListensTable(number, read, layout, columns, options, is_personal))
    # Beside an export's plays lie its library and playlists, which name songs but are no plays.
    has_export = any(part.layout.is_export and part.layout.marks for part in parts)
    extras = [
        p
        for p in parts
        if has_export and p.table.is_member and not p.layout.marks and p.is_personal
    ]
    _name_playlists([p for p in parts if p.layout.is_playlist and "session" not in p.columns])
    played = {p.layout.name for p in parts if p.layout.marks and not p.has_sessions}
    for part in [p for p in parts if p.table.is_member and p.layout.marks]:
        if part.layout.gives_way in played or (played and part.has_sessions):
            log.warning("%s: skipped, as another file has the plays", part.table.name)
            parts.remove(part)
    for table, refusal in refusals:
        if not (parts and (table.is_member or has_export)):
            raise refusal
    for table in [*(table for table, _ in refusals), *(part.table for part in extras)]:
        log.warning("%s: skipped, as its columns are not those of listens", table.name)
    parts = [part for part in parts if part not in extras]
    _refuse_unlike_sheets(parts)
    return parts


def _name_playlists(parts: Sequence[ListensTable]) -> None:
    """After their files or, where two have one name, their whole paths."""
    names = [re.sub(r"(?s).*[/\\]|(\.\w{2,4})+$", "", part.table.name) for part in parts]
    uses = Counter(names)
    for part, name in zip(parts, names, strict=True):
        part.playlist = name if name and uses[name] == 1 else part.table.name


def _refuse_unlike_sheets(parts: Sequence[ListensTable]) -> None:
    """One may be a summary of another."""
    first: dict[str, ListensTable] = {}
    for part in (part for part in parts if part.table.is_sheet):
        book, _, sheet = part.table.name.rpartition("/")
        if (other := first.setdefault(book, part)).columns.keys() != part.columns.keys():
            raise InputError(
                f"{book}: the sheets {shown(other.table.name.rpartition('/')[2])} and "
                f"{shown(sheet)} hold listens in different columns. Choose one with --table."
            )


def _refuse_several_people(table: Table, layout: Layout, columns: Columns) -> None:
    at = columns.get("user_id")
    is_named = at is not None and at != columns.get("session") and not layout.is_export
    if at is not None and is_named and len({row[at] for row in table.sample}) > 1:
        raise InputError(
            f"{table.name}: holds the plays of several users, and a history is one person's. "
            "Load it and ask with --user, or choose one person's rows with --query."
        )


def _understood(
    connection: DuckDBPyConnection,
    table: Table,
    options: ReadOptions,
    scratch: Scratch,
    history: bool,
) -> Reading:
    """The table by its columns, or else as a list of songs with one to a line."""
    is_text = isinstance(table, DelimitedTable)
    is_laid_out = options["delimiter"] not in (None, "none") or any(
        value for name, value in options.items() if name.endswith("_column")
    )
    if not is_text or is_laid_out:
        return table, *listen_columns(table, options, history=history)

    def split_at(delimiter: str, header: bool) -> Table:
        changed: ReadOptions = {**options, "delimiter": delimiter, "header": header}
        [again] = open_tables(connection, table.paths[0], known_names(options), changed, scratch)
        again.name, again.is_member = table.name, table.is_member
        return again

    def as_lines() -> Reading | None:
        lines = split_at("none", options["header"] or False)
        # Only a history may give titles alone, and only in a file that was named for it.
        takes_titles = history and not table.is_member
        is_list = mostly(lines, 0, _PROSE) and (takes_titles or mostly(lines, 0, _DASHED))
        return (lines, LINES, {"line": 0}) if is_list else None

    # Names hold spaces and commas, so a list of them can pass for a table.
    rows = [table.header, *table.sample] if table.header else table.sample
    dashed = sum("-" in row[1:-1] or bool(re.match(_DASHED, row[0])) for row in rows if row)
    is_suspect = 2 * dashed > len(rows) or "space-separated" in table.format
    if table.header and len(table.header) == 1 and not options["delimiter"]:
        table = split_at(",", True)  # Our own CSV, with its quotes, can have a single column.
    elif is_suspect and (lines := as_lines()):
        return lines
    try:
        return table, *listen_columns(table, options, history=history)
    except InputError:
        if lines := as_lines():
            return lines
        raise
