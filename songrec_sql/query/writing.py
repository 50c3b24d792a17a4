"""Answers that are streamed to a file or printed."""

from __future__ import annotations

from contextlib import ExitStack, closing

from songrec_sql.errors import OptionError
from songrec_sql.options.questions import QUESTIONS
from songrec_sql.output import PLAYLIST_NEEDS, Destination, Library, write
from songrec_sql.query.answerer import Answerer
from songrec_sql.query.question import Asked
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.saving import save
from songrec_sql.store.store import Store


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
                save(store, sql_digests={})  # The query may have dropped or replaced ours.

    def _fitted(self, store: Store, asked: Asked) -> Asked:
        """Filters out what a playlist would drop, so that other songs take those places."""
        need = PLAYLIST_NEEDS.get(self._destination.format)
        if not need or "playable" not in QUESTIONS[asked.name].optional:
            return asked
        playable = Library(store.engine, store.state.schema).playable(need)
        if not playable or asked.options.get("playable") == "location":
            return asked
        return Asked(asked.name, {**asked.options, "playable": playable})

    def _run(self, store: Store, query: str) -> None:
        engine, destination, library = store.engine, self._destination, None
        with ExitStack() as stack:
            if destination.is_playlist:
                library = Library(stack.enter_context(closing(engine.cursor())), store.state.schema)
            if destination.is_file:  # A bar would draw over rows that go to the terminal.
                stack.enter_context(engine.step("Running the query"))
            write(engine.connection, query, destination, engine.scratch, library)
