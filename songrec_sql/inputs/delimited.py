"""Separated text. DuckDB reads a tidy file in place, and any other from a tidied copy.

DuckDB's strict mode refuses mixed line endings and lines of spaces. With `store_rejects`, a quote
left open costs every row up to the next quote, and is reported as one. So DuckDB is always strict,
and Python does the tidying.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import BLOCK_BYTES, File, is_utf8, new_path, reading, refuse_binary
from songrec_sql.inputs.layout import Layout, detect_layout, filled_width, is_blank, is_comment
from songrec_sql.inputs.options import ReadOptions, Scratch
from songrec_sql.inputs.table import SAMPLE_ROWS, BadRows, Columns, TextTable, is_read_error, shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_LINE = 128_000
# Up to this size a whole file is tried out beforehand; of a larger one, only the two ends.
TRIAL_BYTES = 32 << 20


def read_layout(
    file: File,
    encoding: str,
    names: Collection[str],
    options: ReadOptions | None = None,
    *,
    is_metadata: bool = False,
) -> Layout | None:
    """The layout of a text file, or None if it is blank."""
    lines: list[str] = []
    filled = 0
    with file.text(encoding) as text:
        while filled < SAMPLE_ROWS and (line := text.readline(MAX_LINE + 1)):
            lines.append(refuse_binary(file.name, line.removesuffix("\n"), encoding))
            _refuse_long(file.name, len(lines), lines[-1])
            filled += not (is_blank(lines[-1]) or is_comment(line))
    return detect_layout(lines, names, options or {}, is_metadata=is_metadata)


class DelimitedTable(TextTable):
    unit = "line"

    def __init__(self, file: File, layout: Layout, encoding: str, scratch: Scratch) -> None:
        super().__init__(file, encoding, scratch)
        self._layout, self.format = layout, "a sheet" if file.is_sheet else layout.describe()
        self.header, self.sample, self.quoted = layout.header, layout.sample, layout.dialect.quoted

    def prepare(self, connection: DuckDBPyConnection, *, thorough: bool) -> None:
        layout, dialect = self._layout, self._layout.dialect
        is_plain = is_utf8(self._encoding) and len(dialect.separator) == 1 and not dialect.padded
        # DuckDB's `skip` can swallow rows, so in place the header is read, as a filler row.
        has_plain_top = not layout.title_lines and '"' not in "".join(layout.header or ())
        with reading(self.name):
            if not (is_plain and has_plain_top and self._passes_trial(connection, thorough)):
                self.make_exact()

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        return self._scan(self._path, columns)

    def number_of(self, row: int) -> int:
        return self._layout.skipped_lines + row

    def _tidy(self, text: TextIO, copy: TextIO) -> BadRows:
        return _Tidier(self.name, self._layout, text, copy).run()

    def _scan(self, path: Path, columns: Columns) -> str:
        layout, is_copy = self._layout, not self.in_place
        return render(
            "staging/scan_delimited",
            path=path,
            separator=_copy_separator(layout) if is_copy else layout.dialect.separator,
            quote='"' if is_copy or self.quoted else "",
            # In a copy, the limit has been checked in characters, before quotes were doubled.
            max_line=MAX_LINE * 8 if is_copy else MAX_LINE,
            width=layout.width,
            header=layout.header,
            columns=columns,
        )

    def _passes_trial(self, connection: DuckDBPyConnection, thorough: bool) -> bool:
        file, path = self._file, self._path
        if not thorough and file.size > TRIAL_BYTES:
            head = file.start(BLOCK_BYTES).rpartition(b"\n")[0]
            tail = file.end(BLOCK_BYTES).partition(b"\n")[2]
            path = new_path(self._scratch)
            path.write_bytes(head + b"\n" + tail)
        try:
            # On its own cursor, so that a failure does not abort the caller's transaction.
            with connection.cursor() as cursor:
                cursor.execute(render("staging/trial", scan=self._scan(path, {"first": 0})))
        except duckdb.Error as error:
            if not is_read_error(error):
                raise
            return False
        return True


class _Tidier:
    """Copies the rows as strict CSV, one row for each line, so that a row's place gives its line.

    Blank lines, malformed lines and the further lines of a quoted value become empty rows.
    """

    def __init__(self, name: str, layout: Layout, text: TextIO, tidy: TextIO) -> None:
        self.name, self.layout, self.text, self.tidy = name, layout, text, tidy
        self.separator = _copy_separator(layout)
        self.writer = csv.writer(tidy, delimiter=self.separator, lineterminator="\n")
        self.empty_row = self.separator * (layout.width - 1) + "\n"
        self.unremarkable = bytes(set(range(256)) - set(f'{self.separator}"\n'.encode()))
        self.lines_done = layout.skipped_lines
        self.malformed = BadRows()

    def run(self) -> BadRows:
        for _ in range(self.layout.skipped_lines):
            self.text.readline()
        while block := self.text.read(MAX_LINE // 2):
            block += self.text.readline(MAX_LINE + 1)
            if not self._copy_whole(block):
                self._copy_lines(block.removesuffix("\n").split("\n"))
        return self.malformed

    def _copy_whole(self, block: str) -> bool:
        """Copies a block at once if it has no quotes, and the right separators on every line."""
        dialect = self.layout.dialect
        if dialect.padded or len(block) > MAX_LINE:
            return False
        if dialect.separator != self.separator:
            if self.separator in block:
                return False
            block = block.replace(dialect.separator, self.separator)
        skeleton = block.encode().translate(None, self.unremarkable).decode()
        lines = len(skeleton) // self.layout.width
        if skeleton != self.empty_row * lines or not block.endswith("\n"):
            return False
        self.tidy.write(block)
        self.lines_done += lines
        return True

    def _copy_lines(self, lines: list[str]) -> None:
        width, at = self.layout.width, 0
        while at < len(lines):
            number = self.lines_done + at + 1
            _refuse_long(self.name, number, lines[at])
            cells, used = self._record(lines, at)
            filled = filled_width(cells or ())
            empty_rows = used
            if cells is None:
                self.malformed.add(number, f"a quote is out of place in {shown(lines[at])}")
            elif filled <= width <= len(cells):
                self.writer.writerow(cells[:width])
                empty_rows -= 1
            elif filled:
                found = f"expected {width} columns but found {len(cells)}"
                self.malformed.add(number, f"{found} in {shown(lines[at])}")
            if empty_rows:
                self.tidy.write(self.empty_row * empty_rows)
            at += used
        self.lines_done += at

    def _record(self, lines: list[str], start: int) -> tuple[list[str] | None, int]:
        """The cells of the row at `start` (None if its quotes are broken), and its line count."""
        dialect = self.layout.dialect
        if not (dialect.quoted and '"' in lines[start]):
            return dialect.split(lines[start]), 1
        end = start

        def onward() -> Iterator[str]:
            nonlocal end
            while end < len(lines) or self._read_on(lines):
                end += 1
                yield lines[end - 1] + "\n"

        try:
            cells = next(iter(dialect.reader(onward())))
        except csv.Error:
            return self._with_bare_quotes(lines[start]), 1
        # A quote left open must cost one line, not every line up to the next quote.
        if end - start > 1 and len(cells) != self.layout.width:
            return None, 1
        return cells, end - start

    def _with_bare_quotes(self, line: str) -> list[str] | None:
        """Some exporters wrap a value in quotes and do not double the quotes inside it."""
        mark = re.escape(self.separator)
        cells = re.findall(f'(".*?"|(?!")[^{mark}]*){mark}', line + self.separator)
        if self.separator.join(cells) != line or len(cells) != self.layout.width:
            return None
        values = [cell[1:-1] if cell.startswith('"') else cell for cell in cells]
        return None if any(value.count('"') % 2 for value in values) else values

    def _read_on(self, lines: list[str]) -> bool:
        if line := self.text.readline(MAX_LINE + 1):
            lines.append(line.removesuffix("\n"))
        return bool(line)


def _copy_separator(layout: Layout) -> str:
    """Python's csv writes only separators of one character."""
    return layout.dialect.separator if len(layout.dialect.separator) == 1 else "\t"


def _refuse_long(name: str, number: int, line: str) -> None:
    if len(line) > MAX_LINE:
        raise InputError(
            f"{name}, line {number}: longer than the limit of {MAX_LINE:,} characters. "
            "The file needs one row to a line."
        )
