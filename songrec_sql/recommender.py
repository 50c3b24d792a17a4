"""The Python interface."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self, TypeAlias, Unpack, overload

import duckdb

from songrec_sql.db.planning import Planning
from songrec_sql.errors import OptionError
from songrec_sql.evaluation.interface import Evaluating
from songrec_sql.options.asking import DEFAULT_N
from songrec_sql.options.building import Depth, IndexOptions
from songrec_sql.options.data import AddOptions, LoadOptions, Resources
from songrec_sql.options.heatmap import DEFAULT_HEARD, HeatmapOptions, HeatmapSize
from songrec_sql.options.kinds import StrPath, checked, take, texts
from songrec_sql.output import Destination
from songrec_sql.query.answerer import Answerer, Id
from songrec_sql.query.model_messages import warn_of_idle_boost
from songrec_sql.query.own_sql import Frames, Parameters, run_own_sql
from songrec_sql.query.question import Asked
from songrec_sql.query.writing import Writer
from songrec_sql.store import files
from songrec_sql.store.handle import StoreHandle
from songrec_sql.store.state import FORMAT_VERSION, Added
from songrec_sql.store.store import Store

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Sources: TypeAlias = "StrPath | pd.DataFrame | Iterable[StrPath | pd.DataFrame]"


class Recommender(Answerer["pd.DataFrame"], Evaluating):
    """Answers questions about one set of listens, as DataFrames. Threads may share one."""

    @classmethod
    def open(cls, db: StrPath, **resources: Unpack[Resources]) -> Self:
        """Opens a store, read-only until a method changes it."""
        recommender = cls._at(db, checked(Resources, resources))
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
        from songrec_sql.store.adding import add_batch, carry_over
        from songrec_sql.store.batch import Batch

        chosen = checked(LoadOptions, options)
        opener = partial(files.creating, replace=chosen["replace"])
        batch = Batch(triplets, metadata, chosen)
        recommender = cls._at(db, take(Resources, dict(chosen)))
        with ExitStack() as on_failure:
            on_failure.callback(recommender.close)
            recommender._handle.source_paths += batch.paths()
            with recommender._handle.writing(opener) as store:
                carry_over(store)
                add_batch(store, batch)
                if store.replaced and (saved := store.replaced.default_model):
                    from songrec_sql.models.building import keep_default

                    keep_default(store, saved, store.replaced.built_for(saved))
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
    def _at(cls, db: StrPath | None, resources: Resources) -> Self:
        return cls(StoreHandle(None if db is None else Path(db).resolve(), resources))

    def _deliver(self, store: Store, asked: Asked) -> pd.DataFrame:
        frame = self._chooser.frame(store, asked)
        if frame is None and "user" not in asked.options:  # The seeds may be names.
            frame = self._chooser.frame(store, asked := asked.looked_up(store))
        if frame is not None:
            return frame
        with self._chooser.in_sql(store, asked):
            try:
                return super()._deliver(store, asked)
            except duckdb.OutOfMemoryException:
                if not self._chooser.gives_way(store):
                    raise
                return super()._deliver(store, asked)

    def _run(self, store: Store, query: str) -> pd.DataFrame:
        frame = store.engine.connection.execute(query).df()
        # DuckDB gives arrays, which an app cannot turn into JSON.
        return frame.assign(reasons=frame["reasons"].map(list)) if "reasons" in frame else frame

    @overload
    def sql(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        frames: Frames = None,
        returning: Literal["pandas"] = "pandas",
    ) -> pd.DataFrame: ...

    @overload
    def sql(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        frames: Frames = None,
        returning: Literal["arrow", "polars"],
    ) -> Any: ...

    def sql(
        self,
        query: str,
        parameters: Parameters = None,
        *,
        frames: Frames = None,
        returning: str = "pandas",
    ) -> Any:
        """Runs any SQL against the store's views and macros. `?` and `$name` take `parameters`.

        `frames` names pandas, Polars or Arrow frames, which only this call sees.
        """
        with self._handle.reading() as store:
            return run_own_sql(store, query, parameters, frames, returning)

    def heatmap(
        self,
        user: Id,
        n: int = DEFAULT_N,
        *,
        max_heard: int = DEFAULT_HEARD,
        **options: Unpack[HeatmapOptions],
    ) -> Figure:
        """Draws the user's n best songs against the heard songs that add most to their scores."""
        from songrec_sql.output.pictures import require_matplotlib

        require_matplotlib()
        from songrec_sql.output.heatmap import draw
        from songrec_sql.query.similarity_grid import similarity_grid

        checked(HeatmapSize, {"n": n, "max_heard": max_heard})
        checked(HeatmapOptions, options)
        with self._handle.reading(Planning.AS_WRITTEN) as store:
            grid = similarity_grid(store, self.recommend(user, n, **options), max_heard, options)
        return draw(grid)

    def writing_to(
        self,
        output: StrPath | None,
        format: str | None = None,
        *,
        path_prefix: StrPath | None = None,
    ) -> Writer:
        """The same questions, with the answers streamed to a file or, for None, printed.

        In a playlist, `path_prefix` is the folder or URL that relative paths start from.
        """
        handle = self._handle
        protected = [*handle.source_paths, *([handle.path] if handle.path else [])]
        destination = Destination.choose(Path(output) if output else None, format, protected)
        return Writer(handle, destination.rooted_at(path_prefix))

    def showing_sql(self, full: bool = False) -> SqlSource:
        """The same questions, answered with their SQL: the method, in `full` with its shortcut."""
        return SqlSource(self._handle, full=full)

    def add(
        self,
        triplets: Sources | None = None,
        metadata: Sources | None = None,
        **options: Unpack[AddOptions],
    ) -> Added:
        """Takes in listens or metadata, and says how many rows were new, known and left out."""
        from songrec_sql.store.adding import add_batch
        from songrec_sql.store.batch import Batch

        batch = Batch(triplets, metadata, checked(AddOptions, options))
        if not (batch.listens or batch.paths() or batch.metadata or batch.options["readmit"]):
            raise OptionError("Give listens, metadata or mismatches to add.")
        if sum(bool(options.get(name)) for name in ("force", "only_new", "totals")) > 1:
            raise OptionError("Give only one of --force, --only-new and --totals.")
        with self._handle.writing(files.rewriting) as store:
            self._handle.source_paths += batch.paths()
            return add_batch(store, batch)

    def forget(
        self,
        user: Id | Iterable[Id] = (),
        *,
        song: Id | Iterable[Id] = (),
        as_of: datetime | str | None = None,
    ) -> None:
        """Removes users or songs for good. An index and weights are built again without them.

        Later inputs may bring only plays timed after `as_of`, which is now unless given.
        """
        from songrec_sql.models.blocks import discard_parts
        from songrec_sql.models.building import rebuild
        from songrec_sql.store.forgetting import forget

        users, songs = texts(user, "user_id"), texts(song)
        if not (users or songs):
            raise OptionError("Give at least one user or song to forget.")
        with self._handle.writing(partial(files.rewriting, scrub=True)) as store:
            discard_parts(self._handle.path)
            forget(store, users, songs, as_of, partial(rebuild, store))

    def index(self, k: int | None = None, **options: Unpack[IndexOptions]) -> None:
        """Stores each song's k most similar songs or, for EASE, learns and stores its weights.

        With no options, builds again what the store has, or else 100 neighbours by its model.
        If the plays have an order, also stores what follows each song; given only settings of
        `next`, stores only that. With `save`, each model that is named becomes the default.
        """
        from songrec_sql.models import building
        from songrec_sql.models.blocks import discard_parts

        k, options = checked(Depth, {"k": k})["k"], checked(IndexOptions, options)
        with self._handle.writing(files.rewriting) as store:
            model, next_model = (
                store.state.model_in(options),
                building.next_model_in(store, options),
            )
            if options["save"] and not (model or next_model):
                raise OptionError("Name the model to save, such as the measure jaccard.")
            if model and not options["save"]:
                building.protect_saved_weights(store, model)
            if model or k or not next_model:
                building.build(store, self._handle.path, model, k, options["scheduler"])
            building.update_followers(store, next_model)
            if next_model and options["save"]:
                building.make_next_default(store, next_model)
            if model and options["save"]:
                warn_of_idle_boost(store, model)
                building.make_default(store, model)
        discard_parts(self._handle.path)

    def close(self) -> None:
        self._handle.close()
        self._chooser.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class SqlSource(Answerer[str]):
    """Answers questions with a script that a DuckDB shell on the store can run."""

    def __init__(self, handle: StoreHandle, *, full: bool) -> None:
        super().__init__(handle)
        self._full = full

    def _learn_and_deliver(self, asked: Asked) -> str:
        """Nothing is scored, so nothing needs learning."""
        with self._handle.reading() as store:
            return self._deliver(store, asked)

    def _deliver(self, store: Store, asked: Asked) -> str:
        asked = asked.looked_up(store)
        notes, query = [], asked.sql(store)
        if not store.state.lasting:
            notes.append("These tables are in memory. For SQL that a shell can run, load a store.")
        if store.state.format < FORMAT_VERSION:
            notes.append(
                "Until a write migrates this store, a plain shell lacks its unheard songs."
            )
        if not self._full and query != (query := asked.sql(store, is_narrowed=False)):
            notes.append("A shortcut gives these rows faster: see --show-sql=full.")
        return "".join(f"-- {note}\n" for note in notes) + f"{query};"

    def _run(self, *_: Any, **__: Any) -> NoReturn:
        raise OptionError("This question takes many queries, so it has no one SQL to show.")

    recommend_all = _run  # Refused before the work, not after it.
