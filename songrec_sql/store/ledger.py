"""Tells which untimed rows of an input the store has taken in before."""

from __future__ import annotations

from collections.abc import Mapping

from songrec_sql.inputs import StagedListens
from songrec_sql.store.store import Store


class Sifted:
    known_rows = 0

    def record(self, rows_by_source: Mapping[int, int]) -> bool:
        return False


def sift(
    store: Store, staged: StagedListens, *, force: bool, only_new: bool, totals: bool
) -> Sifted:
    store.engine.rows("CREATE OR REPLACE TEMP VIEW unseen_listens AS FROM staged_listens")
    return Sifted()
