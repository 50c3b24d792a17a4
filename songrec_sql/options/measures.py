"""The similarity measures. Each has its formula in sql/method/3_similarity.sql."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Setting(NamedTuple):
    """A setting of one measure: its default, the value that `tune` starts at, and its steps."""

    default: float
    start: float
    steps: Sequence[float]


def _shrink(start: float) -> Setting:
    return Setting(0, start, (0, 3, 10, 30, 100, 300, 1000))


_POWER = Setting(1, 1, (0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 3))
_TVERSKY_STEPS = (0, 0.03, 0.1, 0.3, 1, 2)

# `tune` tries the measures, and each one's settings, in this order.
MEASURES: Mapping[str, Mapping[str, Setting]] = {
    "rp3beta": {
        "beta": Setting(0.5, 0.3, (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)),
        "power": _POWER,
        "alpha": Setting(1, 0.7, (0.4, 0.7, 1)),
        "shrink": _shrink(0),
    },
    "asymmetric": {
        "power": _POWER,
        "alpha": Setting(0.15, 0.3, (0, 0.15, 0.3, 0.5, 0.7, 0.85)),
        "shrink": _shrink(10),
    },
    "ease": {
        "regularization": Setting(200, 200, (3, 10, 30, 60, 100, 200, 400, 1000, 3000, 10_000)),
        "alpha": Setting(0, 0.5, (0, 0.25, 0.5, 0.75, 1)),
        "beta": Setting(0, 0.1, (0, 0.1, 0.2, 0.3, 0.4)),
        "confidence": Setting(0, 0, (0, 0.5, 1, 2)),
    },
    "jaccard": {"shrink": _shrink(100), "power": _POWER},
    "tversky": {
        "power": _POWER,
        "alpha": Setting(0.5, 0.1, _TVERSKY_STEPS),
        "shrink": _shrink(30),
        "beta": Setting(0.5, 1, _TVERSKY_STEPS),
    },
    "cosine": {"shrink": _shrink(10), "power": _POWER},
}
