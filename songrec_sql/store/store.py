"""A store that is attached to an engine: its state, and the templates that read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import as_list
from songrec_sql.db.recent import Recent
from songrec_sql.db.templates import render
from songrec_sql.store.state import FORMAT_VERSION, Sizes, State

MOST_LISTENS_OF_A_SMALL_STORE = 2_000_000
MOST_RECENT = 64


class Store:
    def __init__(self, engine: Engine, state: State, kept: dict[str, Any] | None = None) -> None:
        """`kept` has what was worked out from the data, for all who read this version of it."""
        self.kept = {} if kept is None else kept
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

    def context(self) -> dict[str, object]:
        """What every template of a store may use."""
        return {"store": self.state.schema, "state": self.state, "format_version": FORMAT_VERSION}

    def render(self, template: str, /, **context: object) -> str:
        return render(template, **self.context(), **context)

    def run(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        return self.engine.run(template, **self.context(), **context)

    @property
    def recent(self) -> Recent:
        found: Recent = self.kept.get("recent") or self.kept.setdefault(
            "recent", Recent(MOST_RECENT)
        )
        return found

    def recall(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        """As `run`, for a look-up that questions repeat."""
        return self.recent.get((template, repr(context)), lambda: self.run(template, **context))

    def drop_kept(self) -> None:
        self.kept.clear()
        self.engine.settle()

    def songs_named(
        self, names: Sequence[str], *, all_ids: bool = False, required: bool = False
    ) -> list[tuple[Any, ...]]:
        """Each name with a song id that it means, and whether that is heard."""
        rows = self.recall("names/ids", wanted=names)  # Far quicker than to match names.
        if others := sorted(set(names).difference(row[0] for row in rows)):
            return rows + self.recall(
                "names/songs_named", wanted=others, all_ids=all_ids, required=required
            )
        return rows

    def unknown_users(self, users: Sequence[str]) -> list[str]:
        known = f"SELECT user_id FROM {self.state.schema}.users"
        rows = self.engine.rows(
            f"FROM (SELECT unnest({as_list(users)}) AS user_id) ANTI JOIN ({known}) USING (user_id)"
        )
        return sorted({user for (user,) in rows})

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
        self.drop_kept()
        [sizes] = self.run("store/sizes", most_listens=MOST_LISTENS_OF_A_SMALL_STORE)
        self.state = replace(self.state, sizes=Sizes(*sizes))
