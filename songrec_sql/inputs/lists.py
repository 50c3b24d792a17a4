"""Small text files with one item to a line."""

from __future__ import annotations

import csv
import io
import json
import re
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import decoded, display_name, read_bytes, refuse_binary
from songrec_sql.inputs.layout import normal_name
from songrec_sql.inputs.options import Location, log
from songrec_sql.inputs.table import shown

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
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
        lines = [line for _, line in filled_lines(refuse_binary(name, text.read(), encoding))]
    for separator in ",;\t":
        header = [normal_name(cell) for line in lines[:1] for cell in line.split(separator)]
        if len(header) > 1 and normal_name(column) in header:
            at = header.index(normal_name(column))
            return [row[at] for row in csv.reader(lines[1:], delimiter=separator) if row[at:]]
    if lines and normal_name(lines[0]) == normal_name(column):
        del lines[0]
    return [quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(s)) else s for s in lines]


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
