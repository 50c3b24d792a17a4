"""A store of each released format opens whole. Each file holds BY_HAND; never remake one."""

import lzma
from pathlib import Path

import pytest

from songrec_sql import Recommender
from songrec_sql.store.state import FORMAT_VERSION
from tests.interfaces import assert_holds, facts
from tests.worlds import BY_HAND, World


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_store_answers_and_takes_more(version, tmp_path):
    packed = Path(__file__).parent / "formats" / f"format-{version}.duckdb.xz"
    store, more = tmp_path / "music.duckdb", World([("gus", "a", 2), ("gus", "g", 1)])
    store.write_bytes(lzma.decompress(packed.read_bytes()))
    with Recommender.open(store) as recommender:
        assert_holds(recommender, BY_HAND)
        assert facts(recommender)["index"].startswith("jaccard")
        recommender.add(more.write(tmp_path)[0])
        assert_holds(recommender, World(BY_HAND.rows + more.rows, BY_HAND.tracks))
