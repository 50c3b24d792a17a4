"""Progress bars on a terminal, for steps that turn out to take a while."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 0.7
REFRESH_SECONDS = 0.2


class Display:
    def __init__(self) -> None:
        self._showing = threading.Lock()

    @contextmanager
    def show(self, description: str, share_done: Callable[[], float | None]) -> Iterator[None]:
        """Only the outermost step is shown: it knows best how much is left."""
        if not self._showing.acquire(blocking=False):
            yield
            return
        finished = threading.Event()
        painter = threading.Thread(target=_paint, args=(description, share_done, finished))
        painter.start()
        try:
            yield
        finally:
            finished.set()
            painter.join()
            self._showing.release()


def _paint(
    description: str, share_done: Callable[[], float | None], finished: threading.Event
) -> None:
    if finished.wait(QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=None)
        while not finished.wait(REFRESH_SECONDS):
            if (share := share_done()) is not None:
                bars.update(task, total=1, completed=min(share, 0.999))
