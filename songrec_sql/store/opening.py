"""Attaches a store's file, after checking that it is one."""

from __future__ import annotations

import re
import time
from pathlib import Path

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import literal
from songrec_sql.errors import StoreError
from songrec_sql.store.saving import migrate_in_memory
from songrec_sql.store.state import FORMAT_VERSION, State
from songrec_sql.store.store import Store

# Long enough to sit out a quick query or add, short enough to count as failing promptly.
PATIENCE_SECONDS = 1.5
SIGNS_OF_USE = ("Could not set lock", "file handle conflict", "used by another process")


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
    migrate_in_memory(store)
    return store


def detach(engine: Engine, name: str = "store") -> None:
    engine.rows(f"USE memory; DETACH DATABASE IF EXISTS {name}")


def _attach(engine: Engine, path: Path, name: str, mode: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            engine.rows(f"ATTACH {literal(str(path))} AS {name} (TYPE duckdb, {mode}); USE {name}")
            return
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            if not any(sign in str(error) for sign in SIGNS_OF_USE):
                raise StoreError(f"{path} cannot be opened as a store. {reason}") from error
            if time.monotonic() > deadline:
                holder = re.search(r"\(PID \d+\)", reason)
                raise StoreError(
                    f"{path} is in use by another program{f' {holder[0]}' if holder else ''}, such "
                    "as a DuckDB shell. Close it and try again."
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
