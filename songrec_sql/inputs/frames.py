"""Tables in memory: pandas and Polars frames, Arrow tables and DuckDB relations."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import duckdb

from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.table import (
    CELL,
    SAMPLE_ROWS,
    Columns,
    Table,
    is_nested,
    scan_typed,
    shown,
    unreadable,
)

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_PANDAS_TYPES = {
    "empty": None,
    "integer": "BIGINT",
    "floating": "DOUBLE",
    "mixed-integer-float": "DOUBLE",
    "decimal": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "datetime64": "TIMESTAMP",
}


def is_frame(source: object) -> bool:
    # Asks the type, since a LazyFrame works out its schema to answer for `columns`.
    return any(hasattr(type(source), name) for name in ("columns", "__arrow_c_stream__"))


def open_frame(connection: DuckDBPyConnection, source: Any) -> Table:
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        return PandasTable(source)
    if hasattr(type(source), "collect_schema") and hasattr(source, "collect"):
        source = source.collect()
    if (polars := sys.modules.get("polars")) and isinstance(source, polars.DataFrame):
        source = source.with_columns(column.cast(_typed(polars, column.dtype)) for column in source)
    if not hasattr(source, "__arrow_c_stream__"):
        raise InputError(
            "Expected a path, a pandas or Polars DataFrame, an Arrow table or a DuckDB relation, "
            f"not {type(source).__name__}."
        )
    try:
        return ArrowTable(connection, source)
    except duckdb.Error as error:
        raise unreadable(FrameTable.name, error) from None


def _typed(polars: Any, type: Any) -> Any:
    """A Polars type with text in place of Null, which DuckDB 2.0 refuses as Polars sends it."""
    if type == polars.Struct:
        return polars.Struct({field.name: _typed(polars, field.dtype) for field in type.fields})
    if type == polars.List:
        return polars.List(_typed(polars, type.inner))
    return polars.String if type == polars.Null else type


def fields_of(rows: DuckDBPyRelation) -> list[tuple[str, str]]:
    return list(zip(rows.columns, map(str, rows.types), strict=True))


def sample_of(rows: DuckDBPyRelation) -> list[list[str]]:
    first = rows.limit(SAMPLE_ROWS).select("COLUMNS(*)::VARCHAR").fetchall()
    return [[cell or "" for cell in row] for row in first]


class FrameTable(Table):
    name, format = "DataFrame", "a DataFrame"

    def __init__(self) -> None:
        self._views: list[str] = []

    def _register(self, connection: DuckDBPyConnection, frame: object) -> str:
        view = f"staged_frame_{os.urandom(8).hex()}"
        connection.register(view, frame)
        self._views.append(view)
        return view

    def release(self, connection: DuckDBPyConnection) -> None:
        while self._views:
            connection.unregister(self._views.pop())


class _Stream:
    """Shows DuckDB only a frame's Arrow stream, which it reads without pyarrow or pandas."""

    def __init__(self, frame: Callable[[], Any]) -> None:
        self._frame = frame
        self._streaming: list[Any] = []  # A relation's stream ends when the relation does.

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._streaming.append(self._frame())
        return self._streaming[-1].__arrow_c_stream__()


class ArrowTable(FrameTable):
    def __init__(self, connection: DuckDBPyConnection, frame: Any) -> None:
        super().__init__()
        if hasattr(frame, "read_all"):  # A reader of batches gives them only once.
            frame = frame.read_all()
        self._stream = _Stream(lambda: frame)
        if isinstance(frame, duckdb.DuckDBPyRelation):
            # Run once: it may be slow, or give other rows each time.
            copy = duckdb.connect(config={"temp_directory": ""})
            copy.register("source", self._stream)
            copy.execute("CREATE TABLE frame AS FROM source")
            self._stream = _Stream(lambda: copy.cursor().table("frame"))
        with connection.cursor() as cursor:
            rows = cursor.register("frame", self._stream).view("frame")
            self.header, self._fields, self.sample = rows.columns, fields_of(rows), sample_of(rows)

    def type_of(self, position: int) -> str | None:
        return self._fields[position][1]

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        view = self._register(connection, self._stream)
        rows = render("staging/read_arrow", fields=self._fields, view=view)
        return scan_typed(self.name, self._fields, columns, relation=rows)


class PandasTable(FrameTable):
    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__()
        if any(name is not None for name in frame.index.names):
            levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
            frame = frame.reset_index(level=levels) if levels else frame
        self._frame = frame
        self.header = [str(label) for label in frame.columns]
        first = frame.head(SAMPLE_ROWS)
        self.sample = [
            ["" if is_missing else _text(cell) for cell, is_missing in zip(row, gaps, strict=True)]
            for row, gaps in zip(
                first.astype(object).to_numpy(), first.isna().to_numpy(), strict=True
            )
        ]
        self._prepared: dict[int, pd.Series[Any]] = {}

    def type_of(self, position: int) -> str | None:
        return _type_of(self._frame.iloc[:, position])

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        import pandas as pd

        positions = sorted({position for position in columns.values() if position is not None})
        for position in set(positions) - set(self._prepared):
            column = self._frame.iloc[:, position]
            if f"{CELL}{position}" in columns and is_nested(_type_of(column)):
                column = column.astype(object).map(_json, na_action="ignore")
            self._prepared[position] = _plain(column)
        wanted = {f"column_{position}": self._prepared[position] for position in positions}
        view = self._register(connection, pd.DataFrame(wanted, copy=False))
        renumbered = {k: None if at is None else positions.index(at) for k, at in columns.items()}
        return scan_typed(self.name, fields_of(connection.view(view)), renumbered, view=view)


def _type_of(column: pd.Series[Any]) -> str | None:
    import pandas as pd

    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind.startswith(("mixed", "unknown")) and kind not in _PANDAS_TYPES:
        values = column.dropna().astype(object)
        if any(isinstance(value, dict) for value in values):
            return "MAP"
        if any(map(pd.api.types.is_list_like, values)):
            are_lists = all(map(pd.api.types.is_list_like, values))
            return f"{(are_lists and _type_of(values.explode().dropna())) or 'VARCHAR'}[]"
    return _PANDAS_TYPES.get(kind, "VARCHAR")


def _json(value: object) -> str:
    def plain(item: Any) -> object:
        if isinstance(item, set | frozenset):
            return sorted(item, key=str)
        return item.tolist() if hasattr(item, "tolist") else str(item)

    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=plain)


def _plain(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column as numbers, times or text, since DuckDB guesses other types from a sample."""
    import numpy as np
    import pandas as pd

    column = column.reset_index(drop=True)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)  # To UTC, which a time with no zone is taken to be.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM" and column.dtype != "f2":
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
