"""Tells which untimed rows of an input are new, from salted hashes of the inputs taken in before.

A timed row is known by its time. Any other is known only by its place in a log.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from songrec_sql.errors import InputError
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
MOST_NAMES = 8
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


class _Log:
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
        if not self.is_large or (not by_bytes and any(old.head for old in alike)):
            starts = self.read(sorted({old.rows for old in alike}))
        by_rows = (old for old in alike if old.digest and old.digest == starts.get(old.rows))
        return by_bytes or next(by_rows, None)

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
        table = self.table
        if isinstance(table, ParquetTable) and self._has_bytes_of(old) and not self.cut.is_whole:
            # A folder's new files may sort anywhere among its old ones.
            left, new = Counter(old.pieces), []
            for path, piece in zip(table.paths, pieces, strict=True):
                left[piece] -= 1
                new += [path] * (left[piece] < 0)
            self.cut = Cut(self.view, self.part.has_times, is_whole=not new)
            if new:
                part = replace(self.part, table=table.only(new))
                self.cut.view = self.staged.view_of(part, f"{self.view}_new")

    def hold_back_edited(self, old: Entry) -> None:
        """Keeps the rows after the one that `old` ended with, wherever an edit has moved it."""
        self.read()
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
            view = self.staged.view_of(replace(self.part, table=start), f"{self.view}_old")
            [(self.cut.old_rows,)] = engine.rows(f"SELECT count(*) FROM {view}")
        if self.cut.old_rows:
            self.read()
            [(self.known_rows,)] = self.store.run("ledger/count_known", **vars(self.cut))


@dataclass
class Sifted:
    store: Store
    known_rows: int = 0
    _saved: Sequence[str] = ()
    _entries: list[Entry] = field(default_factory=list)
    _uncounted: list[_Log] = field(default_factory=list)

    def record(self, rows_by_source: Mapping[int, int]) -> bool:
        """Notes the inputs, inside the write's transaction. Returns whether that is a change."""
        counted = [log.final(rows_by_source.get(log.part.number, 0)) for log in self._uncounted]
        texts = {entry.text() for entry in [*self._entries, *counted] if entry.rows}
        if added := sorted(texts.difference(self._saved)):
            self.store.run("ledger/record", added=added, gone=sorted(set(self._saved) - texts))
        return bool(added)

    def _judge(self, log: _Log, *, force: bool, only_new: bool, is_needed: bool) -> None:
        """`is_needed` says that a later input of the command must be compared with this one."""
        old = log.continued(self._entries)
        is_own = old is not None and log.name in old.names
        edited = None if is_own else _edited(log, self._entries, own_only=old is not None)
        old = edited or old
        if force:
            old = old if is_own else None
        elif old and not only_new and not is_own:
            raise _doubt(log, old, is_edited=bool(edited))
        elif old and edited:
            log.hold_back_edited(old)
        elif old:
            log.hold_back(old)
        if self.store.state.source_digests and not force:
            log.hold_back_old()
        self.known_rows += log.known_rows
        if old and edited and log.known_rows == log.entry.rows < old.rows:
            return  # An older copy must not make the rows since then look new.
        if old:
            self._entries.remove(old)
            names = list(dict.fromkeys([*old.names, *log.entry.names]))
            log.entry = log.entry._replace(names=names[-MOST_NAMES:])
        if is_needed and not log.entry.rows:
            log.read()
        if log.entry.rows:
            self._entries.append(log.final())
        else:
            self._uncounted.append(log)


def _edited(log: _Log, entries: Sequence[Entry], *, own_only: bool) -> Entry | None:
    alike = [e for e in entries if (log.name in e.names or not own_only) and log.resembles(e)]
    return max(alike, key=lambda old: (log.name in old.names, old.rows), default=None)


def _doubt(log: _Log, old: Entry, *, is_edited: bool) -> InputError:
    rows = f"{old.rows:,} row{'s' * (old.rows > 1)} with no time"
    if is_edited:
        return InputError(
            f"{log.table.name}: looks like a log whose {rows} the store took in, but it has been "
            "edited or rewritten. Pass --only-new to count only the rows after its old end (add "
            "any corrected row in a file of its own), --force to count all its rows, or --totals "
            "if it holds running totals."
        )
    return InputError(
        f"{log.table.name}: repeats {rows} that the store took in under another name, or from "
        "a pipe. Pass --only-new if it is the same log, or --force to count all its rows."
    )


def sift(
    store: Store, staged: StagedListens, *, force: bool, only_new: bool, totals: bool
) -> Sifted:
    """Makes the view `unseen_listens`, or raises InputError where only the user can tell."""
    saved = [text for (text,) in store.engine.rows(f"FROM {store.state.schema}.sources")]
    sifted = Sifted(store, 0, saved, [Entry.parse(text) for text in saved])
    cuts: dict[int, Cut] = {}
    logs: list[_Log] = []
    pool = ThreadPoolExecutor(1)  # It hashes a large file while DuckDB scans it.
    for part in staged.parts:
        if totals or part.table.holds_totals or not part.table.paths:
            cuts[part.number] = Cut(staged.view_of(part, f"source_{part.number}"), part.has_times)
        else:
            logs.append(_Log(store, staged, part, pool))
    pool.shutdown(wait=False)
    openings, seen = Counter(tuple(log.head[:1]) for log in logs), set()
    for log in logs:
        identity = (log.name, log.table.name if log.name is None else None, *log.head)
        is_needed = bool(log.head) and openings[tuple(log.head[:1])] > 1
        if identity in seen and (force or not log.head):  # Else its entry shows it to be known.
            log.cut.known = EVERY_ROW
            sifted.known_rows += store.run("ledger/count_known", **vars(log.cut))[0][0]
            if store.state.source_digests and not force:
                log.hold_back_old()
        else:
            sifted._judge(log, force=force, only_new=only_new, is_needed=is_needed)
        seen.add(identity)
        cuts[log.part.number] = log.cut
    store.run("ledger/unseen", cuts=[cuts[part.number] for part in staged.parts])
    return sifted
