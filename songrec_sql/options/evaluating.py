"""The options of `evaluate` and `tune`."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, TypedDict

from songrec_sql.options.asking import MAX_RESULTS, Filters, ScoringOptions
from songrec_sql.options.building import Depth
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.kinds import (
    Choice,
    Choices,
    Count,
    File,
    Flag,
    Moment,
    Number,
    StrPath,
    declared,
)
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.protocols import ACCURACY_METRICS, PROTOCOLS
from songrec_sql.options.recency import RecencyOptions
from songrec_sql.options.sequence import FollowerOptions, NextModelOptions

TRIALS = 40


class SplitOptions(TypedDict, total=False):
    """A protocol, and the caller's changes to it."""

    protocol: Annotated[
        str | None, Choice("Which listens are hidden.", list(PROTOCOLS), when_unset="holdout")
    ]
    split_at: Annotated[
        str | date | None,
        Moment("Hide the plays from this date or time on, in UTC.", metavar="DATE"),
    ]
    at: Annotated[
        int | None,
        Count(
            "Length of the lists.",
            1,
            MAX_RESULTS,
            when_unset="10; msd 500; liang and next 20",
            metavar="K",
        ),
    ]
    hidden_share: Annotated[
        float | None,
        Number(
            "Of each user's songs, or of the plays or sessions.",
            0,
            0.99,
            True,
            when_unset="0.2; msd 0.5; time and next 0.1",
        ),
    ]
    max_users: Annotated[int | None, Count("Score a random sample of this many users.")]
    seed: Annotated[int, Count("For the split and the sample.", 0, 2**32 - 1, default=1)]
    min_listeners: Annotated[int | None, Count("Only songs with so many listeners.  [liang: 200]")]
    min_songs: Annotated[int | None, Count("Then only users with so many songs.  [liang: 20]")]


class SessionGap(TypedDict, total=False):
    session_gap: Annotated[float | None, declared(FollowerOptions)["session_gap"]]


class SearchOptions(TypedDict, total=False):
    trials: Annotated[
        int | None,
        Count("Try at most this many models.", when_unset=f"{TRIALS}, unless a time is given"),
    ]
    time_budget: Annotated[
        float | None,
        Number("End the search after this long.", 0, above_low=True, metavar="SECONDS"),
    ]
    metric: Annotated[
        str | None,
        Choice("What to make highest.", ACCURACY_METRICS, when_unset="ndcg; next hit_mrr"),
    ]
    measures: Annotated[
        str | Iterable[str] | None,
        Choices("Search only this measure.", sorted(MEASURES), flags=("--measure",)),
    ]
    listens_only: Annotated[bool, Flag("Try no artist boost.")]
    song_share: Annotated[
        float | None,
        Number(
            "Tune on this share of the songs.",
            0,
            1,
            True,
            when_unset="1, or less on large data",
            metavar="X",
        ),
    ]
    save: Annotated[bool, Flag("Make the best model the store's default.")]
    plot: Annotated[StrPath | None, File("Draw accuracy against coverage in this PNG, SVG or PDF.")]


class RecommendScoring(ScoringOptions, RecencyOptions, Depth, total=False):
    """These do not apply to `next`."""


class Judged(Filters, RecommendScoring, NextModelOptions, SplitOptions, total=False):
    """The split comes last, since `min_listeners` has its meaning here, and not the filter's."""


class EvaluationOptions(Judged, ReadOptions, total=False):
    pass


class TuneOptions(SearchOptions, SplitOptions, SessionGap, ReadOptions, total=False):
    pass
