"""The store as a file: opening it, and changing it all or not at all."""

from __future__ import annotations

import glob
import logging
import os
import re
import shutil
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import duckdb

from songrec_sql.engine import Engine
from songrec_sql.errors import StoreError
from songrec_sql.settings import Resources
from songrec_sql.store.state import FORMAT_VERSION, State
from songrec_sql.store.store import Store
from songrec_sql.templates import fingerprint, literal

log = logging.getLogger("songrec_sql")

# The oldest DuckDB that songrec-sql supports must open what the newest writes.
STORAGE_VERSION = "v1.5.0"
# Long enough to sit out a quick query or add, short enough to count as failing promptly.
PATIENCE_SECONDS = 1.5


def beside(path: Path, purpose: str) -> Path:
    """A hidden name next to the store. Being on its disk, it can be renamed over it."""
    return path.with_name(f".{path.name}.{purpose}")


def open_store(engine: Engine, path: Path, *, name: str = "store", writable: bool = False) -> Store:
    """Attaches the store and makes it the engine's current database. Never creates one."""
    if not path.is_file():
        raise StoreError(f"There is no store at {path}. Make one with: songrec load FILE --db DB")
    # Read-only first: opening for writing could change a file that is about to be refused.
    _attach(engine, path, name, "READ_ONLY")
    try:
        state = _read_state(engine, path)
    except BaseException:
        detach(engine, name)
        raise
    if writable:
        detach(engine, name)
        _attach(engine, path, name, "READ_WRITE")
        state = _read_state(engine, path)
    return Store(engine, state)


def open_for_queries(engine: Engine, path: Path) -> Store:
    store = open_store(engine, path)
    if store.state.sql_fingerprint != fingerprint():
        # Another release wrote the store. This release's macros go in front of the saved ones.
        store.run("store/own_macros")
        store.define_macros()
    return store


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Keeps writers in place away from a store that is being read.

    DuckDB's own lock belongs to the process, and goes when any of its readers closes the file.
    """
    if sys.platform != "linux":
        yield
        return
    import fcntl

    def lock(kind: int) -> None:
        with suppress(OSError):  # Not every file system has these locks.
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi", kind, os.SEEK_SET, 0, 0, 0))

    with path.open("rb") as file:
        lock(fcntl.F_RDLCK)
        try:
            yield
        finally:
            lock(fcntl.F_UNLCK)  # Closing would leave it to any forked child.


def detach(engine: Engine, name: str = "store") -> None:
    engine.rows(f"USE memory; DETACH DATABASE IF EXISTS {name}")


@contextmanager
def editing(path: Path, resources: Resources) -> Iterator[Store]:
    """The store, open for writing in place. What the caller commits is kept."""
    if _misplaces_log(path):
        with rewriting(path, resources) as store:
            yield store
        return
    with _only_writer(path), closing(Engine(resources)) as engine:
        yield open_store(engine, path, writable=True)
        try:
            engine.rows("CHECKPOINT store")
        except duckdb.Error as error:
            log.warning(f"The change is safe, but in {path}.wal: keep that file too. {error}")


@contextmanager
def creating(path: Path, resources: Resources, *, replace: bool) -> Iterator[Store]:
    """An empty store, which appears at `path` if the block succeeds."""
    with _only_writer(path), closing(Engine(resources)) as engine:
        if path.exists() and not replace:
            raise StoreError(f"{path} exists. Use --replace to load over it, or songrec add.")
        if path.exists():
            _hold_old_store(engine, path)
        with _new_file(engine, path):
            yield Store.create(engine, lasting=True)
        shutil.rmtree(beside(path, "parts"), ignore_errors=True)


@contextmanager
def rewriting(path: Path, resources: Resources, *, scrub: bool = False) -> Iterator[Store]:
    """A copy of the store, which replaces it if the block succeeds. Readers keep the old one.

    With `scrub`, what the block deletes is gone from the file's bytes too.
    """
    with _only_writer(path), closing(Engine(resources)) as engine:
        state = _hold_old_store(engine, path)
        with _new_file(engine, path) as folder:
            if scrub:
                _attach_new(engine, folder / "draft.duckdb", "draft")
                # A killed batch on a cluster leaves its users' recommendations here.
                for batch in path.parent.glob(glob.escape(beside(path, "batch-").name) + "*"):
                    shutil.rmtree(batch)
            with engine.step("Copying the store"):
                _copy(engine, "old", "draft" if scrub else "store")
            yield Store(engine, state)
            if scrub:
                with engine.step("Writing the store afresh"):
                    _copy(engine, "draft", "store")
                    engine.rows("DETACH draft")


def _copy(engine: Engine, source: str, target: str) -> None:
    engine.rows(f"USE {target}")
    # DuckDB 1.5 fills the tables in an order that a user's foreign keys can refuse.
    needs_order = duckdb.__version__.startswith("1.")
    tables = engine.run("store/linked_tables", source=source) if needs_order else []
    engine.run("store/copy", source=source, target=target, tables=tables)


@contextmanager
def _only_writer(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Slow to import, and queries take no lock.

    if not path.parent.is_dir():
        raise StoreError(f"There is no folder {path.parent} for the store.")
    try:
        lock = FileLock(beside(path, "lock")).acquire(timeout=PATIENCE_SECONDS)
    except Timeout:
        raise StoreError(f"Another songrec is writing {path}. Try again when it is done.") from None
    with lock:
        # What a killed writer left may hold listens that are about to be forgotten.
        shutil.rmtree(beside(path, "new"), ignore_errors=True)
        yield


def _hold_old_store(engine: Engine, path: Path) -> State:
    """Keeps other programs from writing what is about to be replaced."""
    if _log_of(path).exists():
        # The log of an interrupted add belongs to this file, and would spoil the next one.
        open_store(engine, path, name="old", writable=True)
        engine.rows("CHECKPOINT old")
        detach(engine, "old")
    return open_store(engine, path, name="old").state


@contextmanager
def _new_file(engine: Engine, path: Path) -> Iterator[Path]:
    folder = beside(path, "new")
    folder.mkdir(mode=0o700)
    try:
        new = folder / "store.duckdb"
        built = engine.scratch() / new.name if _misplaces_log(path) else new
        _attach_new(engine, built, "store")
        yield built.parent
        with engine.step("Saving"):
            engine.rows("CHECKPOINT store")
        detach(engine)
        if built != new:
            shutil.move(built, new)
            flush(new)
        if path.exists():
            shutil.copymode(path, new)
        else:
            _log_of(path).unlink(missing_ok=True)
        if os.name == "nt":
            detach(engine, "old")
        new.replace(path)
        flush(path.parent)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _attach_new(engine: Engine, path: Path, name: str) -> None:
    engine.rows(
        f"ATTACH {literal(str(path))} AS {name} (STORAGE_VERSION '{STORAGE_VERSION}'); USE {name}"
    )


def _attach(engine: Engine, path: Path, name: str, mode: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            engine.rows(f"ATTACH {literal(str(path))} AS {name} (TYPE duckdb, {mode}); USE {name}")
            return
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            if not any(sign in reason for sign in ("Could not set lock", "file handle conflict")):
                raise StoreError(f"{path} cannot be opened as a store. {reason}") from error
            if time.monotonic() > deadline:
                holder = re.search(r"\(PID \d+\)", reason)
                raise StoreError(
                    f"{path} is in use by another program{f' {holder[0]}' if holder else ''}, such "
                    "as an open shell or Recommender. Close it and try again."
                ) from error
        time.sleep(0.05)


def _read_state(engine: Engine, path: Path) -> State:
    try:
        [(version, state)] = engine.rows("SELECT format_version, state FROM songrec_store")
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise StoreError(f"{path} is a DuckDB file, but not a songrec store.") from None
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has store format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade songrec-sql."
        )
    try:
        return State.from_json(state)
    except (KeyError, TypeError, ValueError):
        raise StoreError(
            f"The table songrec_store in {path} is damaged. Load a new store."
        ) from None


def _log_of(path: Path) -> Path:
    start, mark, rest = str(path).partition("?")
    return Path(f"{start}.wal{mark}{rest}")


def _misplaces_log(path: Path) -> bool:
    """DuckDB takes a `?` for the start of a URL's query, and cannot write in such a folder."""
    return "?" in str(path)


def flush(path: Path) -> None:
    """Makes a file's bytes, or a folder's renames, survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder_like(folder: Path, store: Path) -> Path:
    """Makes a folder for data from the store, which only those who may change the store can use."""
    writers = store.stat().st_mode & 0o222
    folder.mkdir(mode=0o700)
    folder.chmod(0o700 | writers * 7 // 2)
    return folder
