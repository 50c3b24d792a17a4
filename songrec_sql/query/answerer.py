"""The questions a store answers. Each is a call of one of its SQL macros."""

from __future__ import annotations

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, Generic, TypeVar, Unpack

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.errors import OptionError, UnknownSongError
from songrec_sql.query import macro_call as calls
from songrec_sql.settings import Filters, RankingOptions, ScoringOptions, StrPath, check_count
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

Answer = TypeVar("Answer")
Id = str | int
Files = StrPath | Sequence[StrPath]


class Answerer(ABC, Generic[Answer]):
    """Subclasses say what form an answer takes."""

    def __init__(self, handle: StoreHandle) -> None:
        if not isinstance(handle, StoreHandle):
            raise TypeError("Use Recommender.open, Recommender.from_files or .from_frame.")
        self._handle = handle

    @abstractmethod
    def _deliver(self, store: Store, query: str) -> Answer: ...

    def recommend(
        self,
        user: Id,
        n: int = 10,
        *,
        why: bool = False,
        fallback: str | None = None,
        **options: Unpack[RankingOptions],
    ) -> Answer:
        """The n best songs that the user has not heard."""
        extras = {"n": n, "why": why, "fallback": fallback}
        return self._ask("recommend", [calls.text(user)], extras, options, RankingOptions)

    def recommend_from(
        self,
        songs: Id | Iterable[Id] | Mapping[str, int],
        n: int = 10,
        *,
        why: bool = False,
        **options: Unpack[RankingOptions],
    ) -> Answer:
        """The n best songs for someone who has heard `songs`, which may map to play counts."""
        names = calls.texts(songs)
        counts = list(songs.values()) if isinstance(songs, Mapping) else None
        for count in counts or ():
            check_count("A play count", count)
        extras = {"n": n, "why": why, "play_counts": counts}
        return self._ask("recommend_from", [names], extras, options, RankingOptions)

    def recommend_from_history(
        self,
        file: Files,
        n: int = 10,
        *,
        why: bool = False,
        encoding: str = "utf-8",
        **options: Unpack[RankingOptions],
    ) -> Answer:
        """The n best songs for the owner of a Last.fm, Spotify or ListenBrainz export."""
        with self._handle.reading() as store:
            matches = store.engine.rows(_history_query(store, file, encoding))
        plays: dict[str, int] = {}
        for _, play_count, song_id, *_ in matches:
            if song_id is not None:
                plays[song_id] = plays.get(song_id, 0) + play_count
        unmatched = [entry for entry, _, song_id, *_ in matches if song_id is None]
        report = f"Matched {len(matches) - len(unmatched):,} of the {len(matches):,} songs."
        if unmatched:
            report += f" Not in the catalogue: {calls.some(unmatched)}."
        if not plays:
            raise UnknownSongError(report)
        log.log(logging.WARNING if unmatched else logging.INFO, report)
        # The person has heard the recording, whichever of its ids was matched.
        options.setdefault("hide_duplicates", not options.get("include_heard"))
        return self.recommend_from(plays, n, why=why, **options)

    def match_history(self, file: Files, *, encoding: str = "utf-8") -> Answer:
        """Each song of an exported history, with the catalogue's song that it matches, if any."""
        with self._handle.reading() as store:
            return self._deliver(store, _history_query(store, file, encoding))

    def recommend_all(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        why: bool = False,
        scheduler: str | None = None,
        **options: Unpack[RankingOptions],
    ) -> Answer:
        """What `recommend` gives for every user, or for `users`, in order of user id."""
        from songrec_sql.query.batch import recommending

        with self._handle.reading() as store:
            arguments = calls.arguments(store, {"n": n, "why": why}, options, RankingOptions)
            wanted = None if users is None else calls.texts(users, "user_id")
            with recommending(store, self._handle.path, wanted, arguments, scheduler) as query:
                return self._deliver(store, query)

    def similar(self, song: Id, n: int = 10, **options: Unpack[RankingOptions]) -> Answer:
        """The n songs most similar to one, given by id, title or "artist - title"."""
        return self._ask("similar_songs", [calls.text(song)], {"n": n}, options, RankingOptions)

    def explain(self, user: Id, song: Id, **options: Unpack[ScoringOptions]) -> Answer:
        """Each heard song's share of the song's score."""
        return self._ask("explain", calls.texts([user, song]), {}, options, ScoringOptions)

    def search(self, text: str, n: int = 10) -> Answer:
        """Songs by words of their artist and title."""
        return self._ask("search", [calls.text(text)], {"n": n})

    def history(self, user: Id, n: int | None = None) -> Answer:
        """The songs the user has heard, most played first."""
        return self._ask("history", [calls.text(user)], {} if n is None else {"n": n})

    def popular(self, n: int = 10, *, user: Id | None = None, **filters: Unpack[Filters]) -> Answer:
        """The n songs with the most listeners. Given a user, those they have not heard."""
        extras = {"n": n, "user": None if user is None else calls.text(user)}
        return self._ask("popular", [], extras, filters, Filters)

    def stats(self, user: Id) -> Answer:
        """The user's songs, all songs, and the non-zero cells of the matrix between them."""
        return self._ask("stats", [calls.text(user)], {})

    def info(self) -> Answer:
        """What the store holds."""
        return self._ask("info", [], {})

    def _ask(
        self,
        macro: str,
        values: Iterable[object],
        extras: Mapping[str, object],
        options: Mapping[str, Any] | None = None,
        known: type | None = None,
    ) -> Answer:
        with self._handle.reading() as store:
            arguments = calls.arguments(store, extras, options or {}, known)
            # In memory, the listens by song are a view, whose size the planner misjudges.
            with nullcontext() if store.state.lasting else store.engine.tuned(JOINS_AS_WRITTEN):
                return self._deliver(store, calls.query(macro, values, arguments))


def _history_query(store: Store, file: Files, encoding: str) -> str:
    from songrec_sql.inputs import stage_history

    paths: Sequence[Any] = file if isinstance(file, list | tuple) else [file]
    if not (paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise OptionError("A history is a path, or a list of paths. For songs, use recommend_from.")
    stage_history(store.engine.connection, paths, encoding, store.engine.scratch)
    return calls.query("match_history", ["staged_history"], {})
