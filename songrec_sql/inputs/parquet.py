"""A Parquet file, or a folder of them."""

from __future__ import annotations

from base64 import b64decode
from copy import copy
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from songrec_sql.db.templates import render
from songrec_sql.inputs.table import SAMPLE_ROWS, Columns, Table, scan_typed

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


TICKS_IN = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def _ticks_per_second(arrow_schema: bytes) -> dict[str, int]:
    """For each column of durations. DuckDB sees bare integers. A damaged schema has none."""
    import pyarrow as pa

    try:
        fields = pa.ipc.read_schema(pa.py_buffer(b64decode(arrow_schema)))
    except (ValueError, OSError):
        return {}
    return {f.name: TICKS_IN[f.type.unit] for f in fields if pa.types.is_duration(f.type)}


class ParquetTable(Table):
    def __init__(
        self, connection: DuckDBPyConnection, name: str, paths: list[Path], folder: Path | None
    ) -> None:
        self.name, self.paths, self.folder = name, paths, folder
        self.format = f"a folder of {len(paths)} Parquet file(s)" if folder else "Parquet"
        self._keys: list[str] = []
        schemas = connection.execute(render("staging/arrow_schemas", paths=paths)).fetchall()
        units = {schema: _ticks_per_second(schema) for schema in {schema for _, schema in schemas}}
        self._durations = {Path(file).absolute(): units[schema] for file, schema in schemas}
        if folder:
            parts = (
                part for path in paths for part in path.parent.relative_to(folder.parent).parts
            )
            keys = {part.partition("=")[0] for part in parts if "=" in part[1:]}
            self._keys = sorted(keys - set(connection.sql(self._relation).columns))
        rows = connection.sql(self._relation)
        self.header = rows.columns
        self._fields = list(zip(rows.columns, map(str, rows.types), strict=True))
        texts = rows.limit(SAMPLE_ROWS).project("coalesce(COLUMNS(*)::VARCHAR, '')")
        self.sample = texts.fetchall()

    @property
    def _relation(self) -> str:
        above = str(self.folder.parent) if self.folder else None
        runs = groupby(self.paths, lambda path: self._durations.get(path.absolute(), {}))
        return "\nUNION ALL BY NAME\n".join(
            render(
                "staging/read_parquet", paths=[*run], durations=units, keys=self._keys, above=above
            )
            for units, run in runs
        )

    def only(self, paths: list[Path]) -> ParquetTable:
        """The same columns, from some of the files."""
        table = copy(self)
        table.paths = paths
        return table

    def keys_of(self, path: Path) -> str:
        parts = path.parent.relative_to(self.folder.parent).parts if self.folder else ()
        return ascii([part for part in parts if "=" in part[1:]]) if self._keys else ""

    def type_of(self, position: int) -> str | None:
        name, type = self._fields[position]
        return None if name in self._keys else type

    def scan(self, connection: DuckDBPyConnection, columns: Columns) -> str:
        return scan_typed(self.name, self._fields, columns, relation=self._relation)
