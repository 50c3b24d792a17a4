"""Parquet, written by DuckDB."""

import re
from pathlib import Path

from songrec_sql.db.templates import identifier, literal
from songrec_sql.output.result import Result

# Quoted field names and enum values are matched only to be left alone.
_HUGE_INTEGER = re.compile(r"""("[^"]*"|'[^']*')|\bU?HUGEINT\b""")


def copy(result: Result, path: Path) -> None:
    """Writes the result to a file."""
    values = ", ".join(_exact(identifier(name), type) for name, type in result.columns.items())
    result.connection.execute(result.sql("copy_parquet", values=values, path=literal(path)))


def _exact(column: str, type: str) -> str:
    """DuckDB would round a 128-bit integer, which any sum of counts is, to a double."""
    exact = _HUGE_INTEGER.sub(lambda match: match[1] or "DECIMAL(38, 0)", type)
    return column if exact == type else f"{column}::{exact} AS {column}"
