"""Finds the songs of an exported listening history in a store's catalogue."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from typing import Any

from songrec_sql.errors import OptionError, UnknownSongError, some
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.kinds import StrPath
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Files = StrPath | Sequence[StrPath]


def matching_call(store: Store, file: Files, reading: ReadOptions) -> MacroCall:
    """Reads the files, and gives the call that matches their songs."""
    from songrec_sql.inputs import stage_history

    paths: Sequence[Any] = file if isinstance(file, list | tuple) else [file]
    if not (paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise OptionError("A history is a path, or a list of paths. For songs, use recommend_from.")
    stage_history(store.engine.connection, paths, reading, store.engine.scratch)
    return MacroCall("match_history", ["staged_history"], {})


def matched_plays(store: Store, file: Files, reading: ReadOptions) -> dict[str, int]:
    """The play count of each song that was matched, by its id."""
    matches = store.engine.rows(matching_call(store, file, reading).sql())
    plays: dict[str, int] = {}
    for _, play_count, song_id, *_ in matches:
        if song_id is not None:
            plays[song_id] = plays.get(song_id, 0) + play_count
    unmatched = [entry for entry, _, song_id, *_ in matches if song_id is None]
    report = f"Matched {len(matches) - len(unmatched):,} of the {len(matches):,} songs."
    if unmatched:
        report += f" Not in the catalogue: {some(unmatched)}."
    if not plays:
        raise UnknownSongError(report)
    log.log(logging.WARNING if unmatched else logging.INFO, report)
    return plays
