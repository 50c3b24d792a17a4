"""Where a result goes, in which format, and how it gets there whole."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from songrec_sql.db.permissions import make_like
from songrec_sql.errors import InputError, OptionError
from songrec_sql.options.kinds import StrPath

# What each kind of playlist needs of a song, as a value of the filter `playable`.
PLAYLIST_NEEDS = {"m3u8": "location", "xspf": "name", "jspf": "name"}
FORMATS = ("table", "csv", "json", "jsonl", "parquet", *PLAYLIST_NEEDS)
_OTHER_SUFFIXES = {".txt": "table", ".ndjson": "jsonl", ".m3u": "m3u8"}
_SUFFIXES = {f".{name}": name for name in FORMATS} | _OTHER_SUFFIXES
# Names in these folders stand for open streams, even while one is redirected to a file.
_STREAM_FOLDERS = {Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")}


class Destination(NamedTuple):
    """A file, a device or, with no path, standard output."""

    path: Path | None
    format: str
    path_prefix: str | None = None

    @classmethod
    def choose(
        cls, path: Path | None, format: str | None, protected: Iterable[Path] = ()
    ) -> Destination:
        """The destination for `--output` and `--format`, checked before any work is done."""
        if format not in (None, *FORMATS):
            raise OptionError(f"Unknown format {format!r}. Use one of {', '.join(FORMATS)}.")
        if path is None or path == Path("-"):
            if format == "parquet":
                raise OptionError("Parquet needs a file. Add --output FILE.parquet.")
            return cls(None, format or "table")
        with _naming(path):
            if _is_stream(path):
                return cls(path, format or _SUFFIXES.get(path.suffix.lower(), "table"))
            _refuse_protected(path, protected)
            _refuse_unwritable(path)
        format = format or _SUFFIXES.get(path.suffix.lower())
        if format is None:
            raise OptionError(
                f"The name {path} does not say which format to write. "
                f"Add --format, or end it in one of {', '.join(f'.{f}' for f in FORMATS[1:])}."
            )
        return cls(path, format)

    def rooted_at(self, path_prefix: StrPath | None) -> Destination:
        """The same playlist, with its relative paths under a folder or URL."""
        if not path_prefix:
            return self
        if not self.is_playlist:
            raise OptionError(
                "--path-prefix goes with a playlist. Add --output FILE.m3u8, .xspf or .jspf."
            )
        prefix = os.path.expanduser(path_prefix)  # noqa: PTH111  # Path would spoil a URL.
        if prefix != prefix.encode(errors="replace").decode():
            raise OptionError("--path-prefix is not UTF-8. Give it as a file: URL, with % escapes.")
        return self._replace(path_prefix=prefix)

    @property
    def is_playlist(self) -> bool:
        return self.format in PLAYLIST_NEEDS

    @property
    def is_file(self) -> bool:
        """False for standard output, devices and pipes."""
        return self.path is not None and not _is_stream(self.path)

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """A new file beside the destination, which takes its place if the block succeeds."""
        assert self.path is not None
        target = self.path.resolve()
        draft = target.with_name(f".songrec-{os.urandom(6).hex()}.tmp")
        with _naming(self.path):
            try:
                # A private file must not be readable while it is rewritten, or afterwards.
                earlier = target.stat() if target.exists() else None
                draft.touch(0o666 if earlier is None else 0o600, exist_ok=False)
                yield draft
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                if earlier is not None:
                    make_like(draft, earlier)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        """The destination as a stream of bytes."""
        if self.path is None:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif self.is_file:
            with self.staged() as draft, draft.open("wb") as stream:
                yield stream
        else:
            # Appending keeps what `--output /dev/stdout >> log` already holds.
            with _naming(self.path), self.path.open("ab") as stream:
                yield stream


def changes_input(path: Path, source: Path | str) -> OptionError:
    return OptionError(
        f"--output {path} would change {source}, which this command reads. Choose another file."
    )


def _is_stream(path: Path) -> bool:
    if path.is_file():
        return path.parent in _STREAM_FOLDERS
    return path.exists() and not path.is_dir()


def _refuse_protected(path: Path, protected: Iterable[Path]) -> None:
    target = Path(os.path.realpath(path))
    for source in protected:
        real = Path(os.path.realpath(source))
        files = real.rglob("*") if real.is_dir() else [real]
        if (
            target.is_relative_to(real)
            or target == Path(f"{real}.wal")
            or (target.exists() and any(f.exists() and target.samefile(f) for f in files))
        ):
            raise changes_input(path, source)
    if _is_database(target) or (target.suffix == ".wal" and _is_database(target.with_suffix(""))):
        raise OptionError(f"--output {path} would overwrite a database. Choose another file.")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(16)
    # A binary version number follows DUCK, which tells it from text with that word.
    return start == b"SQLite format 3\0" or (start[8:12] == b"DUCK" and b"\0" in start[12:])


def _refuse_unwritable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"--output {path} is a folder. Name a file in it.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it.")
    for needed in (target.parent, target):
        if os.path.lexists(needed) and not os.access(needed, os.W_OK):
            raise InputError(f"Cannot write {path}: {needed} is not writable. Choose another file.")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
