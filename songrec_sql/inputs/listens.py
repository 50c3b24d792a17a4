"""Listens from any sources, as one view that checks each row as it is scanned."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import OptionError
from songrec_sql.inputs import times
from songrec_sql.inputs.choosing import choose_parts
from songrec_sql.inputs.columns import known_names
from songrec_sql.inputs.formats import open_tables
from songrec_sql.inputs.options import ReadOptions, Scratch, Source
from songrec_sql.inputs.part import ListensTable
from songrec_sql.inputs.table import Table, is_read_error

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Result = TypeVar("Result")


@dataclass(frozen=True)
class StagedListens:
    """What the view `staged_listens` reads, or for a history the view `staged_plays`."""

    connection: DuckDBPyConnection
    options: ReadOptions
    tables: Sequence[Table]
    parts: Sequence[ListensTable]
    history: bool = False

    @property
    def names(self) -> list[str]:
        return [table.name for table in self.tables]

    def scan(self, work: Callable[[], Result]) -> Result:
        """Runs `work`, which reads the view. A bad row becomes an InputError with its line.

        A file may prove untidy only midway, and a log may grow while it is read. Then `work` runs
        again, so it must first undo what it did before.
        """
        while True:
            self._make_view("staged_plays" if self.history else "staged_listens", self.parts)
            try:
                result = work()
            except duckdb.Error as error:
                if not is_read_error(error) or not self._mended_any():
                    raise
                continue
            if not self._froze_any():
                return result

    def view_of(self, part: ListensTable, name: str) -> str:
        """Makes a view of one part's rows alone, and returns its name."""
        self._make_view(f"staged_{name}", [part])
        return f"staged_{name}"

    def _make_view(self, view: str, parts: Sequence[ListensTable]) -> None:
        checked = [(part, part.checked(self.connection)) for part in parts]
        skip = self.options["skip_bad_rows"]
        self.connection.execute(
            render("staging/listens", view=view, parts=checked, skip=skip, history=self.history)
        )

    def _mended_any(self) -> bool:
        before = [part.table.in_place for part in self.parts]
        has_grown = self._froze_any()
        for part in self.parts:
            if not self.options["skip_bad_rows"]:
                part.table.report(part.bad_rows(self.connection), skip_bad_rows=False)
        return has_grown or before != [part.table.in_place for part in self.parts]

    def _froze_any(self) -> bool:
        grown = [part for part in self.parts if part.table.has_changed()]
        for part in grown:
            part.table.make_exact()
            part.table.report(part.table.malformed, self.options["skip_bad_rows"])
            with self.connection.cursor() as cursor:
                part.count_left_out(cursor)
        return bool(grown)


@contextmanager
def stage_listens(
    connection: DuckDBPyConnection,
    sources: Sequence[Source],
    options: ReadOptions,
    scratch: Scratch,
    *,
    history: bool = False,
) -> Iterator[StagedListens]:
    """Opens the sources, for `scan` to read as the view in sql/staging/listens.sql."""
    if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
        raise OptionError("Standard input can be read only once: give - once.")
    times.check_zone(connection, options["time_zone"])
    names = known_names(options)
    tables: list[Table] = []
    try:
        for source in sources:
            tables += open_tables(connection, source, names, options, scratch)
        parts = choose_parts(connection, tables, options, scratch, history=history)
        for part in parts:
            part.prepare(connection)
        yield StagedListens(connection, options, tables, parts, history)
    finally:
        for table in tables:
            with suppress(duckdb.Error):  # The connection may be closed, or its transaction dead.
                table.release(connection)
