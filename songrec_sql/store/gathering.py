"""Reads incoming listens in one scan, into a list for each user and a table of songs."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import duckdb

from songrec_sql.db.engine import Engine

BUCKETS = 64


class Packing(NamedTuple):
    """How a song's hash and a play count share one number. See sql/load/entries.sql."""

    hash_bits: int
    count_bits: int
    salt: int = 0


# The narrow one is quicker and nearly always does. If not, the listens are read again.
NARROW, WIDE = Packing(48, 16), Packing(64, 32)


class Gathered(NamedTuple):
    """The table gathered_songs is filled. The users are in `gathered`, or still in a `folder`."""

    packing: Packing
    folder: Path | None = None

    def parts(self, engine: Engine) -> Iterator[None]:
        """Has each part of the users in the table `gathered` in turn."""
        if self.folder is None:
            yield
            return
        for bucket in sorted(self.folder.glob("bucket=[0-9]*")):
            engine.run("load/gather_bucket", bucket=bucket, packing=self.packing)
            yield
        shutil.rmtree(self.folder)


def gather(engine: Engine, listens: str) -> Gathered:
    """Reads the relation `listens`. Call it outside a transaction, which a failure would end."""
    fits_in_memory = True
    for attempt in count():
        gathered = Gathered(WIDE._replace(salt=attempt) if attempt else NARROW)
        context = {"listens": listens, "packing": gathered.packing}
        with engine.step("Reading listens"):
            try:
                if fits_in_memory:
                    engine.run("load/gather", **context)
            except duckdb.OutOfMemoryException:
                fits_in_memory = False
            if not fits_in_memory:
                gathered = gathered._replace(folder=Path(tempfile.mkdtemp(dir=engine.scratch())))
                engine.run("load/buckets", folder=gathered.folder, buckets=BUCKETS, **context)
        if engine.run("load/check_packing", **context) == [(True,)]:
            break
    return gathered
