"""Opens a source as the kind of table that its content, not its name, shows it to be."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.errors import InputError
from songrec_sql.inputs.delimited import DelimitedTable, read_layout
from songrec_sql.inputs.files import File, display_name, local_file, nameable, reading
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.sqlite import SqliteTable
from songrec_sql.inputs.table import Table, unreadable
from songrec_sql.inputs.typed import FrameTable, JsonTable, ParquetTable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*"\s*:')


class EmptyTable(Table):
    format = "an empty file"

    def __init__(self, file: File) -> None:
        self.name, self.paths = file.name, [file.path]
        log.warning("%s: is empty", file.name)

    def scan(self, connection: DuckDBPyConnection, columns: object) -> str:
        raise InputError(f"{self.name}: is empty.")


def open_tables(
    connection: DuckDBPyConnection,
    source: Source,
    names: Collection[str],
    options: ReadOptions,
    scratch: Scratch,
    *,
    role: str = "listens",
) -> list[Table]:
    """The source as a table, or a table for each data file of a zip or a folder."""
    return [open_table(connection, source, names, options.get("encoding") or "utf-8", scratch)]


def open_table(
    connection: DuckDBPyConnection,
    source: Source,
    names: Collection[str],
    encoding: str,
    scratch: Scratch,
) -> Table:
    """The source as a table. `names` are the normal names by which a header line is known."""
    if not isinstance(source, str | os.PathLike):
        import pandas as pd

        if not isinstance(source, pd.DataFrame):
            raise InputError(f"Expected a path or a pandas DataFrame, not {type(source).__name__}.")
        return FrameTable(source)
    name = display_name(source)
    try:
        with reading(name):
            if source not in ("-", "") and Path(source).is_dir():
                paths = _parquet_files(name, nameable(Path(source), scratch))
                return ParquetTable(connection, name, paths, is_folder=True)
            return _open_file(connection, local_file(source, scratch), names, encoding, scratch)
    except duckdb.Error as error:
        raise unreadable(name, error) from None


def _open_file(
    connection: DuckDBPyConnection,
    file: File,
    names: Collection[str],
    encoding: str,
    scratch: Scratch,
) -> Table:
    start = file.start()
    if re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", start):
        return ParquetTable(connection, file.name, [file.path], is_folder=False)
    if start == b"SQLite format 3\0":
        return SqliteTable(file, names, scratch)
    if start[8:12] == b"DUCK":
        raise InputError(f"{file.name}: is a DuckDB database. Pass a store with --db.")
    with file.text(encoding) as text:
        is_json = JSON_START.match(text.read(4096))
    if is_json:
        return JsonTable(connection, file, encoding, scratch)
    layout = read_layout(file, encoding, names)
    if layout is None:
        return EmptyTable(file)
    return DelimitedTable(file, layout, encoding, scratch)


def _parquet_files(name: str, folder: Path) -> list[Path]:
    # Spark and its kin keep unfinished output and checksums under names that start with _ or .
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(part.startswith(("_", ".")) for part in path.relative_to(folder).parts)
    )
    if not paths:
        raise InputError(f"{name}: is a folder with no .parquet files. Pass the files in it.")
    return paths
