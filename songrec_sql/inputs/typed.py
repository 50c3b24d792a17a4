"""DataFrames."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from songrec_sql.errors import InputError
from songrec_sql.inputs.table import Columns, Table, shown
from songrec_sql.inputs.table import scan_typed as _scan

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection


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
