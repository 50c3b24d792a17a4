"""Works out from its first lines how a text file is separated, and where its rows begin.

Not by `sniff_csv`, which skips good rows above a longer one, and knows no spaces as separators.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

# The first that fits wins, so those that also occur inside values come last.
SEPARATORS = {
    "<SEP>": "<SEP>",
    "\t": "tab",
    "::": "::",
    ";": "semicolon",
    ",": "comma",
    "|": "pipe",
    " ": "space",
}
NO_SEPARATOR = "\x1f"  # A control character, so that a line is one value.
_SPELLINGS = {"none": NO_SEPARATOR, "\\t": "\t"} | {name: mark for mark, name in SEPARATORS.items()}
_MOST_TITLE_LINES = 30
_TIME = re.compile(r"^\s*(\d{9}|(\d[\w ,]{0,20})?\d[-:/]\d\d)")
# Not names that say which column is which, but enough to tell a header from a listen.
_LIKE_A_NAME = re.compile(r".*([_ ](?i:id|name|key)|[a-z](Id|ID|Name))|(?i:who|person|customer)")
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d*)?\s*")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool
    padded: bool = False
    """Spaces after a separator belong to it, as in `a, b` or in aligned columns."""

    def reader(self, lines: Iterable[str]) -> Iterable[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=True,
        )

    def split(self, line: str) -> list[str]:
        """The cells of one line; a line with broken quotes is split at every separator."""
        if self.padded or (self.quoted and '"' in line):
            try:
                return next(iter(self.reader([line])))
            except csv.Error:
                pass
        return line.split(self.separator)


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: list[str] | None
    width: int
    skipped_lines: int
    """The lines above the first row, the header among them."""
    title_lines: int
    """How many of those are neither blank nor the header."""
    sample: list[list[str]]

    def describe(self) -> str:
        header = "with a header" if self.header else "with no header"
        title = f", skipping {self.title_lines} title line(s)" if self.title_lines else ""
        if (separator := self.dialect.separator) == NO_SEPARATOR:
            return f"plain lines{title}"
        return f"{SEPARATORS.get(separator, separator)}-separated text {header}{title}"


def normal_name(name: str) -> str:
    """`User ID`, `userID` and `user_id` are one name."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_blank(line: str) -> bool:
    return not line.replace("<SEP>", "").strip(' \t,;|"\x1a')


def is_comment(line: str) -> bool:
    # A .scrobbler.log starts with lines such as "#TZ/UTC" and "#ARTIST #ALBUM".
    return re.match(r"# |#[A-Z]+(/| #)", line) is not None


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells up to the last one that holds something."""
    width = len(cells)
    while width and not cells[width - 1].strip(" \t\x1a"):  # DOS ends a file with \x1a.
        width -= 1
    return width


def detect_layout(
    lines: Sequence[str],
    names: Collection[str],
    options: Mapping[str, object],
    *,
    is_metadata: bool = False,
) -> Layout | None:
    """The layout of a file that starts with `lines`, or None if all are blank or comments.

    `names` are the normal names by which a header is known.
    """
    filled = [(n, line) for n, line in enumerate(lines) if not is_blank(line)]
    uncommented = [at for at, (_, line) in enumerate(filled) if not is_comment(line)]
    if not uncommented:
        return None
    given, has_header = str(options.get("delimiter") or ""), options.get("header")
    separators = [_SPELLINGS.get(given, given)] if given else list(SEPARATORS)
    found = None if has_header is False else _find_header(filled, names, separators, is_metadata)
    top = uncommented[0]
    separator, top = found or (
        _common_separator([line for _, line in filled[top:]], separators),
        top,
    )
    body = [line for _, line in filled[top:]]
    dialect = _dialect(separator, body)
    rows = [dialect.split(line) for line in body]
    skipped = filled[top][0]
    header = None
    if has_header is None:
        numbered = all(str(options.get(key)).isdecimal() for key in ("user_column", "song_column"))
        has_header = found or _stands_out(rows, names, numbered)
    if has_header:
        header, skipped = rows.pop(0), skipped + 1
    width = _width(header, rows)
    if header and header[:width] in (["0", "1"], ["0", "1", "2"]):
        header, top = None, top + 1  # What pandas writes for columns that have no names.
    sample = [row[:width] for row in rows if len(row) >= width]
    return Layout(dialect, header and header[:width], width, skipped, top, sample)


def _find_header(
    filled: list[tuple[int, str]], names: Collection[str], separators: list[str], is_metadata: bool
) -> tuple[str, int] | None:
    """The separator and place of the first line that names two columns and has no data above.

    In metadata, whose other columns may have any names, the id's is enough.
    """
    lines = [line for _, line in filled[: _MOST_TITLE_LINES + 1]]
    for at, line in enumerate(lines):
        for separator in separators:
            dialect = Dialect(separator, quoted=len(separator) == 1)
            cells = dialect.split(line)
            ids = [cell for cell in cells if is_metadata and normal_name(cell).endswith("id")]
            if not (_is_header(cells, names) or (len(cells) > 1 and _known(ids, names))):
                continue
            # A title such as "plays by user and song" is no header of space-separated columns.
            if separator == " " and _common_separator(lines[at + 1 :] or [line], separators) != " ":
                continue
            if not any(_is_like_data(dialect.split(above), cells) for above in lines[:at]):
                return separator, at
    return None


def _is_header(cells: list[str], names: Collection[str]) -> bool:
    is_triplet = len(cells) <= 3 and any(map(is_number, cells))
    return _known(cells, names) > 1 and not is_triplet and not any(map(_TIME.search, cells))


def _known(cells: list[str], names: Collection[str]) -> int:
    return sum(normal_name(cell) in names for cell in cells)


def _is_like_data(cells: list[str], header: list[str]) -> bool:
    values = [cell.strip() for cell in cells if cell.strip()]
    is_prose = any(" " in value or value.endswith(":") for value in values)
    return len(values) == sum(bool(name.strip()) for name in header) and not is_prose


def _stands_out(rows: list[list[str]], names: Collection[str], numbered: bool) -> bool:
    """Whether the first row is a header: it reads like names, or it alone has no digit.

    Who gives the columns by number likely has no header, so then it takes a column of numbers.
    """
    first, rest = rows[0], [row for row in rows[1:] if len(row) == len(rows[0])]
    if first in (["0", "1"], ["0", "1", "2"]):
        return bool(rest) and not any(is_number(row[0]) for row in rest)
    # One known name among four proves little: Pearl Jam has a song called Release.
    if 3 * _known(first, names) >= len(first) or _LIKE_A_NAME.fullmatch(first[0]):
        has_ids = len(first) > 2 and all(re.search(r"\d", cell) for cell in first[:2])
        return not (has_ids or any(map(is_number, first[:3])) or any(map(_TIME.search, first)))
    if not rest or len(first) < 2 or not all(first[1:]) or re.search(r"\d", "".join(first)):
        return False
    columns = list(zip(*rest, strict=True))
    if numbered:
        return any(all(is_number(c) or _TIME.search(c) for c in column) for column in columns)
    has_digits = [all(re.search(r"\d", cell) for cell in column) for column in columns]
    return any(has_digits) if len(first) > 2 or len(rest) > 1 else all(has_digits)


def _common_separator(lines: list[str], separators: list[str]) -> str:
    if len(separators) == 1:
        return separators[0]
    bare = [re.sub(r'"[^"\t]*"', "x", line).strip(" ") for line in lines]
    uses = {separator: sum(separator in line for line in bare) for separator in separators}
    uses["::"] = sum(bool(re.match(r"[\w-]+::", line)) for line in bare)  # Not in an IPv6 address.
    most = max(uses.values())
    separator = next((separator for separator, n in uses.items() if 2 * n > most), "\t")
    are_names = 2 * sum(" - " in line for line in bare) > len(bare)
    return NO_SEPARATOR if separator == " " and are_names else separator


def _dialect(separator: str, lines: list[str]) -> Dialect:
    if len(separator) > 1 or separator == NO_SEPARATOR:
        return Dialect(separator, quoted=False)
    if separator == "\t":
        # Quotes are part of a title here, unless a program put them round a whole column.
        columns = zip(*(line.split("\t") for line in lines if "\t" in line), strict=False)
        wrapped = any(all(re.fullmatch(r'".*"', cell) for cell in column) for column in columns)
        return Dialect(separator, quoted=wrapped)
    dialect = Dialect(separator, quoted=True)
    if separator == " ":
        return replace(dialect, padded=any("  " in line or line[0] == " " for line in lines))
    cells = [cell for line in lines for cell in dialect.split(line)[1:] if cell]
    padded = 2 * sum(cell[0] == " " for cell in cells) > len(cells)
    return replace(dialect, padded=padded)


def _width(header: list[str] | None, rows: list[list[str]]) -> int:
    widths = [filled_width(row) for row in rows]
    if header:
        return max([filled_width(header), *(w for w in widths if w <= len(header))])
    # A triplet on the first line sets the width, however many short rows follow it.
    return (
        3
        if widths[0] == len(rows[0]) == 3
        else max(Counter(widths).items(), key=lambda w: w[::-1])[0]
    )
