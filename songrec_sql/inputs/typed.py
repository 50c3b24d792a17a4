"""Inputs whose columns come with names and types: Parquet, JSON and DataFrames."""

from __future__ import annotations

import codecs
import os
import re
import shutil
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import BLOCK_BYTES, File, is_utf8, new_path
from songrec_sql.inputs.options import Scratch
from songrec_sql.inputs.table import Columns, Table, shown

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

_NESTED = re.compile(r"STRUCT|MAP|UNION|.*\]$")


def _scan(name: str, fields: Sequence[tuple[str, str]], columns: Columns, **source: object) -> str:
    for position in columns.values():
        if position is not None and _NESTED.match(fields[position][1]):
            raise InputError(
                f"{name}: column {shown(fields[position][0])} holds lists or records. "
                "Unnest it, so that a row has one value in each column."
            )
    return render("staging/scan_typed", fields=fields, columns=columns, **source)


class ParquetTable(Table):
    def __init__(
        self, connection: DuckDBPyConnection, name: str, paths: list[Path], is_folder: bool
    ) -> None:
        self.name, self.paths = name, paths
        self.format = f"a folder of {len(paths)} Parquet file(s)" if is_folder else "Parquet"
        self._relation = render("staging/read_parquet", paths=paths, partitioned=is_folder)
        rows = connection.sql(self._relation)
        self.header = rows.columns
        self._fields = list(zip(rows.columns, map(str, rows.types), strict=True))

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        return _scan(self.name, self._fields, columns, relation=self._relation)


class JsonTable(Table):
    """JSON Lines, or one array of objects. The keys of the first objects are the columns."""

    def __init__(
        self, connection: DuckDBPyConnection, file: File, encoding: str, scratch: Scratch
    ) -> None:
        self.name, self.paths, self._path = file.name, [file.path], file.path
        with file.text(encoding) as text:
            head = text.read(BLOCK_BYTES)
            has_mark = file.start().startswith(codecs.BOM_UTF8)
            if has_mark or not is_utf8(encoding) or text.newlines == "\r":
                self._path = new_path(scratch)
                with self._path.open("w", encoding="utf-8") as copy:
                    copy.write(head)
                    shutil.copyfileobj(text, copy)
        self._is_array = head.lstrip().startswith("[")
        self.format, self.unit = ("JSON", "row") if self._is_array else ("JSON Lines", "line")
        keys = render("staging/json_keys", path=self._path, is_array=self._is_array)
        self.header = [key for (key,) in connection.execute(keys).fetchall()]
        if not self.header:
            raise InputError(f"{self.name}: is not valid JSON Lines. Write one object to a line.")

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        keys = self.header or ()
        wanted = sorted({keys[position] for position in columns.values() if position is not None})
        rows = render("staging/read_json", path=self._path, is_array=self._is_array, keys=wanted)
        return _scan(self.name, [(key, "VARCHAR") for key in keys], columns, relation=rows)

    def number_of(self, row: int) -> int:
        if self._is_array:
            return row
        with self._path.open("rb") as lines:
            filled = (number for number, line in enumerate(lines, 1) if line.strip())
            return next(islice(filled, row - 1, None), row)


class FrameTable(Table):
    format = "a DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        if any(name is not None for name in frame.index.names):
            levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
            frame = frame.reset_index(level=levels) if levels else frame
        self.name, self._frame = "DataFrame", frame
        self.header = [str(label) for label in frame.columns]
        self._prepared: dict[int, pd.Series[Any]] = {}
        self._views: list[str] = []

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        import pandas as pd

        positions = sorted({position for position in columns.values() if position is not None})
        for position in set(positions) - set(self._prepared):
            self._prepared[position] = _plain(self._frame.iloc[:, position])
        view = f"staged_frame_{os.urandom(8).hex()}"
        wanted = {f"column_{position}": self._prepared[position] for position in positions}
        connection.register(view, pd.DataFrame(wanted, copy=False))
        self._views.append(view)
        rows = connection.view(view)
        fields = list(zip(rows.columns, map(str, rows.types), strict=True))
        renumbered = {k: None if at is None else positions.index(at) for k, at in columns.items()}
        return _scan(self.name, fields, renumbered, view=view)

    def release(self, connection: DuckDBPyConnection) -> None:
        while self._views:
            connection.unregister(self._views.pop())

    def digest(self) -> str:
        import pandas as pd
        import xxhash

        digest = xxhash.xxh3_128()
        for position, name in enumerate(self.header or ()):
            column = self._frame.iloc[:, position]
            column = column.astype(str) if column.dtype == object else column
            digest.update(name.encode(errors="replace"))
            digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
        return digest.hexdigest()


def _plain(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column as numbers or as text, since DuckDB guesses other types from a sample."""
    import numpy as np
    import pandas as pd

    column = column.reset_index(drop=True)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf" and column.dtype != "f2":
        # DuckDB 1.5 cannot scan an array that runs backwards, as in frame[::-1].
        return pd.Series(np.ascontiguousarray(column), copy=False)
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise InputError(
            f"DataFrame: column {shown(str(column.name))} holds lists or records. "
            "Explode it, so that a row has one value in each column."
        ) from None
    # A missing value has the code -1, which takes the None at the end.
    texts = np.array([*map(_text, values.tolist()), None], dtype=object)
    return pd.Series(texts[codes], dtype=object, copy=False)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
