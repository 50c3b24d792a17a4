"""Makes Ctrl-C stop a query. Left alone, DuckDB 2.0 waits for its other threads to finish."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from weakref import WeakKeyDictionary

import duckdb

_last_user: WeakKeyDictionary[duckdb.DuckDBPyConnection, threading.Thread] = WeakKeyDictionary()


def claim(connection: duckdb.DuckDBPyConnection) -> None:
    """Notes that the connection works for this thread. Ctrl-C is for the main thread's work."""
    _last_user[connection] = threading.current_thread()


def disown() -> None:
    """After a fork, the connections are the parent's."""
    _last_user.clear()


@contextmanager
def reaching(connection: duckdb.DuckDBPyConnection | None) -> Iterator[None]:
    """Inside, a signal that raises KeyboardInterrupt first stops this thread's queries."""
    if connection:
        claim(connection)
    is_main = threading.current_thread() is threading.main_thread()
    names = ("SIGINT", "SIGTERM", "SIGHUP") if is_main else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    ours = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    try:
        for number in ours:
            signal.signal(number, _stop)
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.default_int_handler)


def _stop(_number: int, _frame: FrameType | None) -> None:
    # Not items(), which fails if another thread opens a connection meanwhile.
    for connection in filter(None, (reference() for reference in _last_user.keyrefs())):
        if _last_user[connection] is threading.main_thread():
            with suppress(duckdb.ConnectionException):
                connection.interrupt()
    raise KeyboardInterrupt
