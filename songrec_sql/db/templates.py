"""Renders the Jinja templates in sql/."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from songrec_sql.db import expressions
from songrec_sql.db.expressions import Sql
from songrec_sql.options import asking, model, sequence
from songrec_sql.options.kinds import declared
from songrec_sql.options.measures import MEASURES

_PACKAGE = Path(__file__).parent.parent
# A wheel carries sql/ inside the package; a checkout has it beside the package.
SQL_ROOT = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"
# The steps of the method serve one asker, unless they are rendered with this.
MANY_ASKERS = {"many": True, "asker": "asker, "}


def exact_path(path: Path) -> str:
    """A path for DuckDB's file readers, which would otherwise expand `*`, `?` and `[`."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))


def _covering(sql: Mapping[str, str], names: Collection[str]) -> Mapping[str, str]:
    """The SQL for each declared name, after checking that neither side has one too many."""
    if unmatched := sorted(set(sql) ^ set(names)):
        raise LookupError(f"{unmatched} must be both in songrec_sql/options/ and in sql/method/.")
    return sql


def _indent(sql: str, width: int = 4) -> str:
    """Jinja's own would also change the line breaks inside a user's quoted text."""
    pieces = r"""--[^\n]*|'[^']*'|"[^"]*"|(\n)(?=[^\n])"""
    return re.sub(pieces, lambda piece: piece[0] + " " * width if piece[1] else piece[0], sql)


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates beside Python's own bytecode, and does without if it cannot."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # A damaged pickle can raise anything.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SQL_ROOT),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_Compiled(
            str(Path(cache_from_source(__file__)).parent), f"%s.jinja-{jinja2.__version__}"
        ),
    )
    environment.tests["sql"] = lambda value: isinstance(value, Sql)
    environment.filters.update(
        literal=expressions.literal,
        identifier=expressions.identifier,
        exact_path=exact_path,
        covering=_covering,
        indent=_indent,
        map_to=lambda names, values: [values[name] for name in names],
    )
    logic = ("as_list", "either", "equal", "given", "length_of", "negated")
    environment.globals.update(
        {name: getattr(expressions, name) for name in logic},
        sql=Sql,
        many=False,
        asker="",
        artist_prefix=asking.ARTIST_PREFIX,
        song_filters=declared(asking.SongFilters),
        history_filters=declared(asking.HistoryFilters),
        counted_measures=MEASURES.keys() - {"ease"},
        weightings=model.WEIGHTINGS,
        jaccard=model.Model().values(),
        sequence=sequence,
    )
    return environment


def render(template: str, /, **context: object) -> str:
    """The SQL of `sql/<template>.sql`."""
    return _environment().get_template(f"{template}.sql").render(context)
