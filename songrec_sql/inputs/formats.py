"""Opens a source as the kind of table that its content, not its name, shows it to be."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from songrec_sql.errors import InputError
from songrec_sql.inputs import documents
from songrec_sql.inputs.databases import open_database
from songrec_sql.inputs.delimited import DelimitedTable, read_layout
from songrec_sql.inputs.files import (
    File,
    display_name,
    is_utf8,
    is_zip,
    local_file,
    nameable,
    reading,
    refuse_swollen,
    unpacked,
    unzipped,
)
from songrec_sql.inputs.frames import open_frame
from songrec_sql.inputs.json_files import JSON_START, JsonTable
from songrec_sql.inputs.options import ReadOptions, Scratch, Source, log
from songrec_sql.inputs.parquet import ParquetTable
from songrec_sql.inputs.table import Table, shown, unreadable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# In a zip or a folder, a file named so must be readable. Any other may be a PDF or an image.
_DATA_NAME = re.compile(
    r"(?i)\.(csv|tsv|txt|dat|log|jsonl?|ndjson|parquet|[xj]spf)(\.(gz|zst|bz2|xz))?$"
)
_OF_A_SHEET: ReadOptions = {"encoding": "utf-8", "delimiter": ","}
# Their Parquet files also hold rows that were since deleted or rewritten.
_LAKES = {"Delta Lake": "_delta_log", "Hudi": ".hoodie", "Iceberg": "*.metadata.json"}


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
    if not isinstance(source, str | os.PathLike):
        return [open_frame(connection, source)]

    def open_file(file: File) -> Table:
        how: ReadOptions = {**options, **_OF_A_SHEET} if file.is_sheet else options
        with _opening(file.name):
            return _open_file(connection, file, names, how, scratch, role)

    name = display_name(source)
    with _opening(name):
        if source not in ("-", "") and Path(source).is_dir():
            folder = nameable(Path(source).resolve(), scratch)
            paths = _files_in(name, folder)
            if parquet := [path for path in paths if path.suffix.lower() in (".parquet", ".pq")]:
                if others := len(paths) - len(parquet):
                    log.warning("%s: left out %d file(s) that are not Parquet", name, others)
                return [ParquetTable(connection, name, parquet, folder)]
            files = [
                File(display_name(Path(source) / path.relative_to(folder)), nameable(path, scratch))
                for path in paths
            ]
        elif is_zip(file := local_file(source, scratch)):
            files = [file]
        else:
            return [open_file(file)]
        files, tables = [inner for file in files for inner in _inside(file, scratch)], []
        _refuse_lake(name, [Path(file.name) for file in files])
        if (sheet := options.get("table")) and any(file.is_sheet for file in files):
            files = [
                f for f in files if f.is_sheet and f.name.lower().endswith(f"/{sheet.lower()}")
            ]
            if not files:
                raise InputError(f"{name}: has no sheet {shown(sheet)}.")
        for file in files:
            try:
                tables.append(open_file(unpacked(file, scratch)))
            except InputError as error:
                if len(files) == 1 or _DATA_NAME.search(file.name):
                    raise
                log.info("%s: left out, as it is no table", file.name)
                log.debug("%s", error)
    if not tables:
        raise InputError(f"{name}: holds no text, JSON or .parquet files.")
    for table in tables:
        table.is_member = len(files) > 1
    return tables


def _inside(outer: File, scratch: Scratch) -> list[File]:
    """The file or, of a zip, the files and sheets at any depth."""
    waiting, found, size = [outer], [], 0
    while waiting:
        if not is_zip(file := waiting.pop(0)):
            found.append(file)
            continue
        members = unzipped(file, scratch)
        if members is None:
            found += documents.sheets(file, scratch)
            continue
        refuse_swollen(outer, size := size + sum(member.size for member in members))
        waiting[:0] = members
    return found


@contextmanager
def _opening(name: str) -> Iterator[None]:
    try:
        with reading(name):
            yield
    except duckdb.Error as error:
        raise unreadable(name, error) from None


def _open_file(
    connection: DuckDBPyConnection,
    file: File,
    names: Collection[str],
    options: ReadOptions,
    scratch: Scratch,
    role: str,
) -> Table:
    start, encoding = file.start(512), options.get("encoding") or "utf-8"
    if re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", start):
        return ParquetTable(connection, file.name, [file.path], folder=None)
    if start.startswith(b"SQLite format 3\0") or start[8:12] == b"DUCK":
        return open_database(connection, file, names, options, scratch, role)
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{file.name}: is a tar archive. Unpack it with tar -xf, and pass that.")
    if start.startswith(b"%PDF-"):
        raise InputError(f"{file.name}: is a PDF document, not a table.")
    if is_utf8(encoding) and file.end(1) == b"\0" and b"\0" not in start.rstrip(b"\0"):
        raise InputError(
            f"{file.name}: ends in NUL bytes, as after a crash or an unfinished download. "
            "Fetch it again, or cut them off."
        )
    with file.text(encoding) as text:
        head = text.read(4096)
    is_metadata = role == "metadata"
    if kind := documents.kind_of(file.name, head):
        lines = documents.as_json_lines(file, kind, encoding, scratch)
        if not lines.size:
            return EmptyTable(file)
        table = JsonTable(connection, lines, "utf-8", scratch, whole_lists=is_metadata)
        table.format, table.unit, table.holds_totals = kind, "song", kind.startswith("iTunes")
        return table
    if JSON_START.match(head):
        return JsonTable(connection, file, encoding, scratch, whole_lists=is_metadata)
    if "".join(head.split()) in ("[]", "{}") or not (
        layout := read_layout(file, encoding, names, options, is_metadata=is_metadata)
    ):
        return EmptyTable(file)
    return DelimitedTable(file, layout, encoding, scratch)


def _files_in(name: str, folder: Path) -> list[Path]:
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    _refuse_lake(name, inside)
    # Spark and its kin keep unfinished output and checksums under names that start with _ or .
    shown = [path for path in inside if not any(part[0] in "_." for part in path.parts)]
    return [folder / path for path in shown if (folder / path).is_file()]


def _refuse_lake(name: str, paths: list[Path]) -> None:
    for lake, mark in _LAKES.items():
        if any(fnmatch.filter(path.parts, mark) for path in paths):
            raise InputError(
                f"{name}: holds a table of {lake}, whose files keep deleted rows too. "
                "Export the table as Parquet or CSV, and pass that."
            )
