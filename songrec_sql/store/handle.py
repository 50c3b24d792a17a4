"""An open store, in a file or in memory, that threads share and that follows every write.

No write changes what is being read. It makes a new version, in a DuckDB instance of its own, and
the old version closes when its last question ends.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from songrec_sql.db.belongings import Belongings
from songrec_sql.db.engine import Engine, translate_errors
from songrec_sql.db.expressions import literal
from songrec_sql.db.planning import Planner, Planning
from songrec_sql.errors import SongrecError, StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store import opening
from songrec_sql.store.files import STORAGE_VERSION
from songrec_sql.store.store import Store

Opener = Callable[[Path, Resources], AbstractContextManager[Store]]
Stamp = tuple[int, int, int] | None

# How long an idle reader may keep a replaced file, and so a forgotten user's bytes, on the disk.
IDLE_SECONDS = 1.0


class Version:
    def __init__(self, store: Store, stamp: Stamp = None) -> None:
        self.engine, self.state, self.stamp = store.engine, store.state, stamp
        self.planner = Planner()
        self.cursors: dict[threading.Thread, Engine] = {}
        self.kept: dict[str, Any] = {}
        self.questions = 0


class StoreHandle:
    def __init__(self, path: Path | None, resources: Resources) -> None:
        """Without a path, the store is an empty one in memory."""
        self.path = path
        self.source_paths: list[Path] = []
        self._resources = resources
        self._closed = False
        self._start()

    def _start(self) -> None:
        self._lock, self._writer = threading.RLock(), threading.Lock()
        self._current: Version | None = None
        self._asking: dict[threading.Thread, tuple[Version, Store]] = {}
        self._last: dict[threading.Thread, Version] = {}
        self._belongings: weakref.WeakKeyDictionary[threading.Thread, Belongings]
        self._belongings = weakref.WeakKeyDictionary()
        self._watching: threading.Event | None = None
        self._process = os.getpid()  # Last, since other threads take it to mean ready.

    @contextmanager
    def reading(self, planning: Planning = Planning.FREE) -> Iterator[Store]:
        """The latest version, on this thread's cursor. Calls inside it see the same version."""
        self._check_usable()
        thread = threading.current_thread()
        is_outermost = thread not in self._asking
        if is_outermost:
            with self._lock:
                self._begin(thread)
        version, store = self._asking[thread]
        try:
            with store.engine.translating_errors():
                if self.path:
                    yield store
                    return
                with version.planner.planning(planning, store.engine):
                    store.state = version.state
                    yield store
                    if planning is Planning.ALONE:
                        version.state = store.state
        finally:
            if is_outermost and self._process == os.getpid():
                with self._lock:
                    del self._asking[thread]
                    version.questions -= 1
                    self._close_if_done(version)

    @contextmanager
    def writing(self, opener: Opener) -> Iterator[Store]:
        """The store for one change. `opener` is one of the ways to write in `store.files`."""
        self._check_usable()
        with translate_errors():
            if self.path is None:
                with self._writer, self._copy_in_memory() as store:
                    yield store
                return
            if os.name == "nt":  # Windows renames nothing over an open file.
                self._replace(None)
            with opener(self.path, self._resources) as store:
                yield store
            self._drop_if_replaced()

    def is_current(self, store: Store) -> bool:
        """Whether the store is being read in its latest version."""
        version = self._current
        return version is not None and version.kept is store.kept

    def close(self) -> None:
        """Questions under way finish first."""
        self._closed = True
        if self._process == os.getpid():
            with self._lock:
                self._replace(None)
                self._belongings.clear()
                if self._watching:
                    self._watching.set()

    def _check_usable(self) -> None:
        if self._closed:
            raise StoreError("This recommender is closed.")
        if self._process != os.getpid():
            if self.path is None:
                raise StoreError(
                    "Data in memory cannot be used after a fork. Load it in this process, or "
                    "into a store (db=), which forked processes can share."
                )
            with _RESTARTING:
                if self._process != os.getpid():
                    self._start()

    def _begin(self, thread: threading.Thread) -> None:
        self._check_usable()
        self._drop_if_replaced()
        version = self._current
        if version is None or thread not in version.cursors:
            with translate_errors():
                version = self._current = version or self._open()
                self._enter(version, thread)
        self._asking[thread] = version, Store(version.cursors[thread], version.state, version.kept)
        version.questions += 1

    def _enter(self, version: Version, thread: threading.Thread) -> None:
        # Some servers start a thread for each request.
        for ended in [other for other in version.cursors if not other.is_alive()]:
            self._leave(ended)
        self._leave(thread)
        cursor = version.cursors[thread] = version.engine.cursor()
        self._last[thread] = version
        if belongings := self._belongings.pop(thread, None):
            belongings.unpack(cursor)

    def _open(self) -> Version:
        while True:
            stamp = _stamp(self.path)
            with ExitStack() as on_failure:
                engine = on_failure.enter_context(closing(Engine(self._resources)))
                if self.path is None:
                    store = Store.create(engine, lasting=False)
                else:
                    try:
                        store = opening.open_for_queries(engine, self.path)
                    except SongrecError:
                        if stamp == _stamp(self.path):
                            raise
                        continue
                    self._watch()
                on_failure.pop_all()
                # If a write landed meanwhile, the stamp is old and the next question reopens.
                return Version(store, stamp)

    @contextmanager
    def _copy_in_memory(self) -> Iterator[Store]:
        with ExitStack() as on_failure:
            engine = on_failure.enter_context(closing(Engine(self._resources)))
            with engine.translating_errors():
                store = self._copy_to(engine) if self._current else None
                store = store or Store.create(engine, lasting=False)
                yield store
            with self._lock:
                self._check_usable()
                on_failure.pop_all()
                self._replace(Version(store))

    def _copy_to(self, engine: Engine) -> Store:
        # Two instances share nothing but files.
        file = engine.scratch() / "copy.duckdb"
        attach = f"ATTACH {literal(str(file))} AS songrec_copy"
        with self.reading(Planning.AS_WRITTEN) as old:
            old.engine.rows(f"{attach} (STORAGE_VERSION '{STORAGE_VERSION}')")
            try:
                old.engine.rows("COPY FROM DATABASE memory TO songrec_copy")
            finally:
                old.engine.rows("DETACH songrec_copy")
        engine.rows(f"{attach}; COPY FROM DATABASE songrec_copy TO memory; DETACH songrec_copy")
        file.unlink()
        return Store(engine, old.state)

    def _drop_if_replaced(self) -> None:
        with self._lock:
            if self._current and self._current.stamp != _stamp(self.path):
                self._replace(None)

    def _replace(self, version: Version | None) -> None:
        with self._lock:
            old, self._current = self._current, version
            if old:
                self._close_if_done(old)

    def _close_if_done(self, version: Version) -> None:
        if version is not self._current and not version.questions:
            version.kept.clear()
            with closing(version.engine):
                for thread in list(version.cursors):
                    self._leave(thread)

    def _leave(self, thread: threading.Thread) -> None:
        """Closes the thread's cursor, and keeps what its own SQL made for its next one."""
        if version := self._last.pop(thread, None):
            with closing(version.cursors.pop(thread)) as cursor:
                if thread.is_alive() and not self._closed:
                    self._belongings[thread] = Belongings(cursor)

    def _watch(self) -> None:
        if self._watching is None:
            self._watching = threading.Event()
            drop = weakref.WeakMethod(self._drop_if_replaced)
            threading.Thread(target=_repeat, args=(drop, self._watching), daemon=True).start()


_RESTARTING = threading.Lock()


def _repeat(method: weakref.WeakMethod[Callable[[], None]], stop: threading.Event) -> None:
    while not stop.wait(IDLE_SECONDS) and (call := method()):
        call()
        del call  # A recommender that nobody holds can then be collected.


def _stamp(path: Path | None) -> Stamp:
    """Tells one file at this path from the next. Inode numbers alone are reused."""
    with suppress(OSError):
        if path:
            status = path.stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
    return None
