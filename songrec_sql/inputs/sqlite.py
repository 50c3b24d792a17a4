"""SQLite files, read in one transaction by sqlite3, or by DuckDB where it has the extension."""

from __future__ import annotations

import codecs
import importlib.util
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import duckdb

from songrec_sql.db.expressions import identifier
from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, new_path, reading
from songrec_sql.inputs.options import Scratch, log
from songrec_sql.inputs.snapshots import Database, Snapshot, private_copy
from songrec_sql.inputs.table import SAMPLE_ROWS, is_read_error

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Sqlite(Database):
    kind = "SQLite"

    def __init__(self, connection: DuckDBPyConnection, file: File, scratch: Scratch) -> None:
        self._connection, self._name, self._scratch = connection, file.name, scratch
        self._path, self._is_lent = file.path, False
        self._has_log = file.start(20)[18:] == b"\2\2"
        # Even a reader would make the two files, and leave them, unless a writer has them.
        beside = [Path(f"{file.path.resolve()}-{end}") for end in ("wal", "shm")]
        if self._has_log and not all(map(Path.exists, beside)):
            self._path = private_copy(file, "-wal", scratch)
        with self._reading():
            uri = f"{self._path.absolute().as_uri()}?mode=ro"
            self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
            self._database.text_factory = bytes
            self._database.execute("BEGIN")

    def tables(self) -> list[str]:
        with self._reading():
            names = self._database.execute(render("staging/sqlite_tables"))
            return [name.decode(errors="replace") for (name,) in names]

    def query_for(self, table: str) -> str:
        return f"SELECT * FROM {identifier(table)}"

    def columns(self, query: str) -> list[str]:
        with self._reading():
            rows = self._database.execute(f"SELECT * FROM (\n{query}\n) LIMIT 0")
            return [column[0] for column in rows.description]

    def snapshot(self, query: str, *, is_metadata: bool) -> Snapshot:
        columns, path = self.columns(query), new_path(self._scratch)
        export = render("staging/sqlite_export", query=query, columns=columns)
        with self._reading():
            first = self._database.execute(f"{export} LIMIT {SAMPLE_ROWS}").fetchall()
        sample = [[cell or "" for cell in json.loads(_utf8(line))] for (line,) in first]
        relation: Future[str] = Future()
        exported = render("staging/read_sqlite_export", path=path, columns=columns)

        def finish(stream: IO[bytes]) -> None:
            try:
                self._export(export, stream)
                relation.set_result(exported)
            except Exception as error:
                relation.set_exception(error)
            finally:
                self._database.close()

        if not is_metadata:
            self._export(export, path.open("wb"))
            relation.set_result(exported)
        elif not self._has_log and _load_extension(self._connection):
            self._copy(query, columns, path)
            relation.set_result(render("staging/read_database_copy", path=path))
        else:
            # sqlite3 lets go of the GIL as it works. A daemon, so that a failed load ends at once.
            self._is_lent = True
            threading.Thread(target=finish, args=[path.open("wb")], daemon=True).start()
        fields = [(column, "VARCHAR") for column in columns]
        return Snapshot(self._connection, fields, sample, relation.result, is_typed=False)

    def close(self) -> None:
        if not self._is_lent:
            self._database.close()

    def _export(self, export: str, stream: IO[bytes]) -> None:
        log.debug("%s: read with Python's sqlite3", self._name)
        with reading(self._name), self._reading(), stream:
            rows = self._database.execute(export)
            while batch := rows.fetchmany(10_000):
                stream.write(_utf8(b"\n".join([line for (line,) in batch]) + b"\n"))

    def _copy(self, query: str, columns: list[str], copy: Path) -> None:
        log.debug("%s: attached with DuckDB's sqlite extension", self._name)
        self._database.close()  # A writer that waits for this lock would hold up the next reader.
        catalog = f"staged_sqlite_{os.urandom(8).hex()}"
        source = {"path": self._path, "catalog": catalog, "query": query, "columns": columns}
        # On its own cursor, to stay out of any transaction of the caller's.
        with self._connection.cursor() as cursor:
            try:
                cursor.execute(render("staging/sqlite_copy", copy=copy, **source))
            finally:
                cursor.execute(f"DETACH DATABASE IF EXISTS {catalog}")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, sqlite3.Warning) as error:
            raise InputError(f"{self._name}: cannot be read as SQLite: {error}.") from None


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return rf"\\x{error.object[error.start]:02X}", error.start + 1


codecs.register_error("songrec_json", _escape)


def _utf8(lines: bytes) -> bytes:
    """JSON with stray bytes spelt out, as DuckDB does, so that binary ids stay apart."""
    return lines.decode(errors="songrec_json").encode()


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
