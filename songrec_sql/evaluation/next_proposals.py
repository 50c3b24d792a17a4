"""Which settings of `next` a search tries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from songrec_sql.options.sequence import NextModel

# The default, broad settings that suit radio, and sharp ones that suit albums.
STARTS = (
    NextModel(),
    NextModel(decay=1, backward=0.5, smoothing=5, two_hops=2, lookback=2),
    NextModel(votes=5, decay=2, backward=0.2, smoothing=1, two_hops=0.3, lookback=0.7),
)
STEPS: Mapping[str, Sequence[float]] = {
    "lookback": (0.3, 0.5, 0.7, 1, 1.3, 2, 3, 5, 10),
    "sharpness": (0.3, 0.5, 0.7, 1, 1.5),
    "votes": (1, 2, 3, 5, 10),
    "two_hops": (0, 0.1, 0.3, 1, 2, 4, 8),
    "damping": (0, 0.1, 0.2, 0.3, 0.5),
    "decay": (0, 0.5, 1, 1.5, 2, 3, 4),
    "backward": (0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1),
    "smoothing": (0, 0.3, 1, 2, 5, 10, 20, 50),
}


def proposals(session_gap: float, scores: Mapping[NextModel, float]) -> Iterator[NextModel]:
    """Models to try, each once. The caller enters each one's score before it takes the next.

    One setting after another moves from the best model for as long as that gains.
    """

    def best() -> NextModel:
        return max(scores, key=lambda model: scores[model])

    yield from (start._replace(session_gap=session_gap) for start in STARTS)
    tried = 0
    while tried < (tried := len(scores)):
        for name, values in STEPS.items():
            for way in (1, -1):
                while 0 <= (place := values.index(getattr(best(), name)) + way) < len(values):
                    if (model := best().changed_by({name: values[place]})) in scores:
                        break
                    yield model
