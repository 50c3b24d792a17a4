"""Fits columns into a width without cutting anything off."""

from __future__ import annotations

from rich.cells import cell_len

from songrec_sql.output.columns import METADATA, Column
from songrec_sql.output.terminal import terminal_text

GAP = 2
# Titles give way first; other text, such as a model's name, reads badly when broken.
_NARROWEST_METADATA = 12
_NARROWEST_TEXT = 24

Panel = list[tuple[Column, int]]


def panels(columns: list[Column], width: int) -> list[Panel]:
    """The columns with their widths: one panel, or several that each repeat the first column."""
    if not _fits(columns, width):
        columns = _artist_under_title(columns)
    key, *others = columns
    groups = [[key]]
    for column in others:
        if _fits([*groups[-1], column], width):
            groups[-1].append(column)
        else:
            groups.append([key, column] if _fits([key, column], width) else [column])
    return [list(zip(group, _widths(group, width), strict=True)) for group in groups]


def heading(column: Column, width: int) -> str:
    """The column's name, broken at its underscores if it is too wide."""
    name = terminal_text(column.name)
    return name if _widest([name]) <= width else name.replace("_", " ")


def _artist_under_title(columns: list[Column]) -> list[Column]:
    by_name = {column.name: column for column in columns}
    if not ((title := by_name.get("title")) and (artist := by_name.get("artist"))):
        return columns
    cells = [f"{t}\nby {a}" if a else t for t, a in zip(title.cells, artist.cells, strict=True)]
    both = title._replace(cells=cells)
    return [both if column is title else column for column in columns if column is not artist]


def _fits(columns: list[Column], width: int) -> bool:
    return sum(map(_least, columns)) + GAP * (len(columns) - 1) <= width


def _widths(columns: list[Column], width: int) -> list[int]:
    """Spare room goes to text that would wrap, narrowest first, and then to the headings."""
    widths = [_least(column) for column in columns]
    spare = width - sum(widths) - GAP * (len(columns) - 1)
    for wanted in (
        [_widest(column.cells) for column in columns],
        [_widest([terminal_text(column.name)]) for column in columns],
    ):
        while spare > 0 and (short := [i for i, w in enumerate(widths) if w < wanted[i]]):
            widths[min(short, key=widths.__getitem__)] += 1
            spare -= 1
    return widths


def _least(column: Column) -> int:
    cells = _widest(column.cells)
    # An expression as a name can be far longer than its values.
    name = min(_widest(heading(column, 0).split()), _NARROWEST_TEXT)
    narrowest = _NARROWEST_METADATA if column.name in METADATA else _NARROWEST_TEXT
    return max(1, name, min(cells, narrowest) if column.wraps else cells)


def _widest(texts: list[str]) -> int:
    return max((cell_len(line) for text in texts for line in text.split("\n")), default=0)
