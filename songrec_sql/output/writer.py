"""Sends a statement's rows through a format to a destination."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from duckdb import DuckDBPyConnection

from songrec_sql.db import progress
from songrec_sql.errors import OptionError
from songrec_sql.output import copy
from songrec_sql.output.destination import Destination, changes_input
from songrec_sql.output.playlists.library import Library
from songrec_sql.output.result import Result, result_of, sql_file
from songrec_sql.output.terminal import terminal_csv, terminal_json

_TABLE_WIDTH = 80


def write(
    connection: DuckDBPyConnection,
    query: str,
    destination: Destination,
    scratch: Callable[[], Path],
    library: Library | None = None,
) -> None:
    """Runs the query once and writes its rows in order. `scratch()` is a private folder.

    A playlist's songs are looked up in the `library`.
    """
    format = destination.format
    with _watching(connection, destination) as refuse_if_read, result_of(connection, query) as rows:
        if rows is None:
            return
        if destination.is_file and format in copy.OPTIONS:
            with destination.staged() as draft, progress.of_queries("Working", connection):
                copy.to_file(rows, format, draft)
                refuse_if_read()
        else:
            with destination.opened() as stream:
                if destination.is_playlist:
                    stream.writelines(map(str.encode, _playlist(rows, destination, library)))
                else:
                    _stream(rows, format, stream, scratch)
                refuse_if_read()


def _playlist(result: Result, destination: Destination, library: Library | None) -> Iterator[str]:
    from songrec_sql.output.playlists import m3u8, tracks, xspf

    lines = {"m3u8": m3u8.lines, "xspf": xspf.xml_lines, "jspf": xspf.json_lines}
    return lines[destination.format](tracks.tracks_of(result, destination, library))


def _stream(result: Result, format: str, stream: BinaryIO, scratch: Callable[[], Path]) -> None:
    # Imported here, so that each format loads only its own libraries.
    if format == "table":
        from songrec_sql.output import table

        width = shutil.get_terminal_size().columns if stream.isatty() else _TABLE_WIDTH
        stream.writelines(map(str.encode, table.chunks(result, width)))
    elif format == "parquet" and stream.isatty():
        raise OptionError("Parquet is not for a terminal. Use --output FILE.parquet.")
    else:
        # A pipe often ends on a terminal too, as with `| head`.
        is_exact = format == "parquet" or (stream.seekable() and not stream.isatty())
        safe = terminal_csv if format == "csv" else terminal_json
        with closing(copy.blocks(result, format, scratch)) as blocks:
            stream.writelines(blocks if is_exact else (safe(b.decode()).encode() for b in blocks))


@contextmanager
def _watching(
    connection: DuckDBPyConnection, destination: Destination
) -> Iterator[Callable[[], None]]:
    """Yields a check that DuckDB has not opened the destination since, by whatever route."""
    path = destination.path
    if path is None or not (destination.is_file and path.exists()):
        yield lambda: None
        return

    def refuse_if_read() -> None:
        for (opened,) in log.execute(sql_file("opened_files")).fetchall():
            if Path(opened).exists() and path.samefile(opened):
                raise changes_input(path, opened)

    # On its own cursor, which still works when the query has aborted its transaction.
    with connection.cursor() as log:
        log.execute("CALL enable_logging('FileSystem', storage = 'memory')").fetchall()
        try:
            yield refuse_if_read
        finally:
            log.execute("CALL disable_logging(); CALL truncate_duckdb_logs()").fetchall()
