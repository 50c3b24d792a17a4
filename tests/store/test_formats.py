"""A store of each released format opens whole. Each file holds BY_HAND; never remake one."""

import lzma
from pathlib import Path

import pytest

from songrec_sql import Recommender
from songrec_sql.store.state import FORMAT_VERSION
from tests.interfaces import assert_holds, assert_rows, facts, records
from tests.worlds import BY_HAND, World

RELEASED = (1, 2, 3)
SAVED_MODELS = {
    1: {"measure": "ease", "regularization": 2, "weighting": "log"},
    2: {"measure": "ease", "alpha": 0.5, "beta": 0.1, "confidence": 1, "artist_boost": 0.2},
    3: {"measure": "ease", "regularization": 3, "alpha": 0.25},
}


def unpacked(name, folder):
    packed, store = Path(__file__).parent / "formats" / f"{name}.duckdb.xz", folder / "music.duckdb"
    store.write_bytes(lzma.decompress(packed.read_bytes()))
    return store


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_store_answers_and_takes_more(version, tmp_path):
    more = World([("gus", "a", 2), ("gus", "g", 1)])
    with Recommender.open(unpacked(f"format-{version}", tmp_path)) as recommender:
        assert_holds(recommender, BY_HAND)
        assert facts(recommender)["index"].startswith("jaccard")
        assert facts(recommender)["format_version"] == str(version)
        assert len(recommender.sql("FROM song_metadata")) == len(BY_HAND.tracks)
        by_order = recommender.sql("SELECT 1 FROM events UNION ALL SELECT 1 FROM followers")
        assert by_order.empty == (version < 3)
        assert set(recommender.popular(tags={"artist": "ants"}, playable="name").artist) == {"Ants"}
        recommender.add(more.write(tmp_path)[0])
        assert_holds(recommender, World(BY_HAND.rows + more.rows, BY_HAND.tracks))
        assert facts(recommender)["format_version"] == str(FORMAT_VERSION)


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_saved_model_gives_the_same_answers(version, tmp_path):
    model = SAVED_MODELS[version]
    with (
        Recommender.open(unpacked(f"format-{version}-saved", tmp_path)) as old,
        Recommender.from_files(*BY_HAND.write(tmp_path)) as new,
    ):
        expected = records(new.recommend_all(**model).drop(columns="model"))
        assert_rows(old.recommend_all(), expected)
        old.index()
        assert_rows(old.recommend_all(), expected)


def test_format_3_keeps_order_metadata_and_what_was_forgotten(tmp_path):
    with Recommender.open(unpacked("format-3", tmp_path)) as music:
        assert facts(music)["next_model"] == "next decay=2"
        assert list(music.next(["a"], 2, indexed=True)["song_id"]) == ["b", "c"]
        assert list(music.popular(tags={"genre": "jazz"}, playable="location")["song_id"]) == ["a"]
        assert music.add(World([("zed", "a", 1)]).write(tmp_path)[0]).left_out == 1
