"""The Python interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack

from songrec_sql.errors import OptionError
from songrec_sql.evaluation.interface import Evaluating
from songrec_sql.query import macro_call as calls
from songrec_sql.query import model_messages as notices
from songrec_sql.query.answerer import Answerer, Id
from songrec_sql.settings import (
    LoadOptions,
    Model,
    ModelOptions,
    ReadingOptions,
    ResourceOptions,
    Resources,
    StrPath,
    Subset,
    refuse_options,
    take_options,
)
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.store import PUBLIC_MACROS, Store

if TYPE_CHECKING:
    import pandas as pd

    from songrec_sql.output import Destination
    from songrec_sql.store.adding import Batch

Sources: TypeAlias = "StrPath | pd.DataFrame | Iterable[StrPath | pd.DataFrame]"


class Recommender(Answerer["pd.DataFrame"], Evaluating):
    """Answers questions about one set of listens, as DataFrames. Threads may share one."""

    @classmethod
    def open(cls, db: StrPath, **resources: Unpack[ResourceOptions]) -> Self:
        """Opens a store, read-only until a method changes it."""
        recommender = cls._at(db, dict(resources))
        with ExitStack() as on_failure:
            on_failure.callback(recommender.close)
            with recommender._handle.reading():
                on_failure.pop_all()
        return recommender

    @classmethod
    def from_files(
        cls,
        triplets: Sources,
        metadata: Sources | None = None,
        db: StrPath | None = None,
        **options: Unpack[LoadOptions],
    ) -> Self:
        """Reads listens into memory or, given `db`, into a new store there."""
        from songrec_sql.store import adding as writes

        remaining: dict[str, Any] = dict(options)
        opener = partial(files.creating, replace=bool(remaining.pop("replace", False)))
        batch = _batch(triplets, metadata, remaining, subset=take_options(Subset, remaining))
        recommender = cls._at(db, remaining)
        with ExitStack() as on_failure:
            on_failure.callback(recommender.close)
            recommender._handle.source_paths += batch.paths()
            with recommender._handle.writing(opener) as store:
                writes.add(store, batch)
            on_failure.pop_all()
        return recommender

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        user: str | None = None,
        song: str | None = None,
        plays: str | None = None,
        metadata: Sources | None = None,
        db: StrPath | None = None,
        **options: Unpack[LoadOptions],
    ) -> Self:
        """Reads listens from a DataFrame. Any column can be the song, a column of titles too."""
        options.setdefault("user_column", user)
        options.setdefault("song_column", song)
        options.setdefault("plays_column", plays)
        return cls.from_files(frame, metadata, db, **options)

    @classmethod
    def _at(cls, db: StrPath | None, options: dict[str, Any]) -> Self:
        resources = take_options(Resources, options, last=True)
        return cls(StoreHandle(None if db is None else Path(db).resolve(), resources))

    def _deliver(self, store: Store, query: str) -> pd.DataFrame:
        return store.engine.connection.execute(query).df()

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> pd.DataFrame:
        """Runs any SQL against the store's views and macros. `?` and `$name` take `parameters`."""
        with self._handle.reading() as store:
            return store.engine.connection.execute(query, parameters).df()

    def writing_to(self, output: StrPath | None, format: str | None = None) -> Writer:
        """The same questions, with the answers streamed to a file or, for None, printed."""
        from songrec_sql.output import Destination

        handle = self._handle
        protected = [*handle.source_paths, *([handle.path] if handle.path else [])]
        return Writer(
            handle, Destination.choose(Path(output) if output else None, format, protected)
        )

    def showing_sql(self) -> SqlSource:
        """The same questions, answered with their SQL: the macro's definition, then the call."""
        return SqlSource(self._handle)

    def add(
        self,
        triplets: Sources | None = None,
        metadata: Sources | None = None,
        *,
        force: bool = False,
        **options: Unpack[ReadingOptions],
    ) -> None:
        """Takes in more listens or metadata. Listens already taken in are skipped unless forced."""
        from songrec_sql.store import adding as writes

        remaining: dict[str, Any] = dict(options)
        batch = _batch(triplets, metadata, remaining, force=force)
        refuse_options(remaining)
        if not (batch.listens or batch.paths() or batch.metadata):
            raise OptionError("Give listens, metadata or mismatches to add.")
        with self._handle.writing(files.editing) as store:
            self._handle.source_paths += batch.paths()
            writes.add(store, batch)

    def forget(self, user: Id | Iterable[Id]) -> None:
        """Removes one or more users for good. An index and weights are built again without them."""
        from songrec_sql.store import adding as writes

        if not (users := calls.texts(user, "user_id")):
            raise OptionError("Give at least one user to forget.")
        with self._handle.reading() as store:
            writes.check_forgettable(store, users)
        with self._handle.writing(partial(files.rewriting, scrub=True)) as store:
            writes.forget(store, users, self._handle.path)

    def index(
        self,
        k: int | None = None,
        *,
        save: bool = False,
        scheduler: str | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        """Stores each song's k most similar songs or, for EASE, learns and stores its weights.

        With no options, builds again what the store has, or else 100 neighbours by its model.
        With `save`, the model also becomes the store's default.
        """
        from songrec_sql.models import neighbours as indexing

        take_options(Model, {k: v for k, v in options.items() if v is not None}, last=True)
        if save and Model.chosen(options) is None:
            raise OptionError("Name the model to save, such as the measure jaccard.")
        with self._handle.writing(files.rewriting) as store:
            model, saved = store.state.model_in(options), store.state.default_model or Model()
            share_weights = model and model.measure == saved.measure == "ease"
            if model and share_weights and not save and model.built_part() != saved.built_part():
                raise OptionError(
                    f"The saved model, {saved}, needs the weights that this would replace. "
                    "To change the saved model too, add --save."
                )
            indexing.update(store, self._handle.path, model, k, scheduler)
            if save and model:
                notices.of_idle_boost(store, model)
                indexing.make_default(store, model)
        indexing.discard_parts(self._handle.path)

    def close(self) -> None:
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Writer(Answerer[None]):
    """Answers questions into a file, in bounded memory. The file appears whole or not at all."""

    def __init__(self, handle: StoreHandle, destination: Destination) -> None:
        super().__init__(handle)
        self._destination = destination

    def _deliver(self, store: Store, query: str) -> None:
        from songrec_sql.output import write

        # A bar would draw over rows that go to the terminal.
        with store.engine.step("Running the query") if self._destination.is_file else ExitStack():
            write(store.engine.connection, query, self._destination, store.engine.scratch)

    def sql(self, query: str, *, write: bool = False) -> None:
        """Runs SQL and writes the last statement's rows. With `write`, it may change the store."""
        handle = self._handle
        with handle.writing(files.editing) if write else handle.reading() as store:
            statements = store.engine.connection.extract_statements(query)
            if not statements:
                raise OptionError("The query is empty.")
            with store.transaction() if write else ExitStack():
                self._deliver(store, query)


class SqlSource(Answerer[str]):
    """Answers questions with a script that a DuckDB shell on the store can run."""

    def _deliver(self, store: Store, query: str) -> str:
        macro = query.removeprefix("FROM ").partition("(")[0]
        if macro not in PUBLIC_MACROS:
            raise OptionError("This question takes many queries, so it has no one SQL to show.")
        definition = store.render(f"api/{macro}").replace("REPLACE MACRO", "REPLACE TEMP MACRO")
        return f"{definition.strip()}\n\n{query};"


def _batch(
    triplets: Sources | None, metadata: Sources | None, options: dict[str, Any], **rest: Any
) -> Batch:
    """Takes the options that are about reading out of `options`."""
    from songrec_sql.inputs import ReadOptions
    from songrec_sql.store.adding import Batch

    mismatches = options.pop("mismatches", None)
    reading = take_options(ReadOptions, options)
    return Batch(_several(triplets), _several(metadata), mismatches, reading, **rest)


def _several(sources: Any) -> list[Any]:
    if sources is None:
        return []
    is_one = isinstance(sources, str | os.PathLike) or hasattr(sources, "columns")
    return [sources] if is_one else list(sources)
