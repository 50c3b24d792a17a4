"""Copies a database row by row, which leaves behind the bytes of whatever was deleted."""

from __future__ import annotations

import re
from typing import Any

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import identifier
from songrec_sql.errors import StoreError

PRIVATE_SCHEMA = re.compile("songrec_[0-9a-f]{8}")


def copy(engine: Engine, source: str, target: str, *, only_own: bool = False) -> None:
    """Fills an empty database, and spoils the source. `only_own` leaves out the private schema.

    COPY FROM DATABASE alone fails on foreign keys, and on defaults that call a macro.
    """
    engine.rows(f"USE {source}.main")
    tables, defaults = [], []
    for schema, name, columns, links in engine.run("store/linked_tables"):
        table, stored = f"{identifier(schema)}.{identifier(name)}", []
        for column, default in columns:
            if default and _is_generated(engine, f"{source}.{table}", column):
                continue
            stored.append(column)
            if default and "(" in default:
                change = f"{table} ALTER {identifier(column)}"
                engine.rows(f"ALTER TABLE {source}.{change} DROP DEFAULT")
                defaults.append(f"ALTER TABLE {target}.{change} SET DEFAULT {default}")
        if not (only_own and PRIVATE_SCHEMA.fullmatch(schema)):
            tables.append((table, stored, links))
    engine.rows(f"USE {target}.main; COPY FROM DATABASE {source} TO {target} (SCHEMA)")
    for statement in defaults:
        engine.rows(statement)
    for table, stored, links in tables:
        _fill(engine, source=source, target=target, table=table, columns=stored, links=links)
    if only_own:
        schemas = f"SELECT schema_name FROM duckdb_schemas() WHERE database_name = '{target}'"
        for (schema,) in engine.rows(schemas):
            if PRIVATE_SCHEMA.fullmatch(schema):
                engine.rows(f"DROP SCHEMA {schema} CASCADE")


def _is_generated(engine: Engine, table: str, column: str) -> bool:
    try:
        engine.rows(f"EXPLAIN INSERT INTO {table} ({identifier(column)}) SELECT NULL")
    except duckdb.BinderException:
        return True
    return False


def _fill(engine: Engine, **context: Any) -> None:
    """A table that refers to itself is filled a generation at a time."""
    [(added,)] = engine.run("store/copy", **context)
    if not context["links"]:
        return
    [(missing,)] = engine.rows("SELECT count(*) FROM {source}.{table}".format(**context))
    while missing := missing - added:
        [(added,)] = engine.run("store/copy", **context)
        if not added:
            raise StoreError(
                f"Rows of your table {context['table']} refer to each other in a circle, "
                "which DuckDB cannot copy. Break the circle, and try again."
            )
