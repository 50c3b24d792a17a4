"""Gives a new file the owner, group and mode of the one it stands for."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from pathlib import Path


def make_like(new: Path, original: os.stat_result, mode: int | None = None) -> None:
    """Only root can keep another's ownership, and only a member the group."""
    mode = stat.S_IMODE(original.st_mode) if mode is None else mode
    if hasattr(os, "chown"):
        for owner, group in ((-1, original.st_gid), (original.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
        if new.stat().st_gid != original.st_gid:
            # The members of another group get no more than everyone had.
            mode = mode & ~0o070 | (mode & 0o007) << 3
    new.chmod(mode)
