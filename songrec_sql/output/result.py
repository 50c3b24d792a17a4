"""A statement's rows as something to select from, with errors that point into that statement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import duckdb

from songrec_sql.db import progress
from songrec_sql.db.templates import SQL_ROOT

_BATCH_ROWS = 10_000
_HELD_ROWS = "songrec_held_result"
_POINTER = re.compile(r"\n\nLINE (\d+): (.*\n)( *\^+)$")


def sql_file(name: str) -> str:
    """The files in sql/output/ are no templates, which spares a quick command Jinja's import."""
    return (SQL_ROOT / "output" / f"{name}.sql").read_text("utf-8")


class Result:
    """Rows that have not been read yet. Reading them runs the query, so do it once.

    The query is wrapped as text because a DuckDB relation would bind it again at every step.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, query: str) -> None:
        self.connection = connection
        self.query = query

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's type by name, from the plan alone. A repeated name gets a number."""
        described = self.connection.execute(f"DESCRIBE {self.query}").fetchall()
        return {name: type for name, type, *_ in described}

    def then(self, select: str) -> Result:
        """These rows through a SELECT that has no FROM."""
        return Result(self.connection, f"FROM ({self.query})\n{select}")

    def batches(self) -> Iterator[list[tuple[Any, ...]]]:
        """Starts the query, so that an early failure is raised here, and streams its rows."""
        with progress.of_queries("Working", self.connection):
            cursor = self.connection.execute(self.query)
            first = cursor.fetchmany(_BATCH_ROWS)
        rest = iter(lambda: cursor.fetchmany(_BATCH_ROWS), [])
        return chain([first], rest) if first else iter(())


@contextmanager
def result_of(connection: duckdb.DuckDBPyConnection, script: str) -> Iterator[Result | None]:
    """Runs all statements but the last, and gives the last one's rows, or None if it has none."""
    *earlier, text = [s for s in _split(script) if connection.extract_statements(s)] or [""]
    for statement in earlier:
        # DuckDB runs a statement to its end, and drops its rows, only if another follows.
        connection.execute(f"{statement}\n; SELECT 1").fetchall()
    # DuckDB 1.5 rewrites a PRAGMA or a PIVOT as a SELECT, with another text.
    parsed = connection.extract_statements(text)
    if [(s.type.name, s.query.strip()) for s in parsed] == [("SELECT", text.strip())]:
        try:
            yield Result(connection, f"FROM (\n{text}\n)")
        except duckdb.Error as error:
            error.args = (_POINTER.sub(lambda pointer: _unwrapped(pointer, text), str(error)),)
            raise
    elif (relation := connection.sql(text)) is None or _is_empty_receipt(relation):
        yield None
    else:
        # EXPLAIN, CALL, RETURNING and the like are no subquery; DuckDB holds their rows.
        connection.register(_HELD_ROWS, relation)
        try:
            yield Result(connection, f"FROM {_HELD_ROWS}")
        finally:
            connection.unregister(_HELD_ROWS)


def _split(script: str) -> Iterator[str]:
    """Each statement, under enough blank lines for an error to give its line in the script."""
    code = script.encode()
    tokens = duckdb.tokenize(script) if ";" in script else []
    ends = [at for at, _ in tokens if code.startswith(b";", at)]
    for before, end in pairwise([-1, *ends, len(code)]):
        yield "\n" * code.count(b"\n", 0, before + 1) + code[before + 1 : end].decode()


def _unwrapped(pointer: re.Match[str], statement: str) -> str:
    """What wraps a statement takes one line above it. A pointer into that helps nobody."""
    line = int(pointer[1]) - 1
    if not 1 <= line <= statement.count("\n") + 1:
        return ""
    return f"\n\nLINE {line}: {pointer[2]}{pointer[3][len(pointer[1]) - len(str(line)) :]}"


def _is_empty_receipt(relation: duckdb.DuckDBPyRelation) -> bool:
    """DuckDB 2.0 answers a DROP, or a CREATE with no rows, with a header alone."""
    return relation.columns in (["Success"], ["Count"]) and not len(relation)


def is_number(type: str) -> bool:
    """Whether a DuckDB type holds one number."""
    return bool(re.fullmatch(r"[A-Z]*INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)", type))


def is_reasons(name: str, type: str) -> bool:
    """Whether a column's text is JSON. sql/output/texts.sql has the same rule."""
    return name == "reasons" and type.startswith("STRUCT(") and type.endswith(")[]")
