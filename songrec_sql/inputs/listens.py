"""Listens from any sources, as one view that checks each row as it is scanned."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import OptionError
from songrec_sql.inputs.columns import describe, known_names, listen_columns
from songrec_sql.inputs.formats import EmptyTable, open_table
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.table import (
    EXAMPLES,
    BadRows,
    Columns,
    Table,
    is_read_error,
    shown,
    unreadable,
)

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_PLAYS = 2**31 - 1

Result = TypeVar("Result")
_CAUSES = {
    "no values": "there is no user and no song, or the row cannot be parsed",
    "no user": "the user id is empty",
    "no song": "the song id is empty",
    "line break": "an id runs over the end of the line, so a quote is out of place",
    "no count": "the play count is empty",
    "negative": "the play count {plays} is negative",
    "too large": f"the play count {{plays}} is over the limit of {MAX_PLAYS:,}",
    "unreadable": "the play count {plays} is not a whole number (see --plays-column)",
}


@dataclass(frozen=True)
class ListensTable:
    """One source that has rows, with its place among the sources."""

    number: int
    table: Table
    columns: Columns

    def checked(self, connection: DuckDBPyConnection, *, numbered: bool = False) -> str:
        plays = self.columns["plays"]
        return render(
            "staging/checked_listens",
            scan=self.table.scan(connection, self.columns),
            with_artist="artist" in self.columns,
            has_plays=plays is not None,
            decimal_commas=plays is not None and any("," in r[plays] for r in self.table.sample),
            quoted=self.table.quoted,
            max_plays=MAX_PLAYS,
            numbered=numbered,
        )

    def bad_rows(self, connection: DuckDBPyConnection) -> BadRows:
        """Scans the source alone: once if it is clean, and again for the places if it is not."""
        # On its own cursor, since the caller's transaction may have been aborted.
        with connection.cursor() as cursor:
            try:
                if not self._problems(cursor, numbered=False).count:
                    return self.table.malformed
            except duckdb.Error as error:
                if not is_read_error(error):
                    raise
            self.table.make_exact()
            try:
                return self._problems(cursor, numbered=True) + self.table.malformed
            except duckdb.Error as error:
                raise unreadable(self.table.name, error) from None

    def _problems(self, cursor: DuckDBPyConnection, *, numbered: bool) -> BadRows:
        checked = self.checked(cursor, numbered=numbered)
        quoted = self.table.quoted
        query = render("staging/bad_listens", checked=checked, quoted=quoted, examples=EXAMPLES)
        [(count, first)] = cursor.execute(query).fetchall()
        examples = [
            (self.table.number_of(row), _CAUSES[problem].format(plays=shown(plays or "")))
            for row, problem, plays in (first if count and numbered else ())
        ]
        return BadRows(count, examples)


@dataclass(frozen=True)
class StagedListens:
    """What the view `staged_listens` reads."""

    connection: DuckDBPyConnection
    options: ReadOptions
    tables: Sequence[Table]
    parts: Sequence[ListensTable]

    @property
    def names(self) -> list[str]:
        return [table.name for table in self.tables]

    def scan(self, work: Callable[[], Result]) -> Result:
        """Runs `work`, which reads the view. A bad row becomes an InputError with its line.

        A large file may prove untidy only midway. Then `work` runs again, on a tidied copy.
        """
        while True:
            queries = [part.checked(self.connection) for part in self.parts]
            skip = self.options["skip_bad_rows"]
            self.connection.execute(render("staging/listens", parts=queries, skip=skip))
            try:
                return work()
            except duckdb.Error as error:
                if skip or not is_read_error(error) or not self._tidied_any():
                    raise

    def _tidied_any(self) -> bool:
        in_place = [part.table.in_place for part in self.parts]
        for part in self.parts:
            part.table.report(part.bad_rows(self.connection), skip_bad_rows=False)
        return in_place != [part.table.in_place for part in self.parts]


@contextmanager
def stage_listens(
    connection: DuckDBPyConnection,
    sources: Sequence[Source],
    options: ReadOptions,
    scratch: Scratch,
    wanted: Callable[[Table], bool] = lambda _: True,
) -> Iterator[StagedListens]:
    """Opens the sources, for `scan` to read as `staged_listens(user_id, song_id, play_count)`.

    Only the sources that are `wanted` go into that view.
    """
    if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
        raise OptionError("Standard input can be read only once: give - once.")
    names = known_names(options)
    tables = [open_table(connection, s, names, options["encoding"], scratch) for s in sources]
    parts = [
        ListensTable(number, table, listen_columns(table, options))
        for number, table in enumerate(tables)
        if not isinstance(table, EmptyTable) and wanted(table)
    ]
    try:
        for part in parts:
            _prepare(connection, part, options)
        yield StagedListens(connection, options, tables, parts)
    finally:
        for table in tables:
            with suppress(duckdb.Error):  # The connection may be closed, or its transaction dead.
                table.release(connection)


def _prepare(connection: DuckDBPyConnection, part: ListensTable, options: ReadOptions) -> None:
    table = part.table
    notes = [describe(table, part.columns)]
    if "artist" in part.columns:
        notes.append('song ids are "artist - title" (--song-column keeps them as written)')
    if part.columns["plays"] is None:
        has_more = len(table.header or ()) > 2
        notes.append("each row is one play" + (" (see --plays-column)" if has_more else ""))
    log.info("%s", "; ".join(notes))
    table.prepare(connection, thorough=False)
    if options["skip_bad_rows"] or table.malformed.count:
        table.report(part.bad_rows(connection), options["skip_bad_rows"])
