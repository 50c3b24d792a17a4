"""The questions a store answers. Each is a call of one of its SQL macros."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, TypedDict, TypeVar, Unpack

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
from songrec_sql.options.kinds import checked, declared, text, texts
from songrec_sql.options.radio import RADIO_LENGTH, RadioOptions
from songrec_sql.options.recency import refuse_recency
from songrec_sql.query.exported_history import Files, matched_seeds, matching_call
from songrec_sql.query.learning_on_demand import learn_if_needed, needs_learning
from songrec_sql.query.macro_call import MacroCall, checked_arguments
from songrec_sql.query.model_messages import announce_choice, announce_source
from songrec_sql.query.next_call import next_call
from songrec_sql.query.seeds import with_resolved_seeds
from songrec_sql.query.thin_evidence import is_default_list, noting_evidence
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import Store

Answer = TypeVar("Answer")
Id = str | int
Seeds = Id | Iterable[Id] | Mapping[str, float]
Weights = Iterable[float] | None


class NoOptions(TypedDict):
    pass


class HistoryListOptions(UserListOptions, ReadOptions, total=False):
    pass


class HistoryScoringOptions(ExplainOptions, ReadOptions, total=False):
    pass


class Answerer(ABC, Generic[Answer]):
    """Subclasses say what form an answer takes."""

    def __init__(self, handle: StoreHandle) -> None:
        if not isinstance(handle, StoreHandle):
            raise TypeError("Use Recommender.open, Recommender.from_files or .from_frame.")
        self._handle = handle
        self.notes_thin_evidence = False  # It takes another query, so is for a reader only.

    def recommend(
        self, user: Id, n: int = DEFAULT_N, **options: Unpack[RecommendOptions]
    ) -> Answer:
        """The n best songs that the user has not heard."""
        return self._ask("recommend", [text(user)], _length(n), RecommendOptions, options)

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
        arguments = _length(n) | _amounts(songs, weights)
        return self._ask("recommend_from", [texts(songs)], arguments, ListOptions, options)

    def recommend_from_history(
        self, file: Files, n: int = DEFAULT_N, **options: Unpack[HistoryListOptions]
    ) -> Answer:
        """The n best songs for the owner of a Last.fm, Spotify or ListenBrainz export."""
        asking: dict[str, Any] = dict(options)
        # The person has heard the recording, whichever of its ids was matched.
        asking.setdefault("hide_duplicates", not options.get("include_heard"))
        with self._handle.reading() as store:
            seeds, lists = matched_seeds(store, file, asking)
            return self._ask("recommend_from", [seeds], _length(n) | lists, UserListOptions, asking)

    def match_history(self, file: Files, **options: Unpack[ReadOptions]) -> Answer:
        """Each song of an exported history, with the catalogue's song that it matches, if any."""
        with self._handle.reading() as store:
            return self._deliver(store, matching_call(store, file, checked(ReadOptions, options)))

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
            arguments = _length(n) | checked_arguments(store, UserListOptions, options)
            announce_choice(store, arguments)
            with recommending(store, self._handle.path, wanted, arguments, scheduler) as query:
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
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            arguments = _length(n) | checked_arguments(store, NextOptions, options)
            return self._deliver(store, next_call("next_songs", store, songs, user, arguments))

    def radio(
        self,
        songs: Id | Iterable[Id] | None = None,
        n: int = RADIO_LENGTH,
        *,
        user: Id | None = None,
        **options: Unpack[RadioOptions],
    ) -> Answer:
        """A playlist that flows from song to song, and stays near `songs` or the user's taste."""
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            arguments = _length(n) | checked_arguments(store, RadioOptions, options)
            return self._deliver(store, next_call("radio", store, songs, user, arguments))

    def similar(self, song: Id, n: int = DEFAULT_N, **options: Unpack[SimilarOptions]) -> Answer:
        """The n songs most similar to one, given by id, title or "artist - title"."""
        return self._ask("similar_songs", [text(song)], _length(n), SimilarOptions, options)

    def similar_artists(
        self, name: str, n: int = DEFAULT_N, **options: Unpack[ArtistOptions]
    ) -> Answer:
        """The n artists whose listeners are most like this one's. No saved model applies."""
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            arguments = _length(n) | checked_arguments(store, ArtistOptions, options)
            return self._deliver(store, MacroCall("similar_artists", [text(name)], arguments))

    def explain(self, user: Id, song: Id, **options: Unpack[ExplainOptions]) -> Answer:
        """Each heard song's share of the song's score."""
        if isinstance(user, Iterable) and not isinstance(user, str):
            raise OptionError("explain takes one user. For a list of songs, use explain_from.")
        return self._ask("explain", [text(user), text(song)], {}, ExplainOptions, options)

    def explain_from(
        self, songs: Seeds, song: Id, *, weights: Weights = None, **options: Unpack[ScoringOptions]
    ) -> Answer:
        """Each seed song's share of the score that `recommend_from` gives the song."""
        refuse_recency(options)
        values = [texts(songs), text(song)]
        return self._ask("explain_from", values, _amounts(songs, weights), ScoringOptions, options)

    def explain_from_history(
        self, file: Files, song: Id, **options: Unpack[HistoryScoringOptions]
    ) -> Answer:
        """Each exported song's share of the score that `recommend_from_history` gives the song."""
        asking: dict[str, Any] = dict(options)
        with self._handle.reading() as store:
            seeds, lists = matched_seeds(store, file, asking)
            return self._ask("explain_from", [seeds, text(song)], lists, ExplainOptions, asking)

    def search(self, text: str, n: int = DEFAULT_N) -> Answer:
        """Songs by words of their artist and title."""
        return self._ask("search", texts([text]), _length(n))

    def history(self, user: Id, n: int | None = None) -> Answer:
        """The songs the user has heard, most played first."""
        return self._ask("history", [text(user)], {}, HistoryLength, {"n": n})

    def popular(
        self, n: int = DEFAULT_N, *, user: Id | None = None, **options: Unpack[PopularOptions]
    ) -> Answer:
        """The n songs with the most listeners, or recent ones. Given a user, those not heard."""
        asker = {} if user is None else {"user": text(user)}
        return self._ask("popular", [], _length(n) | asker, PopularOptions, options)

    def stats(self, user: Id) -> Answer:
        """The user's songs, all songs, and the non-zero cells of the matrix between them."""
        return self._ask("stats", [text(user)], {})

    def info(self) -> Answer:
        """What the store holds."""
        return self._ask("info", [], {})

    def _ask(
        self,
        macro: str,
        values: Sequence[object],
        arguments: dict[str, Any],
        group: type = NoOptions,
        options: Mapping[str, Any] | None = None,
    ) -> Answer:
        """`arguments` are checked already, and `options` are of the `group`."""
        # In memory, the listens by song are a view, whose size the planner misjudges.
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            call = MacroCall(
                macro, values, arguments | checked_arguments(store, group, options or {})
            )
            call = with_resolved_seeds(store, call)
            if "measure" in declared(group):
                announce_choice(store, call.arguments)
                if needs_learning(store, call):
                    return self._learn_and_deliver(call)
                announce_source(store.state, call.arguments)
            return self._deliver(store, call)

    def _learn_and_deliver(self, call: MacroCall) -> Answer:
        # Alone until it has answered, or another thread could learn other weights first.
        with self._handle.reading(Planning.ALONE) as store:
            self._prepare_model(store, call)
            announce_source(store.state, call.arguments)
            with store.engine.tuned(JOINS_AS_WRITTEN):
                return self._deliver(store, call)

    def _prepare_model(self, store: Store, call: MacroCall) -> None:
        learn_if_needed(store, call)

    def _deliver(self, store: Store, call: MacroCall) -> Answer:
        if self.notes_thin_evidence and is_default_list(store, call):
            with noting_evidence(store, call) as query:
                return self._run(store, query)
        return self._run(store, call.sql())

    @abstractmethod
    def _run(self, store: Store, query: str) -> Answer: ...


def _length(n: int) -> dict[str, Any]:
    return dict(checked(Length, {"n": n}))


def _amounts(songs: Seeds, weights: Weights) -> dict[str, Any]:
    """The lists that go with the seed songs. SQL checks their lengths."""
    counts = songs.values() if isinstance(songs, Mapping) else None
    lists = {"play_counts": counts, "weights": weights}
    return {name: SEED_AMOUNT.each_checked(name, v) for name, v in lists.items() if v is not None}
