"""Tables for people, drawn by rich."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice

from rich.console import Console, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from songrec_sql.output.columns import Column, split
from songrec_sql.output.layout import GAP, Panel, heading, panels
from songrec_sql.output.result import Result, is_number
from songrec_sql.output.terminal import terminal_text

PAGE_ROWS = 1_000
_REASON_INDENT = 6

Row = tuple[str | None, ...]


def chunks(result: Result, width: int) -> Iterator[str]:
    """The result as tables of at most `PAGE_ROWS` rows, each laid out by itself."""
    rows = chain.from_iterable(result.batches(result.sql("texts")))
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
    above, body, why = split(columns)
    *others, last = panels(body, width)
    tables = [_panel_text(panel, None, width) for panel in others] + [_panel_text(last, why, width)]
    return "".join(f"{column.name}: {column.cells[0]}\n" for column in above) + "\n".join(tables)


def _panel_text(panel: Panel, why: Column | None, width: int) -> str:
    widths = [column_width for _, column_width in panel]
    full_width = sum(widths) + GAP * (len(widths) - 1)
    console = Console(file=io.StringIO(), width=max(width, full_width), height=1)

    def grid(rows: Sequence[Sequence[str]]) -> Table:
        table = Table.grid(padding=(0, GAP, 0, 0))
        for column, column_width in panel:
            justify: JustifyMethod = "right" if is_number(column.type) else "left"
            table.add_column(width=column_width, justify=justify, overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))  # Text, because rich reads markup in a str.
        return table

    parts: list[RenderableType] = [
        grid([[heading(column, column_width) for column, column_width in panel]]),
        grid([["─" * column_width for column_width in widths]]),
    ]
    rows = list(zip(*(column.cells for column, _ in panel), strict=True))
    if why is None:
        parts.append(grid(rows))
    else:
        for row, reasons in zip(rows, why.cells, strict=True):
            parts += [grid([row]), _reasons(reasons)]
    lines = chain.from_iterable(console.render_lines(part, pad=False) for part in parts)
    return "".join("".join(segment.text for segment in line).rstrip(" ") + "\n" for line in lines)


def _reasons(reasons: str) -> Table:
    """One reason to a line, under its row and across the whole table."""
    table = Table.grid()
    table.add_column(width=_REASON_INDENT + 2, justify="left")
    table.add_column(overflow="fold")
    for reason in filter(None, reasons.split("; ")):
        table.add_row(Text(" " * _REASON_INDENT + "↳"), Text(reason))
    return table
