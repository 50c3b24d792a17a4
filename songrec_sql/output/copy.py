"""CSV, JSON, JSON Lines and Parquet, which DuckDB's COPY writes to a file or into a pipe."""

import os
import re
import select
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from songrec_sql.db import progress
from songrec_sql.db.expressions import identifier, literal
from songrec_sql.output.result import Result, is_number, is_reasons, sql_file

# COPY's own JSON would hold NaN, so JSON is copied as finished lines.
_LINES = "FORMAT csv, COMPRESSION none, HEADER false, QUOTE '', ESCAPE ''"
OPTIONS = {
    "csv": "FORMAT csv, COMPRESSION none",
    "json": f"{_LINES}, PREFIX '[\n', NEW_LINE ',\n', SUFFIX '\n]\n'",
    "jsonl": _LINES,
    "parquet": "FORMAT parquet",
}
# Quoted field names and enum values are matched only to be left alone.
_HUGE_INTEGER = re.compile(r"""("[^"]*"|'[^']*')|\bU?HUGEINT\b""")
_OPEN_FILES = Path("/dev/fd")
_BLOCK_BYTES = 1 << 16


def to_file(result: Result, format: str, path: Path) -> None:
    names: Iterable[str] = result.columns
    if format == "csv":  # Names are users' text too.
        header = Result(result.connection, f"VALUES ({', '.join(map(literal, names))})")
        [names] = result.connection.execute(header.then(sql_file("csv_text")).query).fetchall()
    values = ", ".join(
        f"{identifier(name)}{_cast(format, name, type)} AS {identifier(shown)}"
        for (name, type), shown in zip(result.columns.items(), names, strict=True)
    )
    rows = result.then(f"SELECT {values}")
    if format == "csv":
        rows = rows.then(sql_file("csv_text"))
    elif format != "parquet":
        rows = rows.then("SELECT to_json(struct_pack(*COLUMNS(*)))::VARCHAR AS line")
        rows = rows.then(sql_file("json_lines"))
    result.connection.execute(
        f"COPY ({rows.query}) TO {literal(path)} ({OPTIONS[format]}, USE_TMP_FILE false)"
    )


def blocks(
    result: Result, format: str, scratch: Callable[[], Path]
) -> Generator[bytes, None, None]:
    """What `to_file` writes, in blocks of whole lines. Closing this stops the query."""
    if not _OPEN_FILES.is_dir():  # Windows has no name for a pipe that DuckDB can open.
        to_file(result, format, whole := scratch() / "result")
        with whole.open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK_BYTES) + file.readline(), b"")
        return
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as pipe, ThreadPoolExecutor(1) as thread:
        copying = thread.submit(to_file, result, format, _OPEN_FILES / str(writer))
        copying.add_done_callback(lambda _: os.close(writer))
        try:
            with progress.of_queries("Working", result.connection):
                pipe.peek()
            # The last block waits for the verdict: a failure may have left a header or half a row.
            while (block := pipe.read(_BLOCK_BYTES) + pipe.readline()) and pipe.peek():
                yield block
            copying.result()
            yield block
        finally:
            while not copying.done():  # It may be waiting for room in the pipe.
                result.connection.interrupt()
                if select.select([pipe], [], [], 0.05)[0]:
                    pipe.read1()


def _cast(format: str, name: str, type: str) -> str:
    if format == "csv":
        return "" if is_number(type) else "::JSON" * is_reasons(name, type) + "::VARCHAR"
    if format == "parquet":
        # DuckDB would round a 128-bit integer, which any sum of counts is, to a double.
        exact = _HUGE_INTEGER.sub(lambda match: match[1] or "DECIMAL(38, 0)", type)
        return "" if exact == type else f"::{exact}"
    return "::VARCHAR::JSON" if type == "BIGNUM" else ""  # DuckDB 1.5 would round it.
