"""An open store, in a file or in memory, that threads take turns to use."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from songrec_sql.db.engine import Engine
from songrec_sql.errors import StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store import opening
from songrec_sql.store.store import Store

Opener = Callable[[Path, Resources], AbstractContextManager[Store]]


class StoreHandle:
    def __init__(self, path: Path | None, resources: Resources) -> None:
        """Without a path, the store is an empty one in memory."""
        self.path = path
        self.source_paths: list[Path] = []
        self._engine = Engine(resources)
        self._turn = threading.RLock()
        self._closed = False
        self._store: Store | None = None
        self._hold = ExitStack()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self._using_engine():
            if self._store is None and self.path:
                self._store = opening.open_for_queries(self._engine, self.path)
                self._hold.enter_context(opening.holding(self.path))
            elif self._store is None:
                self._store = Store.create(self._engine, lasting=False)
            yield self._store

    @contextmanager
    def writing(self, opener: Opener) -> Iterator[Store]:
        """The store for one change. `opener` is one of the ways to write in `store.files`."""
        if self.path is None:
            with self.reading() as store:
                yield store
            return
        with self._using_engine():
            # Our own hold on the file would block the write. The next read attaches it again.
            opening.detach(self._engine)
            self._hold.close()
            self._store = None
            with opener(self.path, self._engine.resources) as store:
                yield store

    @contextmanager
    def _using_engine(self) -> Iterator[None]:
        with self._turn:
            if self._closed:
                raise StoreError("This recommender is closed.")
            with self._engine.translating_errors():
                yield

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._engine.close()
            self._hold.close()
