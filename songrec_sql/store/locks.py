"""Makes writers take turns: songrec's by a lock file, and DuckDB's own by the store's lock."""

from __future__ import annotations

import errno
import logging
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from songrec_sql.db.permissions import make_like
from songrec_sql.errors import StoreError
from songrec_sql.options.data import Resources
from songrec_sql.store.disk import beside

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

log = logging.getLogger("songrec_sql")

DEFAULT_TIMEOUT_SECONDS = 60
QUIET_SECONDS = 2
SHELL = "another program, such as a DuckDB shell that may write it"
# Closing one of these would take the lock from a DuckDB connection of this process.
_never_closed: list[int] = []


class Patience:
    """The time that one write may spend waiting."""

    def __init__(self, path: Path, resources: Resources) -> None:
        timeout = resources.get("timeout")
        self._seconds = timeout if isinstance(timeout, int | float) else DEFAULT_TIMEOUT_SECONDS
        self._path, self._start, self._has_told = path, time.monotonic(), False

    def wait(self, succeeds: Callable[[], bool], holder: str) -> None:
        while not succeeds():
            self.pause(holder)

    def pause(self, holder: str) -> None:
        waited = time.monotonic() - self._start
        if waited >= self._seconds:
            raise StoreError(
                f"{self._path} is in use by {holder}. Nothing was changed. Try again when it "
                f"is done, or wait more than {self._seconds:g} seconds with --timeout."
            )
        if waited > QUIET_SECONDS and not self._has_told:
            log.info(f"Waiting: {self._path} is in use by {holder}.")
            self._has_told = True
        time.sleep(0.02)


@contextmanager
def only_writer(path: Path, patience: Patience) -> Iterator[None]:
    """Holds the lock file, which exists only while someone writes."""
    lock = beside(path, "lock")

    def take() -> bool:
        with ExitStack() as attempt:
            try:
                descriptor = _open_lock(lock, path)
                attempt.callback(os.close, descriptor)
                if sys.platform == "win32":
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                else:
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # The writer before us may have removed the file that we opened.
                if not os.path.samestat(os.fstat(descriptor), lock.stat()):
                    return False
            except (BlockingIOError, PermissionError, FileNotFoundError):
                return False
            # Windows removes only a closed file; elsewhere it must go while it is still locked.
            if sys.platform == "win32":
                held.callback(_remove, lock)
            held.push(attempt.pop_all())
            if sys.platform != "win32":
                held.callback(_remove, lock)
            return True

    with ExitStack() as held:
        patience.wait(take, "another songrec, which is writing it")
        yield


def _open_lock(lock: Path, store: Path) -> int:
    try:
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        # An earlier release left its lock for good, writable only by its maker.
        return os.open(lock, os.O_RDWR if os.access(lock, os.W_OK) else os.O_RDONLY)
    with suppress(OSError):  # A first load has no store yet.
        make_like(lock, store.stat())
    return descriptor


def _remove(lock: Path) -> None:
    with suppress(OSError):
        lock.unlink()


@contextmanager
def unchanging(path: Path, patience: Patience) -> Iterator[Callable[[], None]]:
    """Keeps DuckDB from opening the file for writing. Gives a check that none has slipped in."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        patience.wait(lambda: _share(descriptor), SHELL)
    except BaseException:
        if _is_written_here(descriptor):
            _never_closed.append(descriptor)
        else:
            os.close(descriptor)
        raise

    def check() -> None:
        # Outside Linux the lock is the process's, and went when any thread closed the file.
        if not _share(descriptor) or _version(path) != version:
            raise StoreError(f"Another program changed {path} meanwhile, and is kept. Try again.")

    with ExitStack() as held:
        if sys.platform == "win32":
            os.close(descriptor)  # It would stop the rename. DuckDB's own handle keeps writers out.
        else:
            held.callback(os.close, descriptor)
        if sys.platform == "linux":
            held.callback(_unlock, descriptor)  # Closing would leave it to any forked child.
        version = _version(path)
        yield check


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _share(descriptor: int) -> bool:
    try:
        if sys.platform == "linux":
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _whole_file(fcntl.F_RDLCK))
        elif sys.platform != "win32":
            fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:  # Not every file system has these locks.
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True


def _unlock(descriptor: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _whole_file(fcntl.F_UNLCK))


def _is_written_here(descriptor: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            holder = fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, _whole_file(fcntl.F_RDLCK))
            return bool(struct.unpack("hhqqi", holder)[-1] == os.getpid())
    return False


def _whole_file(kind: int) -> bytes:
    return struct.pack("hhqqi", kind, os.SEEK_SET, 0, 0, 0)
