"""Renders the Jinja templates in sql/."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Mapping
from datetime import timedelta
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

from songrec_sql.options import artists, asking, model, radio, recency, sequence
from songrec_sql.options.kinds import SECONDS_IN, declared
from songrec_sql.options.measures import MEASURES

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
    if isinstance(value, timedelta):
        return f"to_seconds({value.total_seconds()})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"map({literal(list(value))}, {literal(list(value.values()))})"
    quoted = "'" + str(value).replace("'", "''") + "'"
    # The parser would take a NUL as the end of the query.
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted


def identifier(name: object) -> str:
    """A column or table name as SQL."""
    return '"' + str(name).replace('"', '""') + '"'


def exact_path(path: Path) -> str:
    """A path for DuckDB's file readers, which would otherwise expand `*`, `?` and `[`."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))


def _covering(sql: Mapping[str, str], names: Collection[str]) -> Mapping[str, str]:
    """The SQL for each declared name, after checking that neither side has one too many."""
    if unmatched := sorted(set(sql) ^ set(names)):
        raise LookupError(f"{unmatched} must be both in songrec_sql/options/ and in sql/method/.")
    return sql


def _declarations() -> dict[str, object]:
    """What the templates know of the options."""
    groups = {
        "song_filters": asking.SongFilters,
        "history_filters": asking.HistoryFilters,
        "filters": asking.Filters,
        "measure": model.MeasureOptions,
        "counted": artists.ArtistOptions,
        "similarity": model.SimilarityOptions,
        "model": model.ModelOptions,
        "scoring": asking.ScoringOptions,
        "recency": recency.RecencyOptions,
        "walk": radio.WalkOptions,
        "follower": sequence.FollowerOptions,
        "next_model": sequence.NextModelOptions,
    }
    return {
        "declared": declared(asking.Length)
        | declared(asking.RecommendOptions)
        | declared(radio.WalkOptions)
        | declared(sequence.NextModelOptions),
        "sequence": sequence,
        "radio_length": radio.RADIO_LENGTH,
        "groups": {name: list(declared(group)) for name, group in groups.items()},
        "seconds_in": SECONDS_IN,
        "seed_amount": asking.SEED_AMOUNT,
        "measures": MEASURES,
        "counted_measures": MEASURES.keys() - {"ease"},
        "measures_taking": model.MEASURES_TAKING,
        "misapplied": model.misapplied,
        "usual": model.USUAL,
        "jaccard": model.Model().values(),
    }


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Not at the top: a query on a store runs the SQL saved in it.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SQL_ROOT),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        literal=literal, identifier=identifier, exact_path=exact_path, covering=_covering
    )
    environment.globals.update(_declarations())
    return environment


def render(template: str, /, **context: object) -> str:
    """The SQL of `sql/<template>.sql`."""
    return _environment().get_template(f"{template}.sql").render(context)


@cache
def fingerprint() -> str:
    """Changes with the templates and the code that fills them: is a store's saved SQL current?"""
    checksum = 0
    for path in [*sorted(SQL_ROOT.rglob("*.sql")), *sorted(_PACKAGE.rglob("*.py"))]:
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{checksum:08x}"
