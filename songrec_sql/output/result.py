"""A statement's rows as something to select from, and the SQL in sql/output/ that reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from songrec_sql.db import progress
from songrec_sql.db.templates import SQL_ROOT, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_BATCH_ROWS = 10_000
_HELD_ROWS = "songrec_held_result"


def fill(template: str, /, **parts: str) -> str:
    """What `templates.render` gives for `sql/output/<template>.sql`, without importing Jinja.

    Every command ends here, and that import would be a tenth of a quick one's time.
    """
    text = (SQL_ROOT / "output" / f"{template}.sql").read_text("utf-8").removesuffix("\n")
    return re.sub(r"\{\{ (\w+) \}\}", lambda match: parts[match[1]], text)


class Result:
    """Rows that have not been read yet. Reading them runs the query, so do it once."""

    def __init__(self, connection: DuckDBPyConnection, source: str) -> None:
        self.connection = connection
        self.source = source

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's type by name, from the plan alone. A repeated name gets a number."""
        described = self.connection.execute(self.sql("describe")).fetchall()
        return {name: type for name, type, *_ in described}

    def sql(self, template: str, /, **parts: str) -> str:
        """A query over these rows."""
        return fill(template, source=self.source, **parts)

    def batches(self, query: str) -> Iterator[list[tuple[Any, ...]]]:
        """Starts a query, so that an early failure is raised here, and streams its rows."""
        with progress.of_queries("Working", self.connection):
            cursor = self.connection.execute(query)
            first = cursor.fetchmany(_BATCH_ROWS)
        rest = iter(lambda: cursor.fetchmany(_BATCH_ROWS), [])
        return chain([first], rest) if first else iter(())


@contextmanager
def result_of(connection: DuckDBPyConnection, statement: str) -> Iterator[Result | None]:
    """The rows of any statement, or None if it ran and has none to give."""
    parsed = connection.extract_statements(statement)
    if len(parsed) == 1 and parsed[0].type.name == "SELECT":
        # Unlike brackets, query() takes a trailing comment or semicolon.
        yield Result(connection, f"query({literal(parsed[0].query)})")
    elif (relation := connection.sql(statement)) is None or _is_empty_receipt(relation):
        yield None
    else:
        # EXPLAIN, CALL, RETURNING and the like are no subquery; DuckDB holds their rows.
        connection.register(_HELD_ROWS, relation)
        try:
            yield Result(connection, _HELD_ROWS)
        finally:
            connection.unregister(_HELD_ROWS)


def _is_empty_receipt(relation: DuckDBPyRelation) -> bool:
    """DuckDB 2.0 answers a DROP, or a CREATE with no rows, with a header alone."""
    return relation.columns in (["Success"], ["Count"]) and not len(relation)


def is_number(type: str) -> bool:
    """Whether a DuckDB type holds one number."""
    return bool(re.fullmatch(r"[A-Z]*INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)", type))
