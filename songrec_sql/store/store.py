"""A store that is attached to an engine: its state, and the SQL saved in it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from songrec_sql import settings
from songrec_sql.engine import Engine
from songrec_sql.store.state import FORMAT_VERSION, Sizes, State
from songrec_sql.templates import fingerprint, render

VIEWS = ("model/views", "model/pair_views")
PRIVATE_MACROS = ("fold", "names", "find_songs", "setting_defaults", "similarity")
PUBLIC_MACROS = ("recommend", "recommend_from", "recommend_all")


class Store:
    def __init__(self, engine: Engine, state: State) -> None:
        self.engine = engine
        self.state = state

    @classmethod
    def create(cls, engine: Engine, *, lasting: bool) -> Store:
        """Makes an empty store in the engine's current database."""
        store = cls(engine, State())
        store.run("store/tables", lasting=lasting)
        store.run("model/fold")
        return store

    def context(self) -> dict[str, object]:
        """What every template of a store may use."""
        return {
            "store": self.state.schema,
            "state": self.state,
            "measures": settings.MEASURES,
            "setting_ranges": settings.SETTING_RANGES,
            "weightings": settings.WEIGHTINGS,
            "max_results": settings.MAX_RESULTS,
        }

    def render(self, template: str, /, **context: object) -> str:
        return render(template, **self.context(), **context)

    def run(self, template: str, /, **context: object) -> list[tuple[Any, ...]]:
        return self.engine.run(template, **self.context(), **context)

    def save(self, **changes: Any) -> None:
        """Ends a write: records the new state, and writes the views and macros for it."""
        [sizes] = self.run("store/sizes")
        self.state = replace(
            self.state, sizes=Sizes(*sizes), sql_fingerprint=fingerprint(), **changes
        )
        self.run("store/save_state", format_version=FORMAT_VERSION)
        for template in VIEWS:
            self.run(template)
        self.define_macros()

    def define_macros(self) -> None:
        for name in PRIVATE_MACROS:
            self.run(f"model/{name}")
        for name in PUBLIC_MACROS:
            self.run(f"api/{name}")
