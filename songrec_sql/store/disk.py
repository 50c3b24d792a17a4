"""The files and folders that go with a store, and how they get onto the disk."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from songrec_sql.db.permissions import make_like

FICLONE = 0x40049409


def beside(path: Path, purpose: str) -> Path:
    """A hidden name next to the store. Being on its disk, it can be renamed over it."""
    return path.with_name(f".{path.name}.{purpose}")


def log_of(path: Path) -> Path:
    """Where DuckDB keeps changes that are not yet in the file. It takes `?` for a URL's query."""
    start, mark, rest = str(path).partition("?")
    return Path(f"{start}.wal{mark}{rest}")


def clone(source: Path, target: Path) -> None:
    """Copies a file, sharing its blocks where the file system can."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), source.open("rb") as old, target.open("wb") as new:
            fcntl.ioctl(new, FICLONE, old.fileno())
            return
    elif sys.platform == "darwin":
        import ctypes

        with suppress(AttributeError):
            if ctypes.CDLL(None).clonefile(bytes(source), bytes(target), 0) == 0:
                return
    shutil.copyfile(source, target)


def flush(path: Path) -> None:
    """Makes a file's bytes, or a folder's renames, survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder_like(folder: Path, store: Path) -> Path:
    """Makes a folder for data from the store, which only those who may change the store can use."""
    folder.mkdir(mode=0o700)
    if store.exists():
        status = store.stat()
        users = status.st_mode & status.st_mode >> 1 & 0o222  # Those who both read and write.
        make_like(folder, status, 0o700 | users * 7 // 2)
    return folder
