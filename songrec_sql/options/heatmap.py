"""The options of the heatmap."""

from typing import Annotated, TypedDict

from songrec_sql.options.asking import DEFAULT_N, RankingOptions
from songrec_sql.options.kinds import Count
from songrec_sql.options.recency import RecencyOptions

DEFAULT_HEARD, MOST_SONGS = 15, 100


class HeatmapSize(TypedDict, total=False):
    n: Annotated[
        int,
        Count("How many songs to recommend.", high=MOST_SONGS, default=DEFAULT_N, flags=("-n",)),
    ]
    max_heard: Annotated[
        int,
        Count("At most this many of the user's songs.", high=MOST_SONGS, default=DEFAULT_HEARD),
    ]


class HeatmapOptions(RecencyOptions, RankingOptions, total=False):
    pass
