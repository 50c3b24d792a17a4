"""The options of `radio`. Its walk is in sql/method/radio.sql."""

from typing import Annotated, TypedDict

from songrec_sql.options.asking import Filters, Indexed
from songrec_sql.options.data import ReadOptions
from songrec_sql.options.kinds import Count, Number

# Each song is chosen in a step of its own, which takes about a millisecond.
RADIO_LENGTH, LONGEST_RADIO = 30, 5_000


class RadioLength(TypedDict, total=False):
    n: Annotated[
        int, Count("How many songs.", high=LONGEST_RADIO, default=RADIO_LENGTH, flags=("-n",))
    ]


class WalkOptions(TypedDict, total=False):
    adventure: Annotated[
        float, Number("From 0, the likeliest songs, to 1, the most surprising.", 0, 1, default=0.3)
    ]
    seed: Annotated[
        int | None,
        Count("The same number gives the same playlist.", 0, when_unset="a new one each time"),
    ]


class RadioOptions(WalkOptions, Filters, Indexed, total=False):
    pass


class HistoryRadioOptions(RadioOptions, ReadOptions, total=False):
    pass
