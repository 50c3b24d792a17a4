"""The questions a store answers. Each has a template in sql/questions/."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar, Unpack

from songrec_sql.db.engine import JOINS_AS_WRITTEN
from songrec_sql.db.planning import Planning
from songrec_sql.errors import OptionError
from songrec_sql.options.artists import ArtistOptions
from songrec_sql.options.asking import (
    DEFAULT_N,
    SEED_AMOUNT,
    ExplainOptions,
    HistoryLength,
    Length,
    ListOptions,
    NextOptions,
    PopularOptions,
    RecommendOptions,
    ScoringOptions,
    SimilarOptions,
    UserListOptions,
)
from songrec_sql.options.building import Scheduler
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.kinds import checked, text, texts
from songrec_sql.options.radio import RADIO_LENGTH, HistoryRadioOptions, RadioLength, RadioOptions
from songrec_sql.options.recency import refuse_recency
from songrec_sql.options.sequence import LATEST_PLAYS
from songrec_sql.query.choosing import Chooser
from songrec_sql.query.exported_history import Files, matched_seeds, matching
from songrec_sql.query.model_messages import announce_choice, announce_source
from songrec_sql.query.question import Asked, learn_if_needed, needs_learning
from songrec_sql.query.thin_evidence import is_default_list, noting_evidence
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import Store

Answer = TypeVar("Answer")
Id = str | int
Seeds = Id | Iterable[Id] | Mapping[str, float]
Weights = Iterable[float] | None


class HistoryListOptions(UserListOptions, ReadOptions, total=False):
    pass


class HistoryScoringOptions(ExplainOptions, ReadOptions, total=False):
    pass


class Answerer(ABC, Generic[Answer]):
    """Subclasses say what form an answer takes."""

    def __init__(self, handle: StoreHandle) -> None:
        if not isinstance(handle, StoreHandle):
            raise TypeError("Use Recommender.open, Recommender.from_files or .from_frame.")
        self._handle, self._chooser = handle, Chooser(handle)
        self.notes_thin_evidence = False  # It takes another query, so is for a reader only.

    def recommend(
        self, user: Id, n: int = DEFAULT_N, **options: Unpack[RecommendOptions]
    ) -> Answer:
        """The n best songs that the user has not heard."""
        return self._ask(
            "recommend", n=_length(n), user=text(user), **_set(RecommendOptions, options)
        )

    def recommend_from(
        self,
        songs: Seeds,
        n: int = DEFAULT_N,
        *,
        weights: Weights = None,
        **options: Unpack[ListOptions],
    ) -> Answer:
        """The n best songs for someone who has heard `songs`, which may map to play counts.

        A seed may also be "artist:Name". `weights` says how much each counts, in the same order.
        """
        refuse_recency(options)
        given = _seeds(songs, weights) | _set(ListOptions, options)
        return self._ask("recommend_from", n=_length(n), **given)

    def recommend_from_history(
        self, file: Files, n: int = DEFAULT_N, **options: Unpack[HistoryListOptions]
    ) -> Answer:
        """The n best songs for the owner of a Last.fm, Spotify or ListenBrainz export."""
        asking: dict[str, Any] = dict(options)
        # The person has heard the recording, whichever of its ids was matched.
        asking.setdefault("hide_duplicates", not options.get("include_heard"))
        with self._handle.reading() as store:
            given = matched_seeds(store, file, asking) | _set(UserListOptions, asking)
            return self._ask("recommend_from", n=_length(n), **given)

    def match_history(self, file: Files, **options: Unpack[ReadOptions]) -> Answer:
        """Each song of an exported history, with the catalogue's song that it matches, if any."""
        with self._handle.reading() as store:
            return self._deliver(store, matching(store, file, checked(ReadOptions, options)))

    def recommend_all(
        self,
        n: int = DEFAULT_N,
        *,
        users: Iterable[Id] | None = None,
        scheduler: str | None = None,
        **options: Unpack[UserListOptions],
    ) -> Answer:
        """What `recommend` gives for every user, or for `users`, in order of user id."""
        from songrec_sql.query.batch import recommending

        checked(Scheduler, {"scheduler": scheduler})
        wanted = None if users is None else texts(users, "user_id")
        with self._handle.reading() as store:
            given = {"n": _length(n), **_set(UserListOptions, options)}
            asked = self._fitted(store, Asked("recommend_all", given)).checked(store)
            announce_choice(store, asked)
            with recommending(store, self._handle.path, wanted, asked, scheduler) as query:
                return self._run(store, query)

    def next(
        self,
        songs: Id | Iterable[Id] | None = None,
        n: int = DEFAULT_N,
        *,
        user: Id | None = None,
        **options: Unpack[NextOptions],
    ) -> Answer:
        """The n best songs to play after `songs`, in their order, or after the user's session."""
        given = _start(songs, user) | _set(NextOptions, options)
        return self._ask("next_songs", n=_length(n), **given)

    def radio(
        self,
        songs: Id | Iterable[Id] | None = None,
        n: int = RADIO_LENGTH,
        *,
        user: Id | None = None,
        **options: Unpack[RadioOptions],
    ) -> Answer:
        """A playlist that flows from song to song, and stays near `songs` or the user's taste."""
        given = _start(songs, user) | _set(RadioOptions, options)
        return self._ask("radio", **checked(RadioLength, {"n": n}), **given)

    def radio_from_history(
        self, file: Files, n: int = RADIO_LENGTH, **options: Unpack[HistoryRadioOptions]
    ) -> Answer:
        """A radio near the songs that an export or a playlist has most often."""
        asking: dict[str, Any] = dict(options)
        with self._handle.reading() as store:
            found = matched_seeds(store, file, asking)
            seeds = sorted(zip(*found.values(), strict=True), key=lambda seed: (-seed[1], seed[0]))
            return self.radio([seed[0] for seed in seeds[:LATEST_PLAYS]], n, **asking)

    def similar(self, song: Id, n: int = DEFAULT_N, **options: Unpack[SimilarOptions]) -> Answer:
        """The n songs most similar to one, given by id, title or "artist - title"."""
        given = _set(SimilarOptions, options)
        return self._ask("similar_songs", n=_length(n), song=text(song), **given)

    def similar_artists(
        self, name: str, n: int = DEFAULT_N, **options: Unpack[ArtistOptions]
    ) -> Answer:
        """The n artists whose listeners are most like this one's. No saved model applies."""
        given = _set(ArtistOptions, options)
        return self._ask("similar_artists", n=_length(n), name=text(name), **given)

    def explain(self, user: Id, song: Id, **options: Unpack[ExplainOptions]) -> Answer:
        """Each heard song's share of the song's score."""
        if isinstance(user, Iterable) and not isinstance(user, str):
            raise OptionError("explain takes one user. For a list of songs, use explain_from.")
        return self._ask(
            "explain", user=text(user), song=text(song), **_set(ExplainOptions, options)
        )

    def explain_from(
        self, songs: Seeds, song: Id, *, weights: Weights = None, **options: Unpack[ScoringOptions]
    ) -> Answer:
        """Each seed song's share of the score that `recommend_from` gives the song."""
        refuse_recency(options)
        given = _seeds(songs, weights) | _set(ScoringOptions, options)
        return self._ask("explain_from", song=text(song), **given)

    def explain_from_history(
        self, file: Files, song: Id, **options: Unpack[HistoryScoringOptions]
    ) -> Answer:
        """Each exported song's share of the score that `recommend_from_history` gives the song."""
        asking: dict[str, Any] = dict(options)
        with self._handle.reading() as store:
            given = matched_seeds(store, file, asking) | _set(ExplainOptions, asking)
            return self._ask("explain_from", song=text(song), **given)

    def search(self, text: str, n: int = DEFAULT_N) -> Answer:
        """Songs by words of their artist and title."""
        return self._ask("search", n=_length(n), text=texts([text])[0])

    def history(self, user: Id, n: int | None = None) -> Answer:
        """The songs the user has heard, most played first."""
        return self._ask("history", user=text(user), **_set(HistoryLength, {"n": n}))

    def popular(
        self, n: int = DEFAULT_N, *, user: Id | None = None, **options: Unpack[PopularOptions]
    ) -> Answer:
        """The n songs with the most listeners, or recent ones. Given a user, those not heard."""
        given = _start(None, user) | _set(PopularOptions, options)
        return self._ask("popular", n=_length(n), **given)

    def stats(self, user: Id) -> Answer:
        """The user's songs, all songs, and the non-zero cells of the matrix between them."""
        return self._ask("stats", user=text(user))

    def info(self) -> Answer:
        """What the store holds."""
        return self._ask("info")

    def _ask(self, question: str, /, **options: Any) -> Answer:
        # In memory, the listens by song are a view, whose size the planner misjudges.
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            asked = self._fitted(store, Asked(question, options)).checked(store)
            announce_choice(store, asked)
            if needs_learning(store.state, asked):
                return self._learn_and_deliver(asked)
            announce_source(store.state, asked)
            return self._deliver(store, asked)

    def _learn_and_deliver(self, asked: Asked) -> Answer:
        # Alone until it has answered, or another thread could learn other weights first.
        with self._handle.reading(Planning.ALONE) as store:
            learn_if_needed(store, asked)
            announce_source(store.state, asked)
            with store.engine.tuned(JOINS_AS_WRITTEN):
                return self._deliver(store, asked)

    def _fitted(self, store: Store, asked: Asked) -> Asked:
        """The question, with any option that the form of the answer calls for."""
        return asked

    def _deliver(self, store: Store, asked: Asked) -> Answer:
        asked = asked.looked_up(store)
        songs = self._chooser.contenders(store, asked)
        query = asked.sql(store, contenders=songs, is_narrowed=True) if songs else asked.sql(store)
        if self.notes_thin_evidence and is_default_list(store, asked):
            with noting_evidence(store, asked, query) as kept:
                return self._run(store, kept)
        return self._run(store, query)

    @abstractmethod
    def _run(self, store: Store, query: str) -> Answer: ...


def _length(n: int) -> int:
    return checked(Length, {"n": n})["n"]


def _set(group: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, checked."""
    values: Mapping[str, Any] = checked(group, options)
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


def _seeds(songs: Seeds, weights: Weights) -> dict[str, Any]:
    counts = songs.values() if isinstance(songs, Mapping) else None
    lists = {"play_counts": counts, "weights": weights}
    amounts = {
        name: SEED_AMOUNT.each_checked(name, v) for name, v in lists.items() if v is not None
    }
    return {"seed_songs": texts(songs), **amounts}


def _start(songs: Id | Iterable[Id] | None, user: Id | None) -> dict[str, Any]:
    seeds = {} if songs is None else {"seed_songs": texts(songs)}
    return seeds if user is None else {**seeds, "user": text(user)}
