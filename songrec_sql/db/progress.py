"""How long jobs say what they are doing. The CLI installs a display; by default there is none."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from duckdb import DuckDBPyConnection

# Given a description and a way to ask what share is done (None: unknown), shows it until exit.
Display = Callable[[str, Callable[[], float | None]], AbstractContextManager[None]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def watch(description: str, share_done: Callable[[], float | None]) -> Iterator[None]:
    show = display.get()
    if show is None:
        yield
    else:
        with show(description, share_done):
            yield


def of_queries(description: str, connection: DuckDBPyConnection) -> AbstractContextManager[None]:
    """Shows how far DuckDB is with each query run inside."""

    def share_done() -> float | None:
        percent = connection.query_progress()
        return percent / 100 if percent >= 0 else None

    return watch(description, share_done)


@contextmanager
def count(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yields a function that the job calls with each amount of work it finishes."""
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount

    with watch(description, lambda: done / total if total else None):
        yield advance
