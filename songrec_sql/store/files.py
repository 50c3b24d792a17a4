"""Changes a store's file, all or not at all."""

from __future__ import annotations

import glob
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.templates import literal
from songrec_sql.errors import StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store.opening import PATIENCE_SECONDS, detach, open_store
from songrec_sql.store.state import State
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# The oldest DuckDB that songrec-sql supports must open what the newest writes.
STORAGE_VERSION = "v1.5.0"


def beside(path: Path, purpose: str) -> Path:
    """A hidden name next to the store. Being on its disk, it can be renamed over it."""
    return path.with_name(f".{path.name}.{purpose}")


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
