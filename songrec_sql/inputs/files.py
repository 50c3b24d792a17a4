"""Turns a path, a pipe or an archive into a plain file that can be read more than once."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TextIO

from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs.options import Location, Scratch

BLOCK_BYTES = 1 << 20

_PACKINGS = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
}


@dataclass(frozen=True)
class File:
    """A regular file, under the name by which the user knows it."""

    name: str
    path: Path

    def start(self, size: int = 16) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIO]:
        with self.path.open("rb") as stream, decoded(self.name, stream, encoding) as text:
            yield text


def display_name(location: Location) -> str:
    return "standard input" if location == "-" else os.fsencode(location).decode(errors="replace")


def new_path(scratch: Scratch) -> Path:
    return scratch() / f"input-{os.urandom(8).hex()}"


def blocks(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Reports a failure of the operating system as a failure to read `name`."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name}: no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}.") from None


def read_bytes(location: Location) -> bytes:
    """The whole of a small file, pipe or standard input."""
    with reading(display_name(location)):
        return sys.stdin.buffer.read() if location == "-" else Path(location).read_bytes()


def local_file(location: Location, scratch: Scratch) -> File:
    """The file itself if it is plain; otherwise its content, unpacked into the scratch folder."""
    name = display_name(location)
    with reading(name):
        if location == "-":
            path = _spool(blocks(sys.stdin.buffer), scratch)
        elif not (path := Path(os.path.realpath(location))).is_file():
            with Path(location).open("rb") as pipe:
                path = _spool(blocks(pipe), scratch)
        file = File(name, path)
        for packing, magic in _PACKINGS.items():
            if re.match(magic, file.start()):
                return File(name, _spool(_unpack(file, packing), scratch))
        return File(name, nameable(path, scratch))


def nameable(path: Path, scratch: Scratch) -> Path:
    """The path, or a link to it if DuckDB cannot spell it: it splits at `\\` and needs UTF-8."""
    if os.name == "nt" or not re.search(r"[\\\ud800-\udfff]", str(path)):
        return path
    link = new_path(scratch)
    link.symlink_to(path.absolute())
    return link


def is_utf8(encoding: str) -> bool:
    try:
        "".encode(encoding)  # Unlike codecs.lookup, this refuses codecs such as base64.
    except (LookupError, ValueError):
        raise OptionError(
            f"--encoding {encoding!r} is not a text encoding. Try utf-8, utf-16, cp1252 or gbk."
        ) from None
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


@contextmanager
def decoded(name: str, stream: IO[bytes], encoding: str) -> Iterator[TextIO]:
    """The stream as text with no byte-order mark, and with every line ending as `\\n`."""
    codec = "utf-8" if is_utf8(encoding) else encoding
    text = io.TextIOWrapper(stream, codec)
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text
    except UnicodeError:
        raise InputError(
            f"{name}, line {_undecodable_line(stream, codec)}: not {encoding} text. Name the "
            "file's encoding with --encoding, such as cp1252, utf-16 or gbk."
        ) from None


def refuse_binary(name: str, text: str, encoding: str) -> str:
    if "\0" in text:
        raise InputError(
            f"{name}: holds NUL bytes, so it is not {encoding} text. If it is text, name its "
            "encoding with --encoding, such as utf-16."
        )
    return text


def _undecodable_line(stream: IO[bytes], encoding: str) -> int:
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for block in blocks(stream):
            line += decoder.decode(block).count("\n")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
    return line


def _spool(content: Iterable[bytes], scratch: Scratch) -> Path:
    path = new_path(scratch)
    with path.open("wb") as copy:
        copy.writelines(content)
    return path


def _unpack(file: File, packing: str) -> Iterator[bytes]:
    import bz2
    import gzip
    import lzma
    import zipfile

    import zstandard

    damage = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
    try:
        with file.path.open("rb") as packed:
            if packing == "zstd":
                yield from _zstd_frames(packed)
            elif packing == "zip":
                archive = zipfile.ZipFile(packed)
                yield from blocks(archive.open(_only_member(file.name, archive.namelist())))
            else:
                yield from blocks({"gzip": gzip, "bzip2": bz2, "xz": lzma}[packing].open(packed))
    except (*damage, zstandard.ZstdError) as error:
        raise InputError(
            f"{file.name}: this {packing} file cannot be unpacked ({error}). "
            "If it is damaged or cut short, fetch it again."
        ) from None


def _zstd_frames(packed: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because zstandard's stream reader ends quietly on a file cut short."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = decompressor.decompressobj()
    rest = b""
    while data := rest or packed.read(1 << 14):
        if frame.eof:
            frame = decompressor.decompressobj()
        yield frame.decompress(data)
        rest = frame.unused_data
    if not frame.eof:
        raise EOFError("it ends in the middle of a frame")


def _only_member(name: str, members: list[str]) -> str:
    if "xl/workbook.xml" in members or "META-INF/manifest.xml" in members:
        raise InputError(f"{name}: is a spreadsheet. Save it as CSV (UTF-8) and pass that.")
    files = [member for member in members if not re.search(r"/$|(^|/)(\.|__MACOSX/)", member)]
    if len(files) != 1:
        raise InputError(
            f"{name}: holds {len(files)} files {files[:5]}, not one. "
            "Unzip it and pass the files that you mean."
        )
    return files[0]
