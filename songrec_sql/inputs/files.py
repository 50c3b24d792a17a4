"""Turns a path, a pipe or an archive into a plain file that can be read more than once."""

from __future__ import annotations

import codecs
import errno
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TextIO

from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs.options import Location, Scratch

BLOCK_BYTES = 1 << 20
# Real logs unpack to between 3 and 50 times their size. Small files may have any ratio.
MAX_RATIO = 250
ANY_RATIO_BYTES = 8 << 20

_PACKINGS = {
    "gzip": rb"\x1f\x8b",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
}


@dataclass
class File:
    """A regular file, under the name by which the user knows it."""

    name: str
    path: Path
    is_sheet: bool = False
    """Whether it is our own CSV of a workbook's sheet, to which flags about text do not apply."""
    size: int = field(init=False)
    """When it was opened."""

    def __post_init__(self) -> None:
        status = self.path.stat()
        self.size, self._modified = status.st_size, status.st_mtime_ns

    def has_changed(self) -> bool:
        with reading(self.name):
            status = self.path.stat()
        return (status.st_size, status.st_mtime_ns) != (self.size, self._modified)

    def whole_lines(self, scratch: Scratch) -> File:
        """A copy of the lines that were complete when it was opened."""
        path, end = new_path(scratch), 0
        with self.path.open("rb") as stream, path.open("wb") as copy:
            while block := stream.read(min(BLOCK_BYTES, self.size - copy.tell())):
                if b"\n" in block:
                    end = copy.tell() + block.rindex(b"\n") + 1
                copy.write(block)
            copy.truncate(end)
        return File(self.name, path)

    def end(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.size - size))
            return stream.read(size)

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
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(
                f"{name}: the temporary folder has no room for a copy ({error.strerror}). "
                "Free some space, or name another folder with --temp-dir."
            ) from None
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
        return unpacked(File(name, nameable(path, scratch)), scratch)


def unpacked(file: File, scratch: Scratch) -> File:
    """Not left to DuckDB, which sets no limit on the size and takes a cut zstd file as whole."""
    for packing, magic in _PACKINGS.items():
        if re.match(magic, file.start()):
            return File(file.name, _spool(_unpack(file, packing), scratch))
    return file


def is_zip(file: File) -> bool:
    return file.start(4) in (b"PK\x03\x04", b"PK\x05\x06")


def unzipped(file: File, scratch: Scratch) -> list[File] | None:
    """None if it is an Excel workbook."""
    import zipfile

    def content(member: str) -> Iterator[bytes]:
        with _unpacking(file, "zip"), archive.open(member) as stream:
            yield from blocks(stream)

    with _unpacking(file, "zip"):
        archive = zipfile.ZipFile(file.path)
    with archive:
        members = sorted(archive.namelist())
        if "META-INF/manifest.xml" in members:
            raise InputError(
                f"{file.name}: is an OpenDocument file. Save it as .xlsx or CSV and pass that."
            )
        refuse_swollen(file, sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" in members:
            return None
        return [
            File(f"{file.name}/{member}", _spool(content(member), scratch))
            for member in members
            if not re.search(r"/$|(^|/)(\.|__MACOSX/)", member)
        ]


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


@contextmanager
def _unpacking(file: File, packing: str) -> Iterator[None]:
    import lzma
    import zipfile

    import zstandard

    damage = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
    try:
        yield
    except (*damage, zstandard.ZstdError) as error:
        raise InputError(
            f"{file.name}: this {packing} file cannot be unpacked ({error}). "
            "If it is damaged or cut short, fetch it again."
        ) from None


def _unpack(file: File, packing: str) -> Iterator[bytes]:
    import bz2
    import gzip
    import lzma

    module, size = {"gzip": gzip, "bzip2": bz2, "xz": lzma}.get(packing), 0
    with _unpacking(file, packing), file.path.open("rb") as packed:
        for block in blocks(module.open(packed)) if module else _zstd_frames(packed):
            size += len(block)
            refuse_swollen(file, size)
            yield block


def refuse_swollen(file: File, size: int) -> None:
    if size > max(ANY_RATIO_BYTES, MAX_RATIO * file.size):
        raise InputError(
            f"{file.name}: unpacks to more than the limit of {MAX_RATIO} times its size. "
            "If you trust it, unpack it yourself and pass the result."
        )


def _zstd_frames(packed: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because zstandard's stream reader ends quietly on a file cut short."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = decompressor.decompressobj()
    rest = b""
    while data := rest or packed.read(1 << 11):  # So little can unpack to 64 MB.
        if frame.eof:
            frame = decompressor.decompressobj()
        yield frame.decompress(data)
        rest = frame.unused_data
    if not frame.eof:
        raise EOFError("it ends in the middle of a frame")
