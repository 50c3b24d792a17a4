"""Small text files with one item to a line."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs import documents
from songrec_sql.inputs.files import decoded, display_name, read_bytes, refuse_binary
from songrec_sql.inputs.layout import normal_name
from songrec_sql.inputs.options import Location, log
from songrec_sql.inputs.table import shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_GUARDED = re.compile(r"'+(.*?)[-=+@\uff0d\uff1d\uff0b\uff20].", re.DOTALL)
_NO_FORMULA = re.compile(r"'+[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_MISMATCH = re.compile(r"ERROR:\s*<(\S+)\s+([^\s>]+)>")


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold something, each with its number and without the space around it."""
    # Not splitlines, which also breaks at control characters that occur in titles.
    stripped = (line.strip(" \t\ufeff\x1a") for line in text.split("\n"))
    return [(number, line) for number, line in enumerate(stripped, 1) if line]


def read_ids(path: Location, encoding: str = "utf-8", column: str = "song_id") -> list[str]:
    """The ids or names in a file that has one to a line, or in its `column` if it has a header."""
    name = display_name(path)
    with decoded(name, io.BytesIO(read_bytes(path)), encoding) as text:
        content = refuse_binary(name, text.read(), encoding)
    if column == "song_id" and (kind := documents.kind_of(name, content)):
        return documents.song_names(name, kind, content)
    lines = [line for _, line in filled_lines(content)]
    for separator in ",;\t":
        header = [normal_name(cell) for line in lines[:1] for cell in line.split(separator)]
        if len(header) > 1 and normal_name(column) in header:
            at = header.index(normal_name(column))
            ids = [row[at] for row in csv.reader(lines[1:], delimiter=separator) if row[at:]]
            return list(map(_unguarded, ids)) if separator == "," else ids
    return listed(lines, column)


def listed(lines: list[str], column: str) -> list[str]:
    """The values of a list. Under the header `column` it is a CSV file, perhaps our own."""
    ids = [quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(s)) else s for s in lines]
    has_header = ids and normal_name(ids[0]) == normal_name(column)
    return list(map(_unguarded, ids[1:])) if has_header else ids


def _unguarded(text: str) -> str:
    """The text without the apostrophe that sql/output/csv_text.sql puts before a formula."""
    match = None if _NO_FORMULA.fullmatch(text) else _GUARDED.match(text)
    is_guarded = match and all(unicodedata.category(blank)[0] in "ZC" for blank in match[1])
    return text[1:] if is_guarded else text


def stage_mismatches(connection: DuckDBPyConnection, path: Location | None) -> None:
    """Makes the temporary table `staged_mismatches(song_id, track_id)` from sid_mismatches.txt."""
    pairs = []
    if path is not None:
        # Only the ids are read, and they are ASCII, so the titles may be in any encoding.
        text = read_bytes(path).decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        for number, line in filled_lines(text):
            if not (match := _MISMATCH.match(line)):
                raise InputError(
                    f"{display_name(path)}, line {number}: expected 'ERROR: <song_id track_id>' "
                    f"but found {shown(line)}. --mismatches takes the file sid_mismatches.txt."
                )
            pairs.append(match.groups())
        log.info("%s: read %s wrongly matched track(s)", display_name(path), f"{len(pairs):,}")
    connection.execute(render("staging/mismatches", pairs=json.dumps(pairs)))
