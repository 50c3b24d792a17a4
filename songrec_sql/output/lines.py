"""CSV, JSON and JSON Lines.

SQL makes each row's line. DuckDB copies the lines to a file, or Python passes them to a stream,
so both get the same text.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from songrec_sql.db.templates import identifier, literal
from songrec_sql.output.result import Result, fill, is_number
from songrec_sql.output.terminal import escape_controls, terminal_text

_ARRAY_START, _ARRAY_COMMA, _ARRAY_END = "[\n", ",\n", "\n]\n"


def copy(result: Result, format: str, path: Path) -> None:
    """Writes the result to a file."""
    header, framing = "line", "HEADER false"
    if format == "csv":
        header, framing = _csv_header(result), "HEADER true"
    elif format == "json":
        framing += (
            f", PREFIX {literal(_ARRAY_START)}, NEW_LINE {literal(_ARRAY_COMMA)}"
            f", SUFFIX {literal(_ARRAY_END)}"
        )
    lines = _lines_query(result, format)
    result.connection.execute(
        fill(
            "copy_lines",
            lines=lines,
            header=identifier(header),
            framing=framing,
            path=literal(path),
        )
    )


def chunks(result: Result, format: str) -> Iterator[str]:
    """The text that `copy` would write, a batch of rows at a time."""
    header = _csv_header(result) + "\n" if format == "csv" else ""
    batches = result.batches(_lines_query(result, format))
    if format == "json":
        yield _ARRAY_START
        for number, batch in enumerate(batches):
            yield _ARRAY_COMMA * bool(number) + _ARRAY_COMMA.join([line for (line,) in batch])
        yield _ARRAY_END
    else:
        yield header
        for batch in batches:
            yield "\n".join([line for (line,) in batch]) + "\n"


def for_terminal(chunk: str, format: str) -> str:
    """The chunk without control characters. JSON still parses to the same values."""
    if format == "csv":
        return escape_controls(chunk, lambda c: c if c == "\t" else terminal_text(c))
    return escape_controls(chunk, lambda control: f"\\u{ord(control):04x}")


def _lines_query(result: Result, format: str) -> str:
    if format == "csv":
        fields = (_csv_field(identifier(name), type) for name, type in result.columns.items())
        return result.sql("csv_lines", fields=", ',', ".join(fields))
    # DuckDB 1.5 would round a BIGNUM on its way into JSON.
    members = (
        f"{identifier(name)}: {identifier(name)}{'::VARCHAR::JSON' if type == 'BIGNUM' else ''}"
        for name, type in result.columns.items()
    )
    return result.sql("json_lines", members=", ".join(members))


def _csv_field(value: str, type: str) -> str:
    return value if is_number(type) else fill("csv_text", text=f"{value}::VARCHAR")


def _csv_header(result: Result) -> str:
    """Names are users' text too, so they go through the same SQL as values."""
    names = Result(result.connection, f"(VALUES ({', '.join(map(literal, result.columns))}))")
    [[(header,)]] = names.batches(_lines_query(names, "csv"))
    return str(header)
