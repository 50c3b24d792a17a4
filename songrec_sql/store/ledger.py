"""Tells which untimed rows of an input are new, from salted hashes of the inputs taken in before.

A timed row is known by its time, and a playlist's entry by its song. Any other is known only by its
place in a log.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from songrec_sql.errors import InputError
from songrec_sql.inputs import StagedListens
from songrec_sql.inputs.table import TextTable
from songrec_sql.store.logs import EVERY_ROW, Cut, Entry, Log
from songrec_sql.store.store import Store

MOST_NAMES = 8


@dataclass
class Sifted:
    store: Store
    known_rows: int = 0
    _saved: Sequence[str] = ()
    _entries: list[Entry] = field(default_factory=list)
    _uncounted: list[Log] = field(default_factory=list)

    def record(self, rows_by_source: Mapping[int, int]) -> bool:
        """Notes the inputs, inside the write's transaction. Returns whether that is a change."""
        counted = [log.final(rows_by_source.get(log.part.number, 0)) for log in self._uncounted]
        texts = {entry.text() for entry in [*self._entries, *counted] if entry.rows}
        if added := sorted(texts.difference(self._saved)):
            self.store.run("ledger/record", added=added, gone=sorted(set(self._saved) - texts))
        return bool(added)

    def _judge(self, log: Log, *, force: bool, only_new: bool, is_needed: bool) -> None:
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
        if log.cut.old_rows == EVERY_ROW and isinstance(log.table, TextTable):
            return  # Its old digest will do, and an add of nothing must not migrate the store.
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


def _edited(log: Log, entries: Sequence[Entry], *, own_only: bool) -> Entry | None:
    alike = [e for e in entries if (log.name in e.names or not own_only) and log.resembles(e)]
    return max(alike, key=lambda old: (log.name in old.names, old.rows), default=None)


def _doubt(log: Log, old: Entry, *, is_edited: bool) -> InputError:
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
    logs: list[Log] = []
    pool = ThreadPoolExecutor(1)  # It hashes a large file while DuckDB scans it.
    for part in staged.parts:
        if totals or part.table.holds_totals or part.is_of_playlists or not part.table.paths:
            view = staged.view_of(part, f"source_{part.number}")
            if part.is_of_playlists and store.state.sizes.listens and not (totals or force):
                sifted.known_rows += store.run("ledger/new_entries", view=view)[0][0]
                view = f"new_{view}"
            cuts[part.number] = Cut(view, part.has_times)
        else:
            logs.append(Log(store, staged, part, pool))
    pool.shutdown(wait=False)
    openings, seen = Counter(tuple(log.head[:1]) for log in logs), set()
    for log in logs:
        identity = (log.name or log.table.name, *log.head)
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
