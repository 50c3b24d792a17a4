"""The settings of the model of what plays next. Its formulas are in sql/method/next/."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from songrec_sql.options.kinds import Number

# How far apart two plays of a session can be, how many followers a song keeps, and how many of the
# latest plays are asked.
REACH, FOLLOWERS, LATEST_PLAYS = 10, 100, 20


class NextModel(NamedTuple):
    session_gap: float = 30.0
    votes: float = 1.0
    decay: float = 1.5
    backward: float = 0.3
    smoothing: float = 2.0
    two_hops: float = 1.0
    damping: float = 0.1
    sharpness: float = 0.7
    lookback: float = 1.3

    def changed_by(self, options: Mapping[str, Any]) -> Self:
        given = {name: options.get(name) for name in self._fields}
        return self._replace(**{k: float(v) for k, v in given.items() if v is not None})

    def built_part(self) -> "NextModel":
        """The part that decides what the table of followers holds."""
        return NextModel(**{name: getattr(self, name) for name in FollowerOptions.__annotations__})

    def __str__(self) -> str:
        """The model's label, with what differs from the defaults."""
        changed = (f"{k}={v:g}" for k, v in self._asdict().items() if v != self._field_defaults[k])
        return " ".join(["next", *changed])


def _setting(name: str, help: str, low: float, high: float, metavar: str = "X") -> Number:
    usual = f"saved, else {NextModel._field_defaults[name]:g}"
    return Number(help, low, high, when_unset=usual, metavar=metavar)


class FollowerOptions(TypedDict, total=False):
    """These decide which songs follow a song."""

    session_gap: Annotated[
        float | None,
        _setting("session_gap", "A longer silence ends a session.", 0, 10**7, "MINUTES"),
    ]
    votes: Annotated[
        float | None, _setting("votes", "How many of one person's plays of a song count.", 1, 1000)
    ]
    decay: Annotated[float | None, _setting("decay", "How fast a later song counts less.", 0, 5)]
    backward: Annotated[
        float | None, _setting("backward", "How much the songs before a song count.", 0, 1)
    ]
    smoothing: Annotated[
        float | None, _setting("smoothing", "Distrusts songs with few plays.", 0, 1000)
    ]
    two_hops: Annotated[
        float | None, _setting("two_hops", "How much a follower's followers count.", 0, 100)
    ]
    damping: Annotated[float | None, _setting("damping", "Holds popular songs back.", 0, 1)]


class NextModelOptions(FollowerOptions, total=False):
    sharpness: Annotated[
        float | None, _setting("sharpness", "Raises each follower's strength to this.", 0.1, 10)
    ]
    lookback: Annotated[
        float | None,
        _setting("lookback", "How slowly the earlier seeds fade.", 0.1, 100, "SONGS"),
    ]
