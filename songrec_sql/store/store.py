"""A store that is attached to an engine: its state, and the SQL saved in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.templates import fingerprint, literal, render
from songrec_sql.store import macros, own
from songrec_sql.store.state import FORMAT_VERSION, Sizes, State

LONGEST_DEEP_HISTORY = 2_000


class Store:
    def __init__(self, engine: Engine, state: State) -> None:
        self.engine = engine
        self.state = state
        self.has_changed = False
        self.replaced: State | None = None

    @classmethod
    def create(cls, engine: Engine, *, lasting: bool, schema: str | None = None) -> Store:
        """Makes an empty store in the engine's current database."""
        state = State(lasting=lasting)
        store = cls(engine, replace(state, schema=schema or state.schema))
        store.run("store/tables")
        store.run("store/format_3")
        store.run("store/save_state")
        store.run("names/fold")
        return store

    def migrate(self) -> None:
        """Brings a copy that is about to be written up to this release's tables and macros."""
        if self.state.format < 3:
            self.run("store/format_3")
        if self.state.sql_fingerprint != fingerprint():
            self.state = replace(self.state, format=FORMAT_VERSION, sql_digests={})
            self.state = replace(self.state, sql_digests=macros.save(self))

    def context(self) -> dict[str, object]:
        """What every template of a store may use."""
        return {
            "store": self.state.schema,
            "state": self.state,
            "format_version": FORMAT_VERSION,
            "mark": own.MARK,
            "longest_deep_history": LONGEST_DEEP_HISTORY,
        }

    def render(self, template: str, /, **context: object) -> str:
        return render(template, **self.context(), **context)

    def run(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        return self.engine.run(template, **self.context(), **context)

    def has_order(self) -> bool:
        """Whether any play has an exact time or a session."""
        return bool(self.run("store/has_order"))

    def song_ids_among(self, names: Sequence[str]) -> set[str]:
        """Far quicker than matching names."""
        catalogue, listed = f"{self.state.schema}.catalogue", literal(list(names))
        query = f"SELECT song_id FROM {catalogue} WHERE song_id IN {listed}"
        return {song_id for (song_id,) in self.engine.rows(query)}

    def unknown(self, kind: str, names: Sequence[str]) -> list[str]:
        """The names that are none of the store's "users", "songs" or "artists".

        The kinds "new_songs" and "new_artists" look in the metadata.
        """
        if kind == "songs" and not (names := list(set(names) - self.song_ids_among(names))):
            return []
        query = f"FROM {self.state.schema}.unknown_names({literal(kind)}, {literal(list(names))})"
        return [name for (name,) in self.engine.rows(query)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        connection, state = self.engine.connection, self.state
        connection.begin()
        try:
            yield
            connection.commit()
        except BaseException:
            self.state = state
            connection.interrupt()
            with suppress(duckdb.Error):  # A failed commit has already rolled back.
                connection.rollback()
                self.engine.untune()
            raise

    def update_sizes(self) -> None:
        [sizes] = self.run("store/sizes")
        self.state = replace(self.state, sizes=Sizes(*sizes))

    def save(self, **changes: Any) -> None:
        """Ends a write: records the new state, and writes the views and macros for it."""
        self.update_sizes()
        self.state = replace(self.state, sql_fingerprint=fingerprint(), **changes)
        self.state = replace(self.state, sql_digests=macros.save(self))
        self.run("store/save_state")
        self.has_changed = True
