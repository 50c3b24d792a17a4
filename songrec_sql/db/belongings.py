"""Carries what a user's SQL left on one connection to a connection of another instance."""

from __future__ import annotations

import logging

import duckdb

from songrec_sql.db.engine import Engine
from songrec_sql.db.expressions import identifier, literal

log = logging.getLogger("songrec_sql")

LOST = "A variable or temporary table did not outlast a write to the store. %s"
OUR_TABLES = ("staged_history", "staged_plays")


class Belongings:
    """Variables, and temporary tables and views."""

    def __init__(self, engine: Engine) -> None:
        self._statements: list[str] = []
        self._files: dict[str, bytes] = {}
        try:
            self._pack(engine)
        except (duckdb.Error, OSError) as error:
            log.warning(LOST, error)

    def _pack(self, engine: Engine) -> None:
        for name, kind in engine.rows("SELECT name, type FROM duckdb_variables()"):
            [(text,)] = engine.rows(f"SELECT getvariable({literal(name)})::VARCHAR")
            value = "NULL" if text is None else f"{literal(text)}::{kind}"
            self._statements.append(f"SET VARIABLE {identifier(name)} = {value}")
        for name, statement, is_table in engine.run("store/temporary_objects"):
            if name in OUR_TABLES or name.startswith(("songrec_", "ease_")):
                continue
            self._statements.append(statement)
            if is_table:
                file = engine.scratch() / "table.parquet"
                engine.rows(f"COPY temp.{identifier(name)} TO {literal(str(file))}")
                self._files[name] = file.read_bytes()

    def unpack(self, engine: Engine) -> None:
        try:
            for statement in self._statements:
                engine.rows(statement)
            for name, content in self._files.items():
                file = engine.scratch() / "table.parquet"
                file.write_bytes(content)
                engine.rows(f"COPY temp.{identifier(name)} FROM {literal(str(file))}")
                file.unlink()
        except (duckdb.Error, OSError) as error:
            log.warning(LOST, error)
