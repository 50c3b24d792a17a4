"""Reads incoming listens in one scan, into temporary tables or files."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import duckdb

from songrec_sql.db.engine import Engine

BUCKETS = 32
MOST_ROWS, BYTES_PER_ROW = 3_000_000, 400


class Packing(NamedTuple):
    """How a song's hash and a play count share one number. See sql/load/entries.sql."""

    hash_bits: int
    count_bits: int
    salt: int = 0


# The narrow one is quicker and nearly always does. If not, the listens are read again.
NARROW, WIDE = Packing(48, 16), Packing(64, 32)


class Gathered(NamedTuple):
    """The table gathered_songs is filled, and the listens are in one of three forms.

    Untimed ones that fit in memory are lists, in the table `gathered`. Others are rows: a few in
    the table gathered_rows, which is the part None, and many in Parquet files by user.
    """

    packing: Packing
    parts: Sequence[Path | None]
    rows: int
    untimed_rows: dict[int, int]
    totals: bool
    totalling: Sequence[int]


def gather(
    engine: Engine,
    listens: str,
    *,
    has_events: bool = False,
    totals: bool = False,
    totalling: Sequence[int] = (),
) -> Gathered:
    """Reads the relation `listens`. Call it outside a transaction, which a failure would end.

    With `totals` all counts are running totals, and else the untimed ones of sources `totalling`.
    """
    as_rows = bool(has_events or totals or totalling)
    for attempt in count(as_rows):
        packing = WIDE._replace(salt=max(0, attempt - 1)) if attempt else NARROW
        context = {"listens": listens, "packing": packing}
        with engine.step("Reading listens"):
            parts = _read(engine, context, as_rows)
        if engine.run("load/check_packing", **context) == [(True,)]:
            break
    counts = engine.rows(
        "SELECT source_number, sum(row_count), sum(untimed_rows) FROM gathered_songs GROUP BY ALL"
    )
    rows, untimed = sum(row[1] for row in counts), {row[0]: row[2] for row in counts}
    return Gathered(packing, parts, rows, untimed, totals, totalling)


def _read(engine: Engine, context: Mapping[str, object], as_rows: bool) -> Sequence[Path | None]:
    with suppress(duckdb.OutOfMemoryException):
        if not as_rows:
            engine.run("load/gather", **context)
            return []
        most_rows = min(MOST_ROWS, engine.budget.total // BYTES_PER_ROW)
        if engine.run("load/gather_rows", most_rows=most_rows, **context)[0][0] <= most_rows:
            return [None]
    engine.rows("DROP TABLE IF EXISTS gathered_rows")
    folder = Path(tempfile.mkdtemp(dir=engine.scratch()))
    engine.run("load/buckets", folder=folder, buckets=BUCKETS, **context)
    return sorted(folder.glob("bucket=*"))
