"""The one way to change a store: build a new file beside it, and rename that over it."""

from __future__ import annotations

import glob
import logging
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from importlib.resources import files
from pathlib import Path

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import literal
from songrec_sql.db.permissions import make_like
from songrec_sql.errors import StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store import copying, locks
from songrec_sql.store.disk import beside, clone, flush, log_of, make_folder_like
from songrec_sql.store.opening import open_store
from songrec_sql.store.saving import migrate, save
from songrec_sql.store.state import FORMAT_VERSION, State
from songrec_sql.store.store import Store

__all__ = ["beside", "creating", "flush", "make_folder_like", "rewriting"]

log = logging.getLogger("songrec_sql")

# The oldest DuckDB that songrec-sql supports must open what the newest writes.
STORAGE_VERSION = "v1.5.0"
# A look-up reads whole groups of rows. With DuckDB's own size, 122,880, it takes twice as long.
ROW_GROUP_SIZE = 16384
# The store that this thread last changed, so that a late Ctrl-C can say so.
published: ContextVar[Path | None] = ContextVar("published", default=None)


@contextmanager
def creating(path: Path, resources: Resources, *, replace: bool) -> Iterator[Store]:
    """An empty store, which appears at `path` if the block succeeds.

    It has the user's own objects from the store that it replaces, which is attached as `old`.
    """
    with _writing(path, resources) as write:
        engine, replaced, kept = write.engine, None, False
        if path.exists():
            if not replace:
                raise StoreError(f"{path} exists. Use --replace to load over it, or songrec add.")
            if (replaced := write.hold(if_damaged_too=True)) is None:
                log.warning(f"{path} is damaged. Its saved model and forgotten users are lost.")
            kept = _keep_own_objects(write, is_damaged=replaced is None)
        if not kept:
            _attach(engine, write.file, "store")
        store = Store.create(engine, lasting=True, schema=replaced.schema if replaced else None)
        store.replaced = replaced
        yield store
        write.publish()
        shutil.rmtree(beside(path, "parts"), ignore_errors=True)


@contextmanager
def rewriting(path: Path, resources: Resources, *, scrub: bool = False) -> Iterator[Store]:
    """A copy of the store, which replaces it if the block succeeds and changes it.

    With `scrub`, what the block deletes is gone from the file's bytes too.
    """
    if not path.is_file():
        raise StoreError(f"There is no store at {path}. Make one with: songrec load FILE --db DB")
    with _writing(path, resources) as write:
        engine, state = write.engine, write.hold()
        assert state is not None
        store = Store(engine, state)
        write.attach_copy("draft" if scrub else "store")
        migrate(store)
        yield store
        if not store.has_changed:
            return
        if scrub:
            # A killed batch on a cluster leaves its users' recommendations here.
            for batch in path.parent.glob(glob.escape(beside(path, "batch-").name) + "*"):
                shutil.rmtree(batch)
            with engine.step("Writing the store afresh"):
                _attach(engine, write.file, "store")
                copying.copy(engine, "draft", "store")
        write.publish()


@contextmanager
def lending(store: Store) -> Iterator[Path]:
    """The file of a store that is being rewritten, for another program to change."""
    engine = store.engine
    [(name,)] = engine.rows("SELECT path FROM duckdb_databases() WHERE database_name = 'store'")
    file = Path(name)
    _detach(engine, "store")
    os.utime(file, ns=(0, 0))  # Any write will show, however coarse the clock.
    yield file
    has_changed = file.stat().st_mtime_ns != 0 or log_of(file).exists()
    _attach(engine, file, "store")
    if has_changed:
        save(store, sql_digests={})


def shell_program() -> str:
    program = files("duckdb_cli") / ("duckdb.exe" if os.name == "nt" else "duckdb")
    if not program.is_file():
        raise StoreError("The package duckdb-cli has no shell for this platform.")
    return str(program)


def check_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise StoreError(f"There is no folder {path.parent} for the store.")
    for needed in (path.parent, path):
        if needed.exists() and not os.access(needed, os.W_OK):
            raise StoreError(f"Cannot change the store {path}: {needed} is not writable.")


@contextmanager
def _writing(path: Path, resources: Resources) -> Iterator[_Write]:
    check_writable(path)
    patience, folder = locks.Patience(path, resources), beside(path, "new")
    with locks.only_writer(path, patience), ExitStack() as stack:
        # What a killed writer left may hold listens that are about to be forgotten.
        _clear(folder)
        stack.callback(_clear, folder)
        make_folder_like(folder, path)
        engine = stack.enter_context(closing(Engine(resources)))
        (folder / "scratch").write_bytes(bytes(engine.scratch()))
        yield _Write(path, engine, patience, stack.enter_context(ExitStack()))


def _clear(folder: Path) -> None:
    """Removes a write's folder, and the temporary folder that it names."""
    with suppress(OSError):
        note = folder / "scratch"
        scratch = Path(os.fsdecode(note.read_bytes()))
        if scratch.name.startswith("songrec-") and scratch.lstat().st_uid == note.lstat().st_uid:
            shutil.rmtree(scratch)
    shutil.rmtree(folder, ignore_errors=True)


class _Write:
    """One writer's turn. It builds `file`, attached as `store`."""

    def __init__(
        self, path: Path, engine: Engine, patience: locks.Patience, holds: ExitStack
    ) -> None:
        self.path, self.engine, self._patience, self._holds = path, engine, patience, holds
        self._new = beside(path, "new") / "store.duckdb"
        # DuckDB cannot write in a folder with a `?` in its name.
        self.file = engine.scratch() / self._new.name if "?" in str(path) else self._new
        self._check: Callable[[], None] = lambda: None

    def hold(self, *, if_damaged_too: bool = False) -> State | None:
        """Attaches the store as `old`, and keeps other programs from writing it."""
        while True:
            self._check = self._holds.enter_context(locks.unchanging(self.path, self._patience))
            try:
                state = open_store(self.engine, self.path, name="old").state
            except StoreError:
                if if_damaged_too and _is_damaged_store(self.engine, self.path):
                    return None
                raise
            if not log_of(self.path).exists():
                return state
            self._take_in_log()

    def _take_in_log(self) -> None:
        """A log and its file cannot be replaced in one step, so DuckDB merges them first."""
        # The log fits a twin of the file too, and no reader has the twin open.
        clone(self.path, self._new)
        self._rename()
        self._holds.close()
        _detach(self.engine, "old")
        # In another process, since DuckDB lets none write a path that it also reads.
        command = [shell_program(), "-no-init", str(self.path.absolute()), "-c", "CHECKPOINT"]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if log_of(self.path).exists():
            reason = result.stderr.decode(errors="replace").strip()
            if not any(sign in reason for sign in ("not set lock", "another process")):
                raise StoreError(f"Cannot take in {log_of(self.path)}. Keep that file. {reason}")
            self._patience.pause("a program that opened it before its log was taken in")

    def attach_copy(self, name: str) -> None:
        file = self.file.with_stem(name)
        with self.engine.step("Copying the store"):
            clone(self.path, file)
            if log_of(self.path).exists():  # Of a damaged store, which is not worth merging.
                clone(log_of(self.path), log_of(file))
        _attach(self.engine, file, name, "TYPE duckdb")

    def publish(self) -> None:
        with self.engine.step("Saving"):
            self.engine.rows("CHECKPOINT store")
        _detach(self.engine, "store")
        if self.file != self._new:
            shutil.move(self.file, self._new)
        try:
            self._rename(drop_log=True)
        finally:
            if not self._new.exists():
                published.set(self.path)

    def _rename(self, *, drop_log: bool = False) -> None:
        flush(self._new)
        self._check()
        if self.path.exists():
            make_like(self._new, self.path.stat())
        if drop_log:  # By now, only that of a deleted or damaged store can be left.
            log_of(self.path).unlink(missing_ok=True)
        if os.name == "nt":
            _detach(self.engine, "old")
        self._patience.wait(self._try_rename, "a reader, which Windows needs closed")
        flush(self.path.parent)

    def _try_rename(self) -> bool:
        try:
            self._new.replace(self.path)
        except PermissionError:
            if os.name != "nt":
                raise
            return False
        return True


def _keep_own_objects(write: _Write, *, is_damaged: bool) -> bool:
    """Attaches the new file with the user's own objects in it, if they can be read."""
    engine = write.engine
    try:
        write.attach_copy("draft")
        _attach(engine, write.file, "store")
        copying.copy(engine, "draft", "store", only_own=True)
    except duckdb.Error as error:
        is_corrupt = isinstance(error, duckdb.IOException) and "orrupt" in str(error)
        if not (is_damaged or is_corrupt):
            raise
        log.warning(f"Any tables of your own in {write.path} are too damaged to keep.")
        _detach(engine, "store")
        write.file.unlink(missing_ok=True)
        log_of(write.file).unlink(missing_ok=True)
        return False
    finally:
        with suppress(duckdb.Error):
            _detach(engine, "draft")
    engine.rows("USE store.main")
    return True


def _is_damaged_store(engine: Engine, path: Path) -> bool:
    """Whether a file that did not open as a store is one, of a format that we may replace."""
    try:
        _attach(engine, path, "damaged", "TYPE duckdb, READ_ONLY")
        versions = engine.rows("SELECT format_version FROM songrec_store")
        return all(version <= FORMAT_VERSION for (version,) in versions)
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.OutOfMemoryException):
        return False
    except duckdb.Error as error:
        # A newer DuckDB's file is not damaged. Any other is known by the remains of its catalog.
        return "version" not in str(error).replace(str(path), "") and _has_signature(path)
    finally:
        _detach(engine, "damaged")


def _has_signature(path: Path) -> bool:
    signature = b"Used by songrec-sql to open this store"
    with path.open("rb") as file:
        if (seen := file.read(12))[8:] != b"DUCK":
            return False
        while signature not in seen and (more := file.read(2**20)):
            seen = seen[-len(signature) :] + more
    return signature in seen


def _attach(
    engine: Engine, path: Path, name: str, options: str = f"STORAGE_VERSION '{STORAGE_VERSION}'"
) -> None:
    options += f", ROW_GROUP_SIZE {ROW_GROUP_SIZE}"
    # A bare name could be taken for a schema of the user's.
    engine.rows(f"ATTACH {literal(str(path))} AS {name} ({options}); USE {name}.main")


def _detach(engine: Engine, name: str) -> None:
    engine.rows(f"USE memory.main; DETACH DATABASE IF EXISTS {name}")
