"""Tables for people, drawn by rich."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from songrec_sql.output.result import Result, is_number, is_reasons, sql_file
from songrec_sql.output.terminal import terminal_json, terminal_text

PAGE_ROWS = 1_000
METADATA = ("title", "artist", "release", "year")
_SIGNIFICANT_DIGITS = 4
# A result with no rows has no types.
_REASONS = re.compile(r"STRUCT\(song_id VARCHAR, title VARCHAR, .*percent.? INTEGER\)\[]|")
_GAP = 2
# Rich has no cell that spans columns, so a row of this marks the place. Safe text has no NUL.
_REASONS_HERE = "\0"

Row = tuple[str | None, ...]


class Column(NamedTuple):
    """A column's cells, safe for a terminal. NULL is the empty text."""

    name: str
    type: str
    cells: list[str]

    @classmethod
    def of(cls, name: str, type: str, values: Sequence[str | None]) -> Column:
        """The column for values that DuckDB has cast to text."""
        if type in ("FLOAT", "DOUBLE"):
            return cls(name, type, _rounded([None if v is None else float(v) for v in values]))
        safe = terminal_json if is_reasons(name, type) else terminal_text
        column = cls(name, type, [safe(value or "") for value in values])
        if column.is_id:
            return column._replace(cells=[cell.replace("\n", r"\n") for cell in column.cells])
        return column

    @property
    def is_id(self) -> bool:
        return self.name.lower().endswith("_id")

    @property
    def wraps(self) -> bool:
        """Ids and numbers stay on one line, so that they can be copied."""
        return not (self.is_id or is_number(self.type))

    @property
    def widest(self) -> int:
        return max(map(cell_len, "\n".join(self.cells).split("\n")))

    @property
    def narrowest(self) -> int:
        """Titles give way first; other text, such as a model's name, reads badly when broken."""
        word = max(map(cell_len, terminal_text(self.name).replace("_", " ").split(" ")))
        limit = 12 if self.name in METADATA else 24
        return max(1, min(word, 24), min(self.widest, limit) if self.wraps else self.widest)

    def heading(self, is_tight: bool) -> str:
        """The name, which may break at its underscores when room is short."""
        name = terminal_text(self.name)
        return name.replace("_", " ") if is_tight and cell_len(name) > self.narrowest else name


def chunks(result: Result, width: int) -> Iterator[str]:
    """The result as tables of at most `PAGE_ROWS` rows, each laid out by itself."""
    rows = chain.from_iterable(result.then(sql_file("texts")).batches())
    described = [column[0] for column in result.connection.description]
    names = described[: len(described) // 2]
    if names == ["explain_key", "explain_value"]:  # A query plan is a drawing already.
        yield from (terminal_text(row[1]) + "\n" for row in rows)
        return
    for number, page in enumerate(_pages(rows, names)):
        columns = [
            Column.of(name, str(page[0][len(names) + i]) if page else "", [row[i] for row in page])
            for i, name in enumerate(names)
        ]
        yield "\n" * bool(number) + _page_text(columns, width)


def _pages(rows: Iterator[Row], names: list[str]) -> Iterator[list[Row]]:
    """Each user's ranked list starts a page, which leaves the id's room to the titles."""
    user = names.index("user_id") if {"user_id", "rank"} <= set(names) else None
    page: list[Row] | None = None
    for _, run in groupby(rows, lambda row: user is not None and row[user]):
        while page := list(islice(run, PAGE_ROWS)):
            yield page
    if page is None:
        yield []


def _page_text(columns: list[Column], width: int) -> str:
    above, body, reasons = _split(columns)
    *others, last = _panels(body, width)
    tables = [_drawn(panel, [], width) for panel in others] + [_drawn(last, reasons, width)]
    return "".join(f"{column.name}: {column.cells[0]}\n" for column in above) + "\n".join(tables)


def _split(columns: list[Column]) -> tuple[list[Column], list[Column], list[list[str]]]:
    """The columns to state once above the table, those to tabulate, and each row's reasons."""
    names = {column.name for column in columns}
    once = {"user_id", "model"}
    if "heard_song_id" in names:
        once.add("song_listeners")  # Of the one song being explained.
    if names & {"song_id", "heard_song_id"}:
        may_be_blank = (*METADATA, "user_id", "through_artist", "last_played")
        columns = [c for c in columns if c.name not in may_be_blank or any(c.cells) or not c.cells]
    above = [c for c in columns if c.name in once and len(set(c.cells)) == 1 and c.cells[0]]
    why = [c for c in columns if c.name == "why" and c.type in ("VARCHAR", "")]
    reasons = [c for c in columns if c.name == "reasons" and _REASONS.fullmatch(c.type)]
    body = [c for c in columns if c not in above + why + reasons]
    if not body:
        return [], columns, []
    # A row's list of reasons, unless it is empty; and then its text.
    offers = [[_reason_lines(cell) for cell in c.cells] for c in reasons]
    offers += [[[cell] if cell else [] for cell in c.cells] for c in why]
    return above, body, [row[0] or row[-1] for row in zip(*offers, strict=True)]


def _reason_lines(cell: str) -> list[str]:
    return [
        terminal_text(r["title"] or r["song_id"] or "")
        + ("" if r["percent"] is None else f" ({r['percent']}%)")
        for r in json.loads(cell or "[]")
        if r
    ]


def _rounded(numbers: list[float | None]) -> list[str]:
    """One count of decimals for the column, enough for its smallest value; extremes as 1e-12."""

    def is_plain(number: float) -> bool:
        return 1e-4 <= abs(number) < 1e15

    smallest = min((abs(n) for n in numbers if n is not None and is_plain(n)), default=math.inf)
    decimals = max(0, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(min(smallest, 1e15))))
    plain, extreme = f".{decimals}f", f".{_SIGNIFICANT_DIGITS}g"
    return [
        "" if n is None else format(n, plain if is_plain(n) or not n else extreme) for n in numbers
    ]


def _panels(columns: list[Column], width: int) -> list[list[Column]]:
    """Rich cuts what it cannot wrap, so columns with no room go on beside the first one again."""
    by_name = {column.name: column for column in columns}
    title, artist = by_name.get("title"), by_name.get("artist")
    if title and artist and _least(columns) > width:
        cells = [f"{t}\nby {a}" if a else t for t, a in zip(title.cells, artist.cells, strict=True)]
        both = title._replace(cells=cells)
        columns = [both if c is title else c for c in columns if c is not artist]
    key, panels = columns[0], [columns[:1]]
    for column in columns[1:]:
        if _least([*panels[-1], column]) <= width:
            panels[-1].append(column)
        else:
            panels.append([key, column] if _least([key, column]) <= width else [column])
    return panels


def _least(columns: list[Column]) -> int:
    return sum(column.narrowest + _GAP for column in columns) - _GAP


def _drawn(columns: list[Column], reasons: list[list[str]], width: int) -> str:
    width = max(width, _least(columns))
    is_tight = sum(max(c.widest, cell_len(c.name)) + _GAP for c in columns) - _GAP > width
    table = Table.grid(padding=(0, _GAP, 0, 0))
    for column in columns:
        table.add_column(
            width=column.narrowest if is_tight and not column.wraps else None,
            justify="right" if is_number(column.type) else "left",
            overflow="fold",
        )
    # Text, because rich reads markup in a str.
    table.add_row(*(Text(column.heading(is_tight)) for column in columns))
    table.add_row(*(Rule() for _ in columns))
    for row in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*map(Text, row))
        if reasons:
            table.add_row(_REASONS_HERE)
    under = (_reasons(lines, width) for lines in reasons)
    return re.sub(f" *{_REASONS_HERE}\n", lambda _: next(under), _text(table, width))


def _reasons(reasons: list[str], width: int) -> str:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for reason in reasons:
        table.add_row("      ↳", Text(reason))
    return _text(table, max(width, 20)) if table.rows else ""


def _text(table: Table, width: int) -> str:
    lines = Console(file=io.StringIO(), width=width, height=1).render_lines(table, pad=False)
    return "".join("".join(segment.text for segment in line).rstrip(" ") + "\n" for line in lines)
