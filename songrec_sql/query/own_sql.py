"""Runs a caller's own SQL, on their frames too, and gives the kind of frame that they want."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

import duckdb

from songrec_sql.errors import InputError, OptionError
from songrec_sql.store.store import Store

Parameters = Sequence[object] | Mapping[str, object] | None
Frames = Mapping[str, object] | None


def run_own_sql(
    store: Store, query: str, parameters: Parameters, frames: Frames, returning: str
) -> Any:
    connection = store.engine.connection
    if returning not in ("pandas", "arrow", "polars"):
        raise OptionError(f"returning must be pandas, arrow or polars, not {returning!r}.")
    if returning == "pandas":
        with _as_views(store, frames):
            return connection.execute(query, parameters).df()
    # Before the query, which may be slow or change something.
    try:
        library = import_module("polars" if returning == "polars" else "pyarrow")
    except ImportError:
        raise OptionError("returning='polars' needs Polars: pip install polars") from None
    with _as_views(store, frames):
        rows: duckdb.DuckDBPyRelation | None = connection.sql(query, params=parameters)
        if rows is None:
            return library.DataFrame() if returning == "polars" else library.table({})
        return rows.pl() if returning == "polars" else rows.to_arrow_table()


@contextmanager
def _as_views(store: Store, frames: Frames) -> Iterator[None]:
    """Inside, this thread's cursor sees each frame under its name."""
    frames = {} if frames is None else frames
    if not isinstance(frames, Mapping) or not all(isinstance(n, str) and n for n in frames):
        raise OptionError('frames must map names to frames, as in frames={"liked": frame}.')
    connection = store.engine.connection
    with ExitStack() as views:
        for name, frame in frames.items():
            if store.run("store/visible_name", name=name):
                raise OptionError(
                    f"The name {name!r} is taken by a table, a view or another frame. "
                    "Give the frame another name."
                )
            try:
                connection.register(name, _scannable(frame))
            except OptionError:
                raise
            except (duckdb.Error, TypeError, ValueError) as error:
                raise InputError(f"The frame {name!r} cannot be read: {error}") from error
            views.callback(_drop, connection, name)
        yield


def _scannable(frame: Any) -> object:
    """A pandas frame or an Arrow table, which a query can read any number of times."""
    import pandas as pd

    if isinstance(frame, pd.DataFrame):
        levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
        # Copied, since DuckDB 1.5 cannot scan an array that runs backwards, as in frame[::-1].
        return (frame.reset_index(level=levels) if levels else frame).copy()
    if hasattr(type(frame), "collect_schema"):  # Polars, perhaps lazy
        return frame.lazy().collect().to_arrow()
    if not hasattr(frame, "__arrow_c_stream__") or isinstance(frame, pd.Series):
        raise TypeError(f"it is a {type(frame).__name__}, not a pandas, Polars or Arrow table.")
    return import_module("pyarrow").table(frame)


def _drop(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    try:
        connection.execute("SELECT 1").fetchall()
    except duckdb.TransactionException:  # An aborted transaction would keep the view.
        connection.rollback()
    connection.unregister(name)
