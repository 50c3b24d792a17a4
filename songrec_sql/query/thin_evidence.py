"""Tells a reader when a default list rests on very few shared listeners."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from songrec_sql.db import progress
from songrec_sql.options.asking import ScoringOptions
from songrec_sql.options.kinds import declared
from songrec_sql.options.recency import RecencyOptions
from songrec_sql.query.question import Asked
from songrec_sql.store.store import Store

log = logging.getLogger("songrec_sql")

# The notice comes when this share of a list's first songs has at most so few shared listeners.
FIRST_SONGS, FEW_LISTENERS, THIN_SHARE = 10, 2, 0.3
ANSWER = "songrec_answer"


def is_default_list(store: Store, asked: Asked) -> bool:
    """Whether plain Jaccard scores the question only because nobody has chosen a model."""
    choices = (*declared(ScoringOptions), *declared(RecencyOptions), "weights")
    is_chosen = any(name in asked.options for name in choices) or store.state.default_model
    is_list = asked.name in ("recommend", "recommend_from") and not asked.options.get("has_artists")
    return is_list and not is_chosen


@contextmanager
def noting_evidence(store: Store, asked: Asked, query: str) -> Iterator[str]:
    """Gives a query that reads the answer's rows, which are kept so that they are scored once."""
    with progress.of_queries("Working", store.engine.connection):
        store.engine.rows(f"CREATE OR REPLACE TEMP TABLE {ANSWER} AS {query}")
    yield f"FROM {ANSWER} ORDER BY rank"
    [(thin, songs)] = store.run(
        "notices/thin_evidence",
        **asked.context(store),
        answer=ANSWER, depth=FIRST_SONGS, few=FEW_LISTENERS,
    )  # fmt: skip
    if thin and thin / songs >= THIN_SHARE:
        log.info(
            f"Only one or two shared listeners back {thin} of the top {songs}. "
            "songrec tune --save looks for a better model."
        )
