"""Renders the Jinja templates in sql/."""

from __future__ import annotations

import re
import zlib
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

_PACKAGE = Path(__file__).parent.parent
# A wheel carries sql/ inside the package; a checkout has it beside the package.
SQL_ROOT = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"


def literal(value: object) -> str:
    """A value as SQL, for the places where DuckDB binds no parameter."""
    if value is None:
        return "NULL"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return f"'{float(value)}'::DOUBLE"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    quoted = "'" + str(value).replace("'", "''") + "'"
    # The parser would take a NUL as the end of the query.
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted


def identifier(name: object) -> str:
    """A column or table name as SQL."""
    return '"' + str(name).replace('"', '""') + '"'


def exact_path(path: Path) -> str:
    """A path for DuckDB's file readers, which would otherwise expand `*`, `?` and `[`."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Not at the top: a query on a store runs the SQL saved in it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SQL_ROOT),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(literal=literal, identifier=identifier, exact_path=exact_path)
    return environment


def render(template: str, /, **context: object) -> str:
    """The SQL of `sql/<template>.sql`."""
    return _environment().get_template(f"{template}.sql").render(context)


@cache
def fingerprint() -> str:
    """Changes whenever a template does, so a store can tell whether its saved SQL is current."""
    checksum = 0
    for path in sorted(SQL_ROOT.rglob("*.sql")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{checksum:08x}"
