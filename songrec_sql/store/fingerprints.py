"""Hashes of an input's name and bytes, by which the ledger knows it again without a scan."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Collection
from pathlib import Path

import xxhash

from songrec_sql.inputs.files import blocks, display_name, reading
from songrec_sql.inputs.table import Table, TextTable

Piece = tuple[int, str]
"""A number of bytes, and their hash."""


def salted(salt: str, *values: object) -> str:
    return hashlib.sha256(ascii((salt, *values)).encode()).hexdigest()[:16]


def name_of(table: Table, salt: str) -> str | None:
    """The same for log.csv and log.csv.gz. A pipe has none: anything may come through it."""
    path = Path(table.name)
    if table.name.partition("/")[0] == display_name("-") or path.is_fifo():
        return None
    if path.parent.as_posix() in ("/dev", "/dev/fd"):
        return None
    stem = re.sub(r"(?i)\.(gz|zst|bz2|xz)$", "", path.name)
    return salted(salt, os.path.realpath(path.parent), stem)


def piece_of(table: Table, path: Path, salt: str, size: int | None = None) -> Piece | None:
    """Of the file, or of its first `size` bytes if a line ends there. Text loses its CRs."""
    is_text = isinstance(table, TextTable)
    digest, length, edge = xxhash.xxh3_128(salt.encode()), 0, b""
    with reading(table.name), path.open("rb") as stream:
        for raw in blocks(stream):
            block = raw.replace(b"\r", b"") if is_text else raw
            taken = block if size is None else block[: size - length]
            digest.update(taken)
            length, edge = length + len(taken), taken[-1:] or edge
            if len(taken) < len(block):
                if not is_text or b"\n" not in edge + block[len(taken) : len(taken) + 1]:
                    return None
                break
    return length, digest.hexdigest()


def old_start(table: Table, digests: Collection[str]) -> int:
    """How many of a text file's first bytes are a file that format 1 or 2 took in."""
    as_saved, with_lf, length, found = xxhash.xxh3_128(), xxhash.xxh3_128(), 0, 0
    with reading(table.name), table.paths[0].open("rb") as stream:
        for line in stream:
            text = line.rstrip(b"\r\n")
            length += len(line)
            for digest, end in ((as_saved, line[len(text) :]), (with_lf, b"\n")):
                for part in (text, end):  # The old file's last line may have had no end.
                    digest.update(part)
                    if digest.hexdigest() in digests:
                        found = length
    return found
