"""The options for building an index or learning weights, and for work on a cluster."""

from typing import Annotated, TypedDict

from songrec_sql.options.kinds import Count, Flag, Text
from songrec_sql.options.model import ModelOptions
from songrec_sql.options.sequence import NextModelOptions

DEFAULT_NEIGHBOURS, DEFAULT_WEIGHTS = 100, 500


class Depth(TypedDict, total=False):
    k: Annotated[
        int | None,
        Count(
            "Neighbours or EASE weights per song.",
            high=10_000,
            when_unset=f"{DEFAULT_NEIGHBOURS}; weights for ease: {DEFAULT_WEIGHTS}",
            flags=("-k",),
        ),
    ]


class Scheduler(TypedDict, total=False):
    scheduler: Annotated[
        str | None, Text("Run the blocks on this Dask cluster.", metavar="ADDRESS")
    ]


class IndexOptions(ModelOptions, NextModelOptions, Scheduler, total=False):
    save: Annotated[bool, Flag("Make these settings the store's default.")]
