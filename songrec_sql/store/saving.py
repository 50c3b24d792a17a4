"""Ends a write to a store, and brings a store of an earlier format up to this one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from songrec_sql.store import macros, own
from songrec_sql.store.state import FORMAT_VERSION
from songrec_sql.store.store import Store


def save(store: Store, **changes: Any) -> None:
    """Records the new state, and writes the views and macros for it."""
    store.update_sizes()
    store.state = replace(store.state, **changes)
    store.state = replace(store.state, sql_digests=macros.save(store))
    store.run("store/save_state")
    store.has_changed = True


def migrate(store: Store) -> None:
    """For a copy that is about to be written."""
    if store.state.format < FORMAT_VERSION:
        _add_tables(store, is_beside=False)
        store.state = replace(store.state, format=FORMAT_VERSION, sql_digests={})
        store.state = replace(store.state, sql_digests=macros.save(store))


def migrate_in_memory(store: Store) -> None:
    """For a store that is only read. What it lacks is made in memory, in front of what it has."""
    if store.state.format < FORMAT_VERSION:
        store.run("store/in_front")
        _add_tables(store, is_beside=True)
        for name in macros.FORMAT_3_VIEWS if store.state.format < 3 else ():
            if not store.run("store/named", name=name):
                store.run(f"views/{name}", mark=own.MARK)
        for statement in macros.definitions(store).values():
            store.engine.rows(statement)


def _add_tables(store: Store, *, is_beside: bool) -> None:
    if store.state.format < 3:
        store.run("store/format_3")
    store.run("store/format_4", is_beside=is_beside)
    store.update_sizes()
