"""What a table shows: its cells as text, and what is said once above it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from songrec_sql.output.result import is_number
from songrec_sql.output.terminal import terminal_text

METADATA = ("title", "artist", "release", "year")
_SIGNIFICANT_DIGITS = 4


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
        column = cls(name, type, [terminal_text(value or "") for value in values])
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


def split(columns: list[Column]) -> tuple[list[Column], list[Column], Column | None]:
    """The columns to state once above the table, those to tabulate, and the reasons if any."""
    names = {column.name for column in columns}
    once = {"user_id", "model"}
    if "heard_song_id" in names:
        once.add("song_listeners")  # Of the one song being explained.
    if names & {"song_id", "heard_song_id"}:
        may_be_blank = (*METADATA, "user_id")
        columns = [c for c in columns if c.name not in may_be_blank or any(c.cells) or not c.cells]
    above = [c for c in columns if c.name in once and len(set(c.cells)) == 1 and c.cells[0]]
    why = next((c for c in columns if (c.name, c.type) == ("why", "VARCHAR")), None)
    body = [c for c in columns if c not in above and c is not why]
    return (above, body, why) if body else ([], columns, None)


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
