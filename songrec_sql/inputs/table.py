"""What every kind of input has in common: columns, SQL that scans them, and rows that are bad."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, blocks, new_path, reading
from songrec_sql.inputs.options import Scratch, log

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

EXAMPLES = 5
SAMPLE_ROWS = 200
CELL = "cell_"

Columns = Mapping[str, int | None]
"""For each wanted column, its position in the input from 0, or None where the input lacks it."""


@dataclass
class BadRows:
    """How many rows of one input are bad, and the first few as (line or row number, cause)."""

    count: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)

    def add(self, number: int, cause: str) -> None:
        self.count += 1
        if len(self.examples) < EXAMPLES:
            self.examples.append((number, cause))

    def __add__(self, other: BadRows) -> BadRows:
        return BadRows(self.count + other.count, sorted(self.examples + other.examples)[:EXAMPLES])


class Table(ABC):
    """One input, opened far enough to know its columns."""

    name: str
    format: str
    paths: Sequence[Path] = ()
    header: Sequence[str] | None = None
    sample: Sequence[Sequence[str]] = ()
    """The first rows as text, by which to judge columns that have no names."""
    is_member = False
    """Whether it is one of several files in a zip or a folder, and so may be beside the point."""
    is_sheet = False
    unit = "row"
    quoted = False
    """Whether a stray pair of quotes could have joined two lines into one row."""
    in_place = True
    """Whether `scan` reads the input itself, and not a tidied copy."""
    tracks: Table | None = None
    """The catalogue of a database that holds listens."""
    is_library = False
    """Whether it lists all of a music server's songs, so that any other has been deleted."""
    holds_totals = False
    """Whether the rows with no time are running totals."""
    malformed = BadRows()
    """Rows that `scan` leaves out because they could not be split into columns."""
    repeats: Sequence[int] = ()
    """The columns that hold only a part of another."""

    @abstractmethod
    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        """A query for `columns` and `is_filler`, which marks blank rows and repeated headers.

        Every column is text, but for `plays`, which keeps a numeric type if it has one.
        """

    @property
    def dotted_thousands(self) -> bool:
        """Whether 1.200 could be 1200, as it often is where semicolons separate columns."""
        return self.format.startswith("semicolon")

    def type_of(self, position: int) -> str | None:
        """A column's DuckDB type, or None if only its values can tell."""
        return None

    def prepare(self, connection: DuckDBPyConnection, *, thorough: bool) -> None:  # noqa: B027
        """Gets ready for `scan`, which may still fail inside a large file unless `thorough`."""

    def make_exact(self) -> None:  # noqa: B027
        """Spares no time so that `malformed` is complete and `number_of` is right."""

    def has_changed(self) -> bool:
        """Whether the file that `scan` reads has changed. `make_exact` puts an end to that."""
        return False

    def number_of(self, row: int) -> int:
        """Where the user finds the `row`-th row of `scan`, both from 1, counted in `unit`s."""
        return row

    def release(self, connection: DuckDBPyConnection) -> None:  # noqa: B027
        """Lets go of what `scan` left on the connection."""

    def keys_of(self, path: Path) -> str:
        """The values that the rows of one of `paths` take from the names of its folders."""
        return ""

    def digest(self) -> str:
        """How stores of formats 1 and 2 knew an input again."""
        import xxhash

        digest = xxhash.xxh3_128()
        for path in self.paths:
            with reading(self.name), path.open("rb") as stream:
                for block in blocks(stream):
                    digest.update(block)
        return digest.hexdigest()

    def report(self, bad: BadRows, skip_bad_rows: bool) -> None:
        """Refuses the input for its first bad row, or warns that the bad rows are left out."""
        if not bad.count:
            return
        places = [f"{self.unit} {number}: {cause}" for number, cause in bad.examples]
        rows = f"{bad.count:,} bad row{'s' * (bad.count > 1)}"
        if not skip_bad_rows:
            raise InputError(
                f"{self.name}, {places[0]}. Fix it, or pass --skip-bad-rows to leave out {rows}."
            ) from None
        log.warning("%s: skipped %s: %s", self.name, rows, "; ".join(places))


class TextTable(Table):
    """Text that DuckDB reads in place if it is tidy, and otherwise from a tidied copy."""

    def __init__(self, file: File, encoding: str, scratch: Scratch) -> None:
        self.name, self.paths, self._path = file.name, [file.path], file.path
        self._file, self._encoding, self._scratch = file, encoding, scratch
        self.is_sheet = file.is_sheet

    def has_changed(self) -> bool:
        return self.in_place and self._file.has_changed()

    def make_exact(self) -> None:
        while self.in_place:  # Twice, if the file grows during the first copy.
            with reading(self.name):
                if self._file.has_changed():
                    self._file = self._file.whole_lines(self._scratch)
                    self.paths = [self._file.path]
                self._path = new_path(self._scratch)
                with (
                    self._file.text(self._encoding) as text,
                    # JSON can spell half of a surrogate pair, which is not text.
                    self._path.open("w", encoding="utf-8", errors="replace", newline="") as copy,
                ):
                    self.malformed = self._tidy(text, copy)
            self.in_place = self._file.has_changed()

    @abstractmethod
    def _tidy(self, text: TextIO, copy: TextIO) -> BadRows:
        """Copies the rows in a form that DuckDB cannot misread, and returns the malformed ones."""


def scan_typed(
    name: str, fields: Sequence[tuple[str, str]], columns: Columns, **source: object
) -> str:
    """`Table.scan` for a `relation` or a `view` whose `fields` are (name, DuckDB type)."""
    nested = {at for at, (_, type) in enumerate(fields) if is_nested(type)}
    for role, position in columns.items():
        if position is not None and position in nested and not role.startswith(CELL):
            raise InputError(
                f"{name}: column {shown(fields[position][0])} holds lists or records. "
                "Unnest it, so that a row has one value in each column."
            )
    return render("staging/scan_typed", fields=fields, columns=columns, nested=nested, **source)


def is_nested(type: str | None) -> bool:
    return re.match(r"STRUCT|MAP|UNION|.*\]$", type or "") is not None


def cells(positions: Iterable[int]) -> dict[str, int]:
    """`Columns` that are known only by position. These may hold lists and records."""
    return {f"{CELL}{at}": at for at in sorted(positions)}


# What DuckDB raises over the content of a file, as opposed to memory, SQL or Ctrl-C.
_READ_ERRORS = (
    duckdb.Error,
    duckdb.InvalidInputException,
    duckdb.ConversionException,
    duckdb.IOException,
    duckdb.NotImplementedException,
    duckdb.PermissionException,
)


def is_read_error(error: duckdb.Error) -> bool:
    return type(error) in _READ_ERRORS


def unreadable(name: str, error: duckdb.Error) -> Exception:
    """The error to raise when DuckDB fails while it reads nothing but the input `name`."""
    if not is_read_error(error):
        return error
    return InputError(f"{name}: cannot be read: {str(error).splitlines()[0][:300]}")


def shown(value: str) -> str:
    """A user's value for a message: quoted, short, and with control characters escaped."""
    return repr(value if len(value) <= 60 else value[:57] + "...")
