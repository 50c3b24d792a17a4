"""One input of listens, and how it compares with the logs that the store has taken in."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from songrec_sql.inputs import StagedListens
from songrec_sql.inputs.columns import known_names
from songrec_sql.inputs.files import new_path, reading
from songrec_sql.inputs.formats import open_tables
from songrec_sql.inputs.parquet import ParquetTable
from songrec_sql.inputs.part import ListensTable
from songrec_sql.inputs.snapshots import Snapshot
from songrec_sql.inputs.table import TextTable
from songrec_sql.store.fingerprints import Piece, name_of, old_start, piece_of, salted
from songrec_sql.store.store import Store

HEAD_ROWS = 16
# A larger input is known by its bytes, which spares it a scan.
LARGE_BYTES = 4 << 20
LARGE_HEAD_WITHIN = 2_000
EVERY_ROW = 2**62


class Entry(NamedTuple):
    """The untimed rows of one log, as it was last taken in."""

    names: Sequence[str]
    columns: str
    head: Sequence[int]
    rows: int = 0
    ending: int | None = None
    digest: int | None = None
    pieces: Sequence[Piece] = ()

    @classmethod
    def parse(cls, text: str) -> Entry:
        entry = cls(**json.loads(text))
        return entry._replace(pieces=[(size, digest) for size, digest in entry.pieces])

    def text(self) -> str:
        return json.dumps(self._asdict(), separators=(",", ":"))


@dataclass
class Cut:
    """Which rows of a view are held back. See sql/ledger/unseen.sql."""

    view: str
    has_times: bool
    known: int = 0
    is_whole: bool = False
    old_rows: int = 0
    new_files: str | None = None


class Log:
    """One input, and what can be learnt of it."""

    def __init__(
        self, store: Store, staged: StagedListens, part: ListensTable, pool: ThreadPoolExecutor
    ) -> None:
        self.store, self.staged, self.part, self.table = store, staged, part, part.table
        self.view = staged.view_of(part, f"source_{part.number}")
        self.cut, self.known_rows = Cut(self.view, part.has_times), 0
        self.name = name_of(self.table, store.state.salt)
        with reading(self.table.name):
            size = sum(path.stat().st_size for path in self.table.paths)
        self.is_large = size > LARGE_BYTES and not isinstance(self.table, Snapshot)
        within = LARGE_HEAD_WITHIN if self.is_large else None
        first = store.run("ledger/head", view=self.view, within=within, length=2 * HEAD_ROWS)
        self.head = [mark for (mark,) in first]
        columns = salted(store.state.salt, sorted(part.columns.items()))
        self.entry = Entry([self.name] if self.name else [], columns, self.head[:HEAD_ROWS])
        # Equal bytes give equal rows only if they are read alike.
        self._salt = salted(store.state.salt, columns, part.options["min_seconds"], part.has_times)
        self._pieces: Future[list[Piece]] = pool.submit(self._hash_files)

    def _hash_files(self) -> list[Piece]:
        if isinstance(self.table, Snapshot) or not (self.is_large or self._is_folder):
            return []
        found = (
            piece_of(self.table, path, self._salt + self.table.keys_of(path))
            for path in self.table.paths
        )
        return [piece for piece in found if piece]

    @property
    def _is_folder(self) -> bool:
        return isinstance(self.table, ParquetTable) and self.table.folder is not None

    def final(self, rows: int = 0) -> Entry:
        """Its entry, given how many new rows the scan has found."""
        rows = self.entry.rows or self.known_rows + rows
        return self.entry._replace(rows=rows, pieces=self._pieces.result())

    def read(self, lengths: Sequence[int] = ()) -> dict[int, int]:
        """Scans the rows for the entry. Returns the digest of the first rows, for each length."""
        [(rows, ending, digest, *starts)] = self.store.run(
            "ledger/digests", view=self.view, lengths=lengths
        )
        self.entry = self.entry._replace(rows=rows, ending=ending, digest=digest)
        return dict(zip(lengths, starts, strict=True))

    def resembles(self, old: Entry) -> bool:
        """Whether the first rows are so alike that one log may be an edit of the other."""
        if self._shares_files(old):
            return True
        if old.columns != self.entry.columns or set(old.head).isdisjoint(self.head):
            return False
        runs = SequenceMatcher(None, old.head, self.head, autojunk=False).get_matching_blocks()
        shared, most = sum(run.size for run in runs), min(len(old.head), len(self.head))
        if self.name in old.names:
            return shared == most or shared >= max(2, 0.6 * most)
        return shared >= max(HEAD_ROWS / 2, 0.9 * most)

    def continued(self, entries: Sequence[Entry]) -> Entry | None:
        """The entry whose rows are all here again, before any new one. Its own name goes first."""
        marks = set(self.head)
        ranked = sorted(entries, key=lambda old: (self.name not in old.names, -old.rows))
        alike = [old for old in ranked if marks.issuperset(old.head[:1])]
        by_bytes = next((old for old in ranked if self._has_bytes_of(old)), None)
        starts: dict[int, int] = {}
        if self.head and (not self.is_large or (not by_bytes and alike)):
            starts = self.read(sorted({old.rows for old in alike}))
        found = (e for e in ranked if e is by_bytes or e.digest == starts.get(e.rows, -1))
        return next(found, None)

    def _has_bytes_of(self, old: Entry) -> bool:
        if self._is_folder and old.pieces:
            return not Counter(old.pieces) - Counter(self._pieces.result())
        if len(old.pieces) != 1 or self.head[: len(old.head)] != old.head:
            return False
        path = self.table.paths[0]
        salt = self._salt + self.table.keys_of(path)
        return piece_of(self.table, path, salt, old.pieces[0][0]) == old.pieces[0]

    def hold_back(self, old: Entry) -> None:
        """Keeps the rows that follow those of `old`."""
        self.known_rows = self.cut.known = old.rows
        pieces = self._pieces.result()
        self.cut.is_whole = old.rows == self.entry.rows or bool(pieces and pieces == old.pieces)
        if self._is_folder and self._has_bytes_of(old):
            self._hold_back_files(old)

    def _hold_back_files(self, old: Entry) -> None:
        """A Parquet folder's new files may sort anywhere among its old ones."""
        left, new = Counter(old.pieces), []
        for path, piece in zip(self.table.paths, self._pieces.result(), strict=True):
            left[piece] -= 1
            if left[piece] < 0:
                new.append(path)
        self.cut.is_whole = True
        if new and isinstance(self.table, ParquetTable):
            part = replace(self.part, table=self.table.only(new))
            self.cut.new_files = self.staged.view_of(part, f"source_{part.number}_new")

    def _shares_files(self, old: Entry) -> bool:
        is_own_folder = self._is_folder and self.name in old.names
        return is_own_folder and not set(old.pieces).isdisjoint(self._pieces.result())

    def hold_back_edited(self, old: Entry) -> None:
        """Keeps the rows after the one that `old` ended with, wherever an edit has moved it."""
        self.read()
        if self._shares_files(old):
            self._hold_back_files(old)
            view, self.known_rows = self.cut.new_files, self.entry.rows
            if view:
                self.known_rows -= self.store.run("ledger/digests", view=view, lengths=())[0][0]
            return
        [(end,)] = self.store.run("ledger/old_end", view=self.view, **old._asdict())
        self.known_rows = self.cut.known = min(end, self.entry.rows)

    def hold_back_old(self) -> None:
        """Holds back what formats 1 and 2 took in, timed or not: they kept no events."""
        digests, table = set(self.store.state.source_digests), self.table
        if table.digest() in digests:
            self.cut.old_rows = EVERY_ROW
        elif isinstance(table, TextTable) and (size := old_start(table, digests)):
            engine, options = self.store.engine, self.part.options
            path = new_path(engine.scratch)
            with reading(table.name), table.paths[0].open("rb") as stream:
                path.write_bytes(stream.read(size))
            [start] = open_tables(
                engine.connection, path, known_names(options), options, engine.scratch
            )
            start.make_exact()
            view = self.staged.view_of(replace(self.part, table=start), f"old_{self.part.number}")
            [(self.cut.old_rows,)] = engine.rows(f"SELECT count(*) FROM {view}")
        if self.cut.old_rows:
            self.read()
            [(self.known_rows,)] = self.store.run("ledger/count_known", **vars(self.cut))
