"""SQLite files: attached by DuckDB where it has the extension, else exported by sqlite3."""

from __future__ import annotations

import importlib.util
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, new_path, reading
from songrec_sql.inputs.layout import normal_name
from songrec_sql.inputs.options import Scratch, log
from songrec_sql.inputs.table import Columns, Table, is_read_error, shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class SqliteTable(Table):
    """The table `songs`, or else the one that has the most columns with known names."""

    def __init__(self, file: File, names: Collection[str], scratch: Scratch) -> None:
        self.name, self.paths, self._scratch = file.name, [file.path], scratch
        self._catalog: str | None = None
        tables: dict[str, list[str]] = {}
        with self._database() as database:
            for table, column in database.execute(render("staging/sqlite_columns")):
                tables.setdefault(table, []).append(column)
        fit = {
            table: (known > 1 and table.lower() == "songs", known)
            for table, columns in tables.items()
            for known in [sum(normal_name(column) in names for column in columns)]
        }
        best = [table for table in tables if fit[table] == max(fit.values())]
        if len(best) != 1:
            raise InputError(
                f"{self.name}: cannot tell which table to read among "
                f"[{', '.join(map(shown, best))}]. Call it songs, or export it as CSV."
            )
        [self._table] = best
        self.header, self.format = tables[self._table], f"SQLite table {shown(self._table)}"

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        header = self.header or ()
        wanted = sorted({header[position] for position in columns.values() if position is not None})
        if _load_extension(connection):
            log.debug("%s: attached with DuckDB's sqlite extension", self.name)
            catalog = f"staged_sqlite_{os.urandom(8).hex()}"
            # On its own cursor, to stay out of any transaction of the caller's.
            with connection.cursor() as cursor:
                cursor.execute(render("staging/sqlite_attach", path=self.paths[0], catalog=catalog))
            self._catalog = catalog
            connection.execute("SET sqlite_all_varchar = true")  # Any cell may hold any type.
            rows = render("staging/read_sqlite", catalog=catalog, table=self._table, columns=wanted)
        else:
            log.debug("%s: read with Python's sqlite3; DuckDB has no sqlite extension", self.name)
            rows = render("staging/read_sqlite_export", path=self._export(wanted), columns=wanted)
        fields = [(column, "VARCHAR") for column in header]
        return render("staging/scan_typed", fields=fields, columns=columns, relation=rows)

    def release(self, connection: DuckDBPyConnection) -> None:
        if self._catalog:
            with connection.cursor() as cursor:
                cursor.execute(render("staging/sqlite_detach", catalog=self._catalog))
            self._catalog = None
            connection.execute("RESET sqlite_all_varchar")

    def _export(self, columns: list[str]) -> Path:
        path = new_path(self._scratch)
        with reading(self.name), self._database() as database, path.open("wb") as export:
            database.text_factory = bytes
            query = render("staging/sqlite_export", table=self._table, columns=columns)
            rows = database.execute(query)
            while batch := rows.fetchmany(10_000):
                lines = b"\n".join([line for (line,) in batch]) + b"\n"
                # Bytes that are not UTF-8 become ?, as they do in read_sqlite.sql.
                export.write(lines.decode(errors="surrogateescape").encode(errors="replace"))
        return path

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            uri = f"{self.paths[0].absolute().as_uri()}?mode=ro"
            with closing(sqlite3.connect(uri, uri=True)) as database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.name}: cannot be read as SQLite: {error}.") from None


def _load_extension(connection: DuckDBPyConnection) -> bool:
    """Loads the installed extension, or the one of the `sqlite` extra. Neither is a download."""
    candidates = ["sqlite_scanner"]
    package = importlib.util.find_spec("duckdb_extension_sqlite_scanner")
    if package and package.origin:
        builds = Path(package.origin).parent / "extensions" / f"v{duckdb.__version__}"
        candidates += map(str, builds.glob("*.duckdb_extension"))
    with connection.cursor() as cursor:
        for extension in candidates:
            try:
                cursor.load_extension(extension)
            except duckdb.Error as error:
                if not is_read_error(error):
                    raise
            else:
                return True
    return False
