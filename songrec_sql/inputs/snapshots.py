"""Rows copied out of a database, so that its owner waits briefly and every scan sees the same."""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, new_path
from songrec_sql.inputs.options import Scratch
from songrec_sql.inputs.table import Columns, Table, scan_typed

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Snapshot(Table):
    """`relation` gives the SQL that reads the copy, once that is complete."""

    def __init__(
        self,
        connection: DuckDBPyConnection,
        fields: Sequence[tuple[str, str]],
        sample: Sequence[Sequence[str]],
        relation: Callable[[], str],
        *,
        is_typed: bool,
    ) -> None:
        self._is_typed = is_typed
        self.header, self.sample = [name for name, _ in fields], sample
        self._connection, self._fields, self._relation = connection, fields, relation

    def type_of(self, position: int) -> str | None:
        return self._fields[position][1] if self._is_typed else None

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        return scan_typed(self.name, self._fields, columns, relation=self._relation())

    def digest(self) -> str:
        with self._connection.cursor() as cursor:
            query = render("staging/rows_digest", relation=self._relation())
            return str(cursor.execute(query).fetchall()[0][0])


class Database(ABC):
    """A file that is open for reading, and stays as it was when it was opened."""

    kind: str

    @abstractmethod
    def tables(self) -> list[str]:
        """The names of the tables and views."""

    @abstractmethod
    def query_for(self, table: str) -> str:
        """The query for all of one of `tables`."""

    @abstractmethod
    def columns(self, query: str) -> list[str]:
        """The columns of a query. An InputError if it is wrong, or would write."""

    @abstractmethod
    def snapshot(self, query: str, *, is_metadata: bool) -> Snapshot:
        """Copies the rows. Metadata is needed last, so that may go on in the background."""

    @abstractmethod
    def close(self) -> None:
        """Lets go of the file, as soon as every copy is complete."""


def private_copy(file: File, log_suffix: str, scratch: Scratch) -> Path:
    """A copy of a database file and its write-ahead log, for one that cannot be opened in place."""
    copy = new_path(scratch)
    log, log_copy = Path(f"{file.path.resolve()}{log_suffix}"), Path(f"{copy}{log_suffix}")

    def version() -> tuple[int, int]:
        status = file.path.stat()
        return status.st_mtime_ns, status.st_size

    for _ in range(5):
        # A log only grows, and its unfinished end is ignored, until a checkpoint changes the file.
        before = version()
        shutil.copyfile(file.path, copy)
        try:
            shutil.copyfile(log, log_copy)
        except FileNotFoundError:
            log_copy.unlink(missing_ok=True)
        if version() == before:
            return copy
    raise InputError(f"{file.name}: changes too fast to be copied. Try again, or pass a backup.")
