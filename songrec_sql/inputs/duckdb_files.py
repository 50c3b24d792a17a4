"""DuckDB files, opened apart from the store so that a query sees their tables and no others."""

from __future__ import annotations

from typing import TYPE_CHECKING

import duckdb

from songrec_sql.db.expressions import identifier
from songrec_sql.db.templates import render
from songrec_sql.errors import InputError
from songrec_sql.inputs.files import File, new_path
from songrec_sql.inputs.frames import fields_of, sample_of
from songrec_sql.inputs.options import Scratch
from songrec_sql.inputs.snapshots import Database, Snapshot, private_copy

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class DuckdbFile(Database):
    kind = "DuckDB"

    def __init__(self, connection: DuckDBPyConnection, file: File, scratch: Scratch) -> None:
        self._connection, self._name, self._scratch = connection, file.name, scratch
        with connection.cursor() as cursor:
            config = dict(cursor.execute(render("staging/duckdb_resources")).fetchall())
        # A folder of its own also keeps DuckDB from sharing a connection that is already open.
        config["temp_directory"] = str(new_path(scratch))
        try:
            self._database = duckdb.connect(file.path.absolute(), read_only=True, config=config)
        except (duckdb.IOException, duckdb.ConnectionException, duckdb.BinderException):
            copy = private_copy(file, ".wal", scratch)  # Its writer locks out every reader.
            self._database = duckdb.connect(copy, read_only=True, config=config)
        self._tables = {
            table if schema == "main" else f"{schema}.{table}": (catalog, schema, table)
            for catalog, schema, table in self._database.execute(
                render("staging/duckdb_tables")
            ).fetchall()
        }

    def tables(self) -> list[str]:
        return list(self._tables)

    def query_for(self, table: str) -> str:
        return f"FROM {'.'.join(map(identifier, self._tables[table]))}"

    def columns(self, query: str) -> list[str]:
        try:
            kinds = [statement.type for statement in self._database.extract_statements(query)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise InputError(f"{self._name}: --query must be one SELECT.")
            return self._database.sql(query).columns
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self._name}: cannot be read as DuckDB: {cause}") from None

    def snapshot(self, query: str, *, is_metadata: bool) -> Snapshot:
        self.columns(query)
        path, rows = new_path(self._scratch), self._database.sql(f"FROM (\n{query}\n)")
        cells = [  # Parquet would round the widest integers.
            f"{column}::VARCHAR AS {column}" if "HUGEINT" in kind else column
            for name, kind in fields_of(rows)
            for column in [identifier(name)]
        ]
        rows.select(", ".join(cells)).write_parquet(str(path))
        relation = render("staging/read_database_copy", path=path)
        copy = self._database.sql(relation)
        return Snapshot(
            self._connection, fields_of(copy), sample_of(copy), lambda: relation, is_typed=True
        )

    def close(self) -> None:
        self._database.close()
