"""JSON. DuckDB reads a large, plain file in place, and any other from a flat copy."""

from __future__ import annotations

import io
import json
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TextIO

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import BLOCK_BYTES, File, is_utf8
from songrec_sql.inputs.known import LAYOUTS
from songrec_sql.inputs.options import Scratch
from songrec_sql.inputs.table import (
    SAMPLE_ROWS,
    BadRows,
    Columns,
    TextTable,
    is_read_error,
    scan_typed,
)

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Place = tuple[str, ...]
"""The keys that lead to a value."""

JSON_START = re.compile(r'\s*(\[\s*\]\s*)*(\[\s*)*\{\s*"[^\n]*"\s*:')
# The keys under which exports and pages of an API hold their records.
_HOLDERS = {
    "listens",
    "scrobbles",
    "track",
    "tracks",
    "items",
    "plays",
    "history",
    "data",
    "results",
}
_NESTINGS = [layout.lists for layout in LAYOUTS if layout.lists]
_INNER_LISTS = {outer: [b for a, b in _NESTINGS if a == outer] for outer, _ in _NESTINGS}
_OWNERS = {"user", "user_id", "username"}
# Numbers stay as written, so 1.10 is not 1.1; but 7.0 is 7, as in Parquet.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=lambda _: None
)
_MARK = re.compile(r"[^\s,\x1a\ufeff]")


class JsonTable(TextTable):
    """Nested values are columns too, with names such as `subtitles.0.name`.

    With `whole_lists`, so is each list.
    """

    def __init__(
        self,
        connection: DuckDBPyConnection,
        file: File,
        encoding: str,
        scratch: Scratch,
        *,
        whole_lists: bool,
    ) -> None:
        super().__init__(file, encoding, scratch)
        self._whole_lists = whole_lists
        self._lists: set[Place] = set()
        with file.text(encoding) as text:
            head = text.read(BLOCK_BYTES)
        self._is_array = head.lstrip().startswith("[")
        self._is_lines = not self._is_array and _has_object_lines(head)
        self.format, self.unit = ("JSON Lines", "line") if self._is_lines else ("JSON", "row")
        self._holder: Place = ()
        if file.size <= BLOCK_BYTES or not self._is_plain(connection, head):
            self.make_exact()

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        places = {
            at: place if self.in_place else (str(at),)
            for place, at in self._positions.items()
            if at in columns.values()
        }
        is_array = self._is_array and self.in_place
        rows = render("staging/read_json", path=self._path, is_array=is_array, places=places)
        fields = [(f"column_{at}", "VARCHAR") for at in self._positions.values()]
        return scan_typed(self.name, fields, columns, relation=rows)

    def type_of(self, position: int) -> str | None:
        return "VARCHAR[]" if list(self._positions)[position] in self._lists else None

    def number_of(self, row: int) -> int:
        return row if self.in_place or self.unit == "row" else self._numbers[row - 1]

    def _is_plain(self, connection: DuckDBPyConnection, head: str) -> bool:
        # DuckDB takes an array that is cut after a comma as whole.
        is_whole = self._is_lines or self._file.end(64).rstrip().endswith(b"]")
        self._tidy(io.StringIO(head), io.StringIO(), is_part=True)
        if self._holder or not (is_whole and self._positions and is_utf8(self._encoding)):
            return False
        keys = sorted({place[0] for place in self._positions})
        query = render("staging/json_is_plain", path=self._path, is_array=self._is_array, keys=keys)
        try:
            # On its own cursor, so that a failure does not abort the caller's transaction.
            with connection.cursor() as cursor:
                return cursor.execute(query).fetchall() == [(True,)]
        except duckdb.Error as error:
            if not is_read_error(error):
                raise
            return False

    def _tidy(self, text: TextIO, copy: TextIO, is_part: bool = False) -> BadRows:
        """Writes each record as an object whose keys are the positions of its columns."""
        positions: dict[Place, int] = {}
        malformed, numbers, first = BadRows(), array("q"), list[dict[int, str | None]]()
        try:
            for number, record in self._records(text):
                if not isinstance(record, dict):
                    malformed.add(number, "it cannot be parsed as a JSON object")
                    continue
                row = {
                    positions.setdefault(at, len(positions)): cell
                    for at, cell in self._flat(record)
                }
                copy.write(json.dumps(row, ensure_ascii=False) + "\n")
                numbers.append(number)
                if len(first) < SAMPLE_ROWS:
                    first.append(row)
        except (json.JSONDecodeError, RecursionError) as error:
            if not is_part:
                raise InputError(
                    f"{self.name}, line {getattr(error, 'lineno', 1)}: not valid JSON Lines or "
                    f"JSON ({getattr(error, 'msg', 'nested too deeply')}). Fix or replace it."
                ) from None
        self._positions, self._numbers = positions, numbers
        self.header = [".".join(place) for place in positions]
        self.sample = [[row.get(at) or "" for at in positions.values()] for row in first]
        self.repeats = [
            at
            for place, at in positions.items()
            if any(place[:end] in self._lists for end in range(len(place)))
        ]
        return malformed

    def _flat(
        self, record: dict[str, Any], above: Place = ()
    ) -> Iterator[tuple[Place, str | None]]:
        for key, value in record.items():
            place = (*above, key)
            if value is None or isinstance(value, str):
                yield place, value
            elif isinstance(value, bool):
                yield place, str(value).lower()
            elif not value:
                yield place, None
            elif isinstance(value, dict):
                yield from self._flat(value, place)
            else:
                if self._whole_lists:
                    self._lists.add(place)
                    yield place, json.dumps(value, ensure_ascii=False)
                # Koito lists a name's spellings, and marks the one in use.
                main = (item for item in value if isinstance(item, dict) and item.get("is_primary"))
                yield from self._flat({"0": next(main, value[0])}, place)

    def _records(self, text: TextIO) -> Iterator[tuple[int, object]]:
        values = _lines(text) if self._is_lines else enumerate(_items(text.read()), 1)
        count, names = 0, Counter[str]()
        for at, (number, value) in enumerate(values):
            if at == 0:
                self._holder = _holder(value)
            if not self._holder:
                yield number, value
                continue
            self.format, self.unit = f"JSON, from {'.'.join(self._holder)!r}", "row"
            for record in _unwrapped(value, self._holder):
                for row in _unnested(record, self._holder[-1], names):
                    count += 1
                    yield count, row


def _has_object_lines(head: str) -> bool:
    first, _, rest = head.lstrip().partition("\n")
    # The second line decides if the first is broken, unless the first opens a longer value.
    lines = first if first.rstrip().endswith(("[", "{", ":")) else f"{first}\n{rest[:65536]}"
    return any(isinstance(value, dict) and n < 3 for n, value in _lines(io.StringIO(lines)))


def _lines(text: TextIO) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(text, 1):
        if line := line.strip(" \t\n\x1a\ufeff"):
            value = None
            with suppress(ValueError):
                value = _DECODER.decode(line)
            yield number, value


def _items(text: str) -> Iterator[object]:
    """The values that follow one another, inside any arrays."""
    at = depth = 0
    while mark := _MARK.search(text, at):
        if mark[0] == "[" or (mark[0] == "]" and depth):
            at, depth = mark.end(), depth + (1 if mark[0] == "[" else -1)
        else:
            value, at = _DECODER.raw_decode(text, mark.start())
            yield value
    if depth:
        raise json.JSONDecodeError("it is cut short", text, len(text))


def _holder(value: object, above: Place = ()) -> Place:
    """Where a wrapper holds its records; nowhere, if the value is a record itself."""
    if isinstance(value, dict):
        for key, inner in value.items():
            is_likely = key in _HOLDERS or key in _INNER_LISTS or (len(value) == 1 and not above)
            if is_likely and isinstance(inner, list) and inner and isinstance(inner[0], dict):
                return (*above, key)
            if not above and (place := _holder(inner, (key,))):
                return place
    return ()


def _unnested(record: object, outer: str, names: Counter[str]) -> list[object]:
    """A playlist's songs, each with the playlist's fields. Playlists of one name get numbers."""
    inner = _INNER_LISTS.get(outer, ())
    lists = [record.get(key) for key in inner] if isinstance(record, dict) else []
    songs = next((found for found in lists if isinstance(found, list)), None)
    if songs is None or not isinstance(record, dict):
        return [record]
    names[name := str(record.get("name"))] += 1
    fields = {key: value for key, value in record.items() if isinstance(value, str)}
    fields["name"] = name if names[name] == 1 else f"{name} ({names[name]})"
    return [song | {outer: fields} if isinstance(song, dict) else None for song in songs]


def _unwrapped(page: Any, holder: Place) -> list[object]:
    """The records, each with the user that the page names. Its `count` is not theirs."""
    owner: dict[str, object] = {}
    for key in holder:
        if not isinstance(page, dict):
            return [None]
        owner |= {name: page[name] for name in page if name in _OWNERS}
        page = page.get(key)
    records = page if isinstance(page, list) else [page]
    return [owner | record if isinstance(record, dict) else None for record in records]
