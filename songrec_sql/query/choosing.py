"""Chooses whether SQL or the arrays answer a question, and when the arrays are loaded.

The rule: they are loaded when that costs less than SQL does. A question that SQL would take longer
over waits for them. Otherwise they load in the background, once SQL has spent a part of their cost
on questions that they could have answered. Until then, and if they do not fit, SQL answers.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from songrec_sql.db.planning import Planning
from songrec_sql.errors import SongrecError
from songrec_sql.query.question import Asked
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import Store

if TYPE_CHECKING:
    import pandas as pd

SCORING = "songrec_sql.query.scoring"
QUESTIONS = ("recommend", "recommend_from", "similar_songs", "next_songs")
# Measured on two cores. Only the ratios matter.
SECONDS_TO_IMPORT, LISTENS_LOADED_PER_SECOND, PAIRS_PER_SECOND_IN_SQL = 0.8, 20e6, 25e6
TIMES_FASTER_BY_SHORTCUT, SHARE_SPENT_FIRST = 6, 0.25
MOST_SECONDS_TO_WAIT = 30

# A child of a fork would inherit the locks that a loading thread holds, and not the thread.
_loading = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


class Chooser:
    def __init__(self, handle: StoreHandle) -> None:
        self._handle, self._seconds_in_sql = handle, 0.0
        self._loader: threading.Thread | None = None

    def frame(self, store: Store, asked: Asked) -> pd.DataFrame | None:
        """The whole answer, if the arrays have it ready."""
        if asked.name not in QUESTIONS or "why" in asked.options or "arrays" not in store.kept:
            return None
        found: pd.DataFrame | None = _from_arrays(store, asked, "NONE", as_frame=True)
        return found

    def contenders(self, store: Store, asked: Asked) -> list[int] | None:
        """The listed songs, if it pays to have the arrays find them, and SQL count only those."""
        if asked.name not in QUESTIONS or store.state.sizes.is_small:
            return None
        context = asked.context(store)
        if asked.name == "next_songs" or context["is_stored"]:
            return None
        if "arrays" in store.kept and (songs := _from_arrays(store, asked, "NONE")):
            return list(songs)
        speed = PAIRS_PER_SECOND_IN_SQL * (
            TIMES_FASTER_BY_SHORTCUT if context["is_narrowed"] else 1
        )
        is_heavy = store.run("arrays/pairs", **context)[0][0] / speed > _seconds_to_load(store)
        songs = _from_arrays(store, asked, "LOAD") if is_heavy else None
        if is_heavy and songs is None and store.engine.budget.held:
            store.drop_kept()  # Other questions' arrays are in the way.
            songs = _from_arrays(store, asked, "LOAD")
        return songs and list(songs)

    @contextmanager
    def in_sql(self, store: Store, asked: Asked) -> Iterator[None]:
        """Around SQL's work on a question, for a caller who may ask more."""
        start = time.perf_counter()
        yield
        if asked.name not in QUESTIONS or ("why" in asked.options and store.state.sizes.is_small):
            return
        self._seconds_in_sql += time.perf_counter() - start
        is_due = self._seconds_in_sql > SHARE_SPENT_FIRST * _seconds_to_load(store)
        if is_due and not (self._loader and self._loader.is_alive()):
            kind = "tried", asked.name, repr(asked.settings), "user" in asked.options
            store.recent.get(kind, lambda: self._start(asked, store.state))

    def _start(self, asked: Asked, state: object) -> None:
        self._loader = threading.Thread(target=self._load, args=(asked, state), name="songrec")
        self._loader.start()

    def _load(self, asked: Asked, state: object) -> None:
        """Answers the question again, and so loads all that it needs."""
        with _loading, suppress(SongrecError), self._handle.reading(Planning.AS_WRITTEN) as store:
            if store.state is state:
                store.engine.is_abandoned = lambda: (
                    not (self._handle.is_current(store) and threading.main_thread().is_alive())
                )
                _from_arrays(store, asked, "LOAD", as_frame=True)

    def gives_way(self, store: Store) -> bool:
        """Frees the arrays' memory for SQL that ran out of it. Says if they may have had any."""
        self.wait(MOST_SECONDS_TO_WAIT)
        self._seconds_in_sql, had_arrays = 0.0, "arrays" in store.kept
        store.drop_kept()
        return had_arrays or self._loader is not None

    def wait(self, seconds: float | None = None) -> None:
        if loader := self._loader:
            loader.join(seconds)


def _seconds_to_load(store: Store) -> float:
    importing = 0 if SCORING in sys.modules else SECONDS_TO_IMPORT
    return importing + store.state.sizes.listens / LISTENS_LOADED_PER_SECOND


def _from_arrays(store: Store, asked: Asked, patience: str, *, as_frame: bool = False) -> Any:
    scoring = import_module(SCORING)  # Numba is slow to import.
    return scoring.attempt(store, asked, patience, as_frame=as_frame)
