"""Lets threads share data in memory, though DuckDB has one join planner for a whole instance."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from songrec_sql.db.engine import JOINS_AS_WRITTEN, Engine
from songrec_sql.db.expressions import literal


class Planning(Enum):
    FREE = auto()
    AS_WRITTEN = auto()
    ALONE = auto()  # With no other thread at work, so free to tune and to change the data.


class Planner:
    """Threads that plan alike work together. One that plans otherwise waits for them to end."""

    def __init__(self) -> None:
        self._queue = threading.Lock()  # Later threads wait behind a waiting one, or it starves.
        self._changed = threading.Condition()
        self._planning = Planning.FREE
        self._threads: set[int] = set()

    @contextmanager
    def planning(self, wanted: Planning, engine: Engine) -> Iterator[None]:
        outer = self._planning if threading.get_ident() in self._threads else None
        if outer in (wanted, Planning.ALONE):
            yield
            return
        try:
            self._join(wanted, engine)
            yield
        finally:
            self._leave()
            if outer:
                self._join(outer, engine)

    def _join(self, wanted: Planning, engine: Engine) -> None:
        self._leave()
        with self._queue, self._changed:
            while self._threads and (wanted is not self._planning or wanted is Planning.ALONE):
                self._changed.wait()
            if wanted is not self._planning:
                as_written = wanted is Planning.AS_WRITTEN
                disabled = JOINS_AS_WRITTEN["disabled_optimizers"] if as_written else ""
                engine.rows(f"SET disabled_optimizers = {literal(disabled)}")
                self._planning = wanted
            self._threads.add(threading.get_ident())

    def _leave(self) -> None:
        with self._changed:
            self._threads.discard(threading.get_ident())
            self._changed.notify_all()
