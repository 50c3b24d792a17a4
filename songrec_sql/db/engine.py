"""One DuckDB connection, set up with the caller's resources, and its errors made ours."""

from __future__ import annotations

import copy
import os
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from songrec_sql import errors
from songrec_sql.db import interrupts, progress
from songrec_sql.db.budget import Budget, budget
from songrec_sql.db.expressions import literal
from songrec_sql.db.templates import render
from songrec_sql.options.data import Resources

# Sums over a dense range of keys then go into an array instead of a hash table.
SPEED_SETTINGS = {
    "perfect_ht_threshold": 21,
    "disabled_optimizers": "",
    "preserve_insertion_order": True,
}
# Hashes the right side of each join, for steps whose sizes the planner misjudges.
JOINS_AS_WRITTEN = {"disabled_optimizers": "join_order,build_side_probe_side"}
# The macros raise plain errors; their first words say which kind.
ERROR_OPENINGS = {
    "Unknown user": errors.UnknownUserError,
    "Unknown song": errors.UnknownSongError,
    "Unknown artist": errors.UnknownArtistError,
    "Ambiguous song": errors.AmbiguousSongError,
    "Bad option": errors.OptionError,
    "Not built": errors.StoreError,
    "No order": errors.StoreError,
}
LEAST_BYTES_KEPT, SHARE_KEPT = 30_000_000, 0.03
BYTES_IN = {"bytes": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40, "PiB": 2**50}

_connections: weakref.WeakSet[duckdb.DuckDBPyConnection] = weakref.WeakSet()


def _abandon_connections() -> None:
    """Keeps a forked child from ever closing them, which would wait for threads that it lacks."""
    import ctypes

    # DuckDB 1.5 opens a connection of its own on import.
    default = [duckdb.default_connection()] if duckdb.__version__.startswith("1.") else []
    for connection in [*_connections, *default]:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))
    _connections.clear()
    interrupts.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_connections)


class Engine:
    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.is_abandoned: Callable[[], bool] = bool
        """Whether nobody needs this cursor's work any more."""
        self._cursor_lock = threading.Lock()
        parent = Path(resources.get("temp_dir") or tempfile.gettempdir()).absolute()
        if not parent.is_dir():
            raise errors.OptionError(f"The temporary folder {parent} does not exist.")
        self._make_scratch(parent)
        self._connect(duckdb.connect())
        try:
            self._set(self.settings(), "GLOBAL")
        except duckdb.Error as error:
            self.close()
            raise errors.OptionError(
                f"{resources['memory_limit']!r} is no memory limit. Write it like 1500MB or 4GB."
            ) from error
        [(limit, threads)] = self.rows(
            "SELECT current_setting('memory_limit'), current_setting('threads')"
        )
        amount, unit = limit.split()
        self.budget = Budget(int(float(amount) * BYTES_IN[unit]), threads)

    def _connect(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        _connections.add(connection)
        interrupts.claim(connection)
        # DuckDB's own bar would go to stdout, among the results.
        self.rows("SET enable_progress_bar_print = false")
        self.rows(f"SET enable_progress_bar = {progress.display.get() is not None}")

    def cursor(self) -> Engine:
        """The same databases for another thread, with temporary tables and files of its own."""
        with self._cursor_lock:  # A connection serves one thread at a time.
            [(search_path,)] = self.rows("SELECT current_setting('search_path')")
            connection = self.connection.cursor()
        cursor = copy.copy(self)
        self._scratch.mkdir(mode=0o700, exist_ok=True)  # Systems clear old temporary folders.
        cursor._make_scratch(self._scratch)
        cursor._connect(connection)
        if search_path:
            cursor.rows(f"SET search_path = {literal(search_path)}")
        return cursor

    def _make_scratch(self, parent: Path) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="songrec-", dir=parent))
        self._remove_scratch = weakref.finalize(self, _remove, self._scratch, os.getpid())

    def settings(self) -> dict[str, object]:
        chosen: dict[str, object] = {"threads": self.resources.get("threads")}
        if (limit := self.resources.get("memory_limit")) is not None:
            [(size,)] = self.rows(f"SELECT parse_formatted_bytes({literal(limit)})")
            chosen["memory_limit"] = f"{budget(size)}B"
        return {
            "temp_directory": str(self._scratch / "spill"),
            "autoinstall_known_extensions": False,
            # Memory that DuckDB gives up for arrays must go back to the system.
            "allocator_bulk_deallocation_flush_threshold": "16MB",
            **SPEED_SETTINGS,
            **{name: value for name, value in chosen.items() if value is not None},
        }

    def scratch(self) -> Path:
        """A folder that only this user can read, removed on close."""
        return self._scratch

    def keep_to(self, size: int) -> None:
        self.budget.total = size
        self.settle()

    def hold(self, owner: object, size: int) -> None:
        """Takes bytes from DuckDB's share, until `owner` has gone and the budget is settled."""
        self.budget.count(owner, size)
        self.settle()

    def settle(self) -> None:
        self._limit_to(self.budget.for_duckdb)

    def _limit_to(self, size: int) -> None:
        # DuckDB shows a limit rounded down. What its queries are using stays.
        hair = max((unit for unit in BYTES_IN.values() if unit <= size), default=0) // 1000
        with suppress(duckdb.OutOfMemoryException):
            self._set({"memory_limit": f"{size + hair}B"}, "GLOBAL")

    def evict(self) -> int:
        """Leaves most of the tables to the disk until they are read again. Gives the bytes left."""
        self._limit_to(max(LEAST_BYTES_KEPT, int(self.budget.total * SHARE_KEPT)))
        self.settle()
        [(held,)] = self.rows("SELECT sum(memory_usage_bytes) FROM duckdb_memory()")
        return int(held)

    def take_over(self, idle: Engine) -> None:
        """Takes the budget of another engine in this process, but for what that one must keep."""
        whole = idle.budget.total
        self.keep_to(max(whole - idle.evict() - idle.budget.held, whole // 2))

    @contextmanager
    def viewing(self, name: str, rows: object) -> Iterator[None]:
        """Inside, this cursor sees a frame, an Arrow table or a stream as a view."""
        self.connection.register(name, rows)
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # It would hide the error that ended the block.
                self.connection.unregister(name)

    def append(self, table: str, rows: object) -> None:
        with self.viewing("songrec_rows", rows):
            self.rows(f"INSERT INTO {table} FROM songrec_rows")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def run(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        """Runs a template's statements and returns the rows of the last."""
        try:
            return self.rows(render(template, **context))
        except duckdb.Error as error:
            error.add_note(f"In the SQL step {template}.")
            raise

    def step(self, description: str) -> AbstractContextManager[None]:
        return progress.of_queries(description, self.connection)

    @contextmanager
    def tuned(self, settings: Mapping[str, object]) -> Iterator[None]:
        """Changes settings of the planner for the queries run inside.

        `disabled_optimizers` reaches every cursor, so it is for a thread that works alone.
        """
        self._set(settings)
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # A failed transaction takes none; see `untune`.
                self._set({name: SPEED_SETTINGS[name] for name in settings})

    def untune(self) -> None:
        self._set(SPEED_SETTINGS)

    def _set(self, settings: Mapping[str, object], scope: str = "SESSION") -> None:
        for name, value in settings.items():
            reach = "GLOBAL" if name == "disabled_optimizers" else scope
            self.connection.execute(f"SET {reach} {name} = {literal(value)}")

    def translating_errors(self) -> AbstractContextManager[None]:
        return translate_errors(self.connection)

    def close(self) -> None:
        # After Ctrl-C, DuckDB's other threads may still be at work.
        with suppress(duckdb.ConnectionException):
            self.connection.interrupt()
        self.connection.close()
        self._remove_scratch()


@contextmanager
def translate_errors(connection: duckdb.DuckDBPyConnection | None = None) -> Iterator[None]:
    try:
        with interrupts.reaching(connection):
            yield
    except RuntimeError as error:
        if "Query interrupted" not in str(error):
            raise
        if connection:
            connection.interrupt()  # For a program that has its own handler of Ctrl-C.
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        raise translate(error) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise errors.StoreError(f"{error.filename or 'Cannot write'}: {error.strerror}.") from error


def error_of(message: str) -> errors.SongrecError:
    """The error of the kind that the message's first words say."""
    return ERROR_OPENINGS[message.partition(":")[0]](message)


def translate(error: duckdb.Error) -> errors.SongrecError:
    message = re.sub(r"^Invalid Input Error: ", "", str(error))
    if message.startswith(tuple(ERROR_OPENINGS)):
        return error_of(message.split("\n\nLINE ")[0])
    if "flattening correlated subquery" in message:
        return errors.QueryError(f"{message}. To pass a column to a macro, upgrade to DuckDB 2.0.")
    notes = getattr(error, "__notes__", [])
    if isinstance(error, duckdb.OutOfMemoryException):
        advice = "Raise --memory-limit: each thread needs some 100MB, and large data more."
        return errors.QueryError(" ".join([message.splitlines()[0], *notes, advice]))
    failed_write = isinstance(error, duckdb.IOException | duckdb.FatalException)
    kind = errors.StoreError if failed_write else errors.QueryError
    return kind("\n".join([message, *notes]))


def _remove(folder: Path, owner: int) -> None:
    # A forked child that exits must not take its parent's folder with it.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
