"""Finds the songs of an exported listening history in a store's catalogue."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from songrec_sql.errors import OptionError, UnknownSongError, some
from songrec_sql.options.asking import ARTIST_PREFIX
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.kinds import StrPath, take
from songrec_sql.options.recency import recency_in
from songrec_sql.query.question import Asked
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Files = StrPath | Sequence[StrPath]


class Match(NamedTuple):
    entry: str
    plays: int
    song_id: str | None
    seed: str | None
    time: str | None


def matching(store: Store, file: Files, reading: ReadOptions) -> Asked:
    """Reads the files, and gives the question that matches their songs."""
    from songrec_sql.inputs import stage_history

    paths: Sequence[Any] = file if isinstance(file, list | tuple) else [file]
    if not (paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise OptionError("A history is a path, or a list of paths. For songs, use recommend_from.")
    stage_history(store.engine.connection, paths, reading, store.engine.scratch)
    return Asked("match_history", {"entries": "staged_history"})


def matched_seeds(store: Store, file: Files, options: dict[str, Any]) -> dict[str, Any]:
    """The seeds of a history, and the lists that go with them. Takes the reading options."""
    query = matching(store, file, take(ReadOptions, options)).sql(store)
    columns = "entry, play_count, song_id, seed, last_played::VARCHAR"
    matches = list(map(Match._make, store.engine.rows(f"SELECT {columns} FROM ({query})")))
    _report(matches)
    # The entries of one song are one seed. Each entry that means just an artist is its own.
    groups: dict[tuple[str, str], list[Match]] = {}
    for match in matches:
        if match.seed is not None:
            entry = match.entry if match.seed.startswith(ARTIST_PREFIX) else ""
            groups.setdefault((match.seed, entry), []).append(match)
    lists: dict[str, Any] = {"play_counts": [sum(m.plays for m in g) for g in groups.values()]}
    if recency_in(options):
        lists["last_played"] = [max(m.time or "" for m in g) or None for g in groups.values()]
    return {"seed_songs": [seed for seed, _ in groups], **lists}


def _report(matches: Sequence[Match]) -> None:
    songs = sum(match.song_id is not None for match in matches)
    lost = [match.entry for match in matches if match.seed is None]
    report = f"Matched {songs:,} of the {len(matches):,} songs."
    if by_artist := len(matches) - songs - len(lost):
        counted = sum(match.plays for match in matches if match.seed is not None)
        share = counted / sum(match.plays for match in matches)
        report += f" Counted through their artists: {by_artist:,}."
        report += f" In all, {share:.0%} of the plays count."
    if lost:
        report += f" Not in the catalogue: {some(lost)}."
    if len(lost) == len(matches):
        raise UnknownSongError(report)
    log.log(logging.WARNING if lost else logging.INFO, report)
