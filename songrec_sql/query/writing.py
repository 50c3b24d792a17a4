"""Answers that are streamed to a file or printed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from typing import Any, Unpack

from songrec_sql.errors import OptionError
from songrec_sql.options.asking import DEFAULT_N, UserListOptions
from songrec_sql.output import PLAYLIST_NEEDS, Destination, Library, write
from songrec_sql.query.answerer import Answerer, Id
from songrec_sql.query.macro_call import MacroCall
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import Store

_FILTERED = {"recommend", "recommend_from", "similar_songs", "next_songs", "radio", "popular"}


class Writer(Answerer[None]):
    """Answers questions into a file, in bounded memory. The file appears whole or not at all."""

    def __init__(self, handle: StoreHandle, destination: Destination) -> None:
        super().__init__(handle)
        self._destination = destination

    def sql(self, query: str, *, write: bool = False) -> None:
        """Runs SQL and writes the last statement's rows. With `write`, it may change the store."""
        handle = self._handle
        with handle.writing(files.rewriting) if write else handle.reading() as store:
            statements = store.engine.connection.extract_statements(query)
            if not statements:
                raise OptionError("The query is empty.")
            with store.transaction() if write else ExitStack():
                self._run(store, query)
            if write:
                store.save(sql_digests={})  # The query may have dropped or replaced ours.

    def recommend_all(
        self,
        n: int = DEFAULT_N,
        *,
        users: Iterable[Id] | None = None,
        scheduler: str | None = None,
        **options: Unpack[UserListOptions],
    ) -> None:
        """What `recommend` gives for every user, or for `users`, in order of user id."""
        with self._handle.reading() as store:
            super().recommend_all(n, users=users, scheduler=scheduler, **self._fit(store, options))

    def _deliver(self, store: Store, call: MacroCall) -> None:
        if call.macro in _FILTERED:
            call = call._replace(arguments=self._fit(store, call.arguments))
        super()._deliver(store, call)

    def _fit(self, store: Store, options: Mapping[str, Any]) -> dict[str, Any]:
        """Filters out what a playlist would drop, so that other songs take those places."""
        need = PLAYLIST_NEEDS.get(self._destination.format)
        playable = need and Library(store.engine, store.state.schema).playable(need)
        if not playable or options.get("playable") == "location":
            return dict(options)
        return {**options, "playable": playable}

    def _run(self, store: Store, query: str) -> None:
        engine, destination, library = store.engine, self._destination, None
        with ExitStack() as stack:
            if destination.is_playlist:
                library = Library(stack.enter_context(closing(engine.cursor())), store.state.schema)
            if destination.is_file:  # A bar would draw over rows that go to the terminal.
                stack.enter_context(engine.step("Running the query"))
            write(engine.connection, query, destination, engine.scratch, library)
