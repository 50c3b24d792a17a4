"""Sends a statement's rows through a format to a destination."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from songrec_sql.db import progress
from songrec_sql.errors import OptionError
from songrec_sql.output import lines, parquet
from songrec_sql.output.destination import Destination
from songrec_sql.output.result import Result, result_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TABLE_WIDTH = 80


def write(
    connection: DuckDBPyConnection,
    query: str,
    destination: Destination,
    scratch: Callable[[], Path],
) -> None:
    """Runs the query once and writes its rows in order. `scratch()` is a private folder."""
    with result_of(connection, query) as result:
        if result is None:
            return
        if destination.format == "parquet":
            _write_parquet(result, destination, scratch)
        elif destination.is_file and destination.format in ("csv", "json", "jsonl"):
            with destination.staged() as draft, progress.of_queries("Working", connection):
                lines.copy(result, destination.format, draft)
        else:
            with destination.opened() as stream:
                for chunk in _chunks(result, destination.format, stream):
                    stream.write(chunk.encode())


def _chunks(result: Result, format: str, stream: BinaryIO) -> Iterator[str]:
    # Imported here, so that each format loads only its own libraries.
    if format == "table":
        from songrec_sql.output import table

        return table.chunks(
            result, shutil.get_terminal_size().columns if stream.isatty() else _TABLE_WIDTH
        )
    if format == "xspf":
        from songrec_sql.output import xspf

        return xspf.chunks(result)
    chunks = lines.chunks(result, format)
    if stream.seekable() and not stream.isatty():
        return chunks
    # A pipe often ends on a terminal too, as with `| head`.
    return (lines.for_terminal(chunk, format) for chunk in chunks)


def _write_parquet(result: Result, destination: Destination, scratch: Callable[[], Path]) -> None:
    if destination.is_file:
        with destination.staged() as draft, progress.of_queries("Working", result.connection):
            parquet.copy(result, draft)
        return
    with destination.opened() as stream:
        if stream.isatty():
            raise OptionError("Parquet is not for a terminal. Use --output FILE.parquet.")
        whole = scratch() / "result.parquet"
        parquet.copy(result, whole)
        with whole.open("rb") as file:
            shutil.copyfileobj(file, stream)
