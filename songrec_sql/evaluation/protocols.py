"""Which listens are hidden from a model, and how its lists are judged."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, TypedDict

from songrec_sql.errors import OptionError
from songrec_sql.settings import MAX_RESULTS, Subset, check_count

if TYPE_CHECKING:
    from songrec_sql.inputs import Source

ACCURACY_METRICS = ("precision", "recall", "ndcg", "map", "hit_rate")
METRICS = (*ACCURACY_METRICS, "novelty", "coverage")
DEFAULT_BUDGET = 60.0
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Protocol:
    at: int
    hidden_share: float
    user_share: float = 1
    most_users: int | None = None
    subset: Subset = field(default_factory=Subset)
    # No listen of a test user is learned from, and songs not learned of are left out of the test.
    withholds_users: bool = False
    caps_recall: bool = False


PROTOCOLS = {
    "holdout": Protocol(at=10, hidden_share=0.2),
    "msd": Protocol(at=500, hidden_share=0.5, user_share=0.1),
    "liang": Protocol(
        at=20,
        hidden_share=0.2,
        user_share=0.1,
        most_users=50_000,
        subset=Subset(min_listeners=200, min_songs=20),
        withholds_users=True,
        caps_recall=True,
    ),
}


class SplitOptions(TypedDict, total=False):
    protocol: str | None
    at: int | None
    hidden_share: float | None
    max_users: int | None
    seed: int
    min_listeners: int | None
    min_songs: int | None
    user_column: str | None
    song_column: str | None
    plays_column: str | None
    encoding: str
    skip_bad_rows: bool


@dataclass(frozen=True)
class Split:
    """A protocol or a file of test listens, and the caller's changes to the protocol."""

    test: Source | None = None
    protocol: str | None = None
    at: int | None = None
    hidden_share: float | None = None
    max_users: int | None = None
    seed: int = 1
    min_listeners: int | None = None
    min_songs: int | None = None

    def __post_init__(self) -> None:
        if self.protocol not in (None, *PROTOCOLS):
            raise OptionError(f"protocol must be one of {', '.join(PROTOCOLS)}.")
        if self.test is not None and (self.protocol or self.hidden_share is not None):
            raise OptionError(
                "A test file says what is hidden: drop --protocol and --hidden-share."
            )
        share = self.hidden_share
        if share is not None and not (isinstance(share, Real) and 0 < share <= 0.99):
            raise OptionError(f"hidden_share must be above 0 and at most 0.99, not {share!r}.")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed <= MAX_SEED):
            raise OptionError(f"seed must be a whole number from 0 to {MAX_SEED:,}.")
        if self.at is not None:
            check_count("at", self.at, MAX_RESULTS)
        if self.max_users is not None:
            check_count("max_users", self.max_users, 2**31)
        Subset(min_listeners=self.min_listeners, min_songs=self.min_songs)

    def rules(self) -> Protocol:
        named = PROTOCOLS[self.protocol or "holdout"]
        return replace(
            named,
            at=self.at or named.at,
            hidden_share=self.hidden_share or named.hidden_share,
            most_users=min(filter(None, (self.max_users, named.most_users)), default=None),
            subset=Subset(
                min_listeners=self.min_listeners or named.subset.min_listeners,
                min_songs=self.min_songs or named.subset.min_songs,
            ),
        )
