"""Finds durations in the Arrow schema that pandas, Polars and pyarrow put in a Parquet file.

Parquet holds a duration as a bare integer, and DuckDB ignores the schema that has its unit.
The schema is a FlatBuffer, laid out by Arrow's Message.fbs and Schema.fbs.
"""

from __future__ import annotations

import struct
from base64 import b64decode

# The places of fields in their tables, and the code of the type.
_HEADER, _FIELDS, _NAME, _TYPE_CODE, _TYPE, _UNIT = 2, 1, 0, 2, 3, 0
_DURATION = 18


def ticks_per_second(encoded_schema: bytes) -> dict[str, int]:
    """The unit of each column of durations. A damaged schema has none."""
    try:
        return _durations(b64decode(encoded_schema))
    except (ValueError, struct.error):
        return {}


def _durations(data: bytes) -> dict[str, int]:
    def number(kind: str, at: int) -> int:
        return int(struct.unpack_from(f"<{kind}", data, at)[0])

    def follow(at: int) -> int:
        return at + number("I", at)

    def find(table: int, place: int) -> int:
        """Where a table's field is, or 0 if it has its default value."""
        offsets, entry = table - number("i", table), 4 + 2 * place
        offset = number("H", offsets + entry) if entry < number("H", offsets) else 0
        return offset and table + offset

    message = follow(8 if data.startswith(b"\xff" * 4) else 4)
    fields = follow(find(follow(find(message, _HEADER)), _FIELDS))
    units = {}
    for index in range(number("I", fields)):
        field = follow(fields + 4 + 4 * index)
        if number("B", find(field, _TYPE_CODE)) == _DURATION:
            name, unit = follow(find(field, _NAME)), find(follow(find(field, _TYPE)), _UNIT)
            text = data[name + 4 : name + 4 + number("I", name)].decode()
            units[text] = 1000 ** (number("B", unit) if unit else 1)
    return units
