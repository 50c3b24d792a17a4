"""Shrinks the product's block sizes, so that tiny data takes the paths that large data does."""

from contextlib import contextmanager
from pkgutil import resolve_name

import pytest

SMALL = {
    "models.building.MOST_SONGS_TO_SCAN": 0,
    "db.budget.MOST_CELLS_PER_STEP": 120,
    "models.ranking.FEWEST_TERMS_PER_THREAD": 50,
    "store.store.MOST_LISTENS_OF_A_SMALL_STORE": 0,
    "store.state.MOST_LISTENS_TO_SHARE": 0,
}
# Rows so wide that only this many fit in the memory limit.
ROWS_IN_MEMORY = {"BYTES_TO_MERGE": 60, "BYTES_TO_SORT": 200}
MEMORY_LIMIT = "1GiB"
SMALL |= {f"store.loading.{name}": 2**30 // rows for name, rows in ROWS_IN_MEMORY.items()}
USUAL = {name: resolve_name(f"songrec_sql.{name}") for name in SMALL}


@contextmanager
def patched(sizes):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in sizes.items():
            patch.setattr(f"songrec_sql.{name}", value)
        yield


def with_no_room():
    """No array fits in memory."""
    return patched({"db.budget.Budget.room": 0})


def small_blocks():
    """The shortcut, and many blocks. With MEMORY_LIMIT, slices too."""
    return patched(SMALL)
