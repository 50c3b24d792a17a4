"""A store of each released format opens whole. Most files hold BY_HAND; never remake one."""

import lzma
from pathlib import Path

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.store.state import FORMAT_VERSION
from tests.interfaces import ask, assert_answers, assert_holds, assert_rows, facts, records
from tests.reference import Reference, Track
from tests.worlds import BY_HAND, World

RELEASED = (1, 2, 3)
SAVED_MODELS = {
    1: {"measure": "ease", "regularization": 2, "weighting": "log"},
    2: {"measure": "ease", "alpha": 0.5, "beta": 0.1, "confidence": 1, "artist_boost": 0.2},
    3: {"measure": "ease", "regularization": 3, "alpha": 0.25},
}
CROWD = World(
    [(f"u{user}", f"s{song}", 1) for song in range(6) for user in range(0, 520, song + 1)],
    {f"s{song}": Track(f"Title {song}", "Ants") for song in range(5)}
    | {"new": Track("Déjà Vu", "Ants")},
)


def unpacked(name, folder):
    packed, store = Path(__file__).parent / "formats" / f"{name}.duckdb.xz", folder / "music.duckdb"
    store.write_bytes(lzma.decompress(packed.read_bytes()))
    return store


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_store_answers_and_takes_more(version, tmp_path):
    more = World([("gus", "a", 2), ("gus", "g", 1)])
    store = unpacked(f"format-{version}", tmp_path)
    before = store.read_bytes()
    with Recommender.open(store) as recommender:
        assert_holds(recommender, BY_HAND)
        assert facts(recommender)["index"].startswith("jaccard")
        assert facts(recommender)["format_version"] == str(version)
        assert len(recommender.sql("FROM song_metadata")) == len(BY_HAND.tracks)
        by_order = recommender.sql("SELECT 1 FROM events UNION ALL SELECT 1 FROM followers")
        assert by_order.empty == (version < 3)
        assert set(recommender.popular(tags={"artist": "ants"}, playable="name").artist) == {"Ants"}
        assert list(recommender.search("alpha").song_id) == ["a"]
        assert store.read_bytes() == before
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


def test_format_3_gains_its_unheard_songs_and_loses_its_deep_lists(tmp_path):
    """This file holds CROWD, with an index of two neighbours."""
    questions = [
        ask("recommend", "u1", artist_boost=1),
        ask("recommend", "u1", indexed=True),
        ask("similar", "new"),
    ]
    reference = Reference(CROWD.rows, CROWD.tracks, k=2)
    with Recommender.open(unpacked("format-3-crowd", tmp_path)) as music:
        for version in ("3", str(FORMAT_VERSION)):
            assert facts(music)["format_version"] == version
            assert_answers(music, reference, questions)
            assert_holds(music, CROWD)
            assert list(music.search("deja").song_id) == ["new"]
            assert len(music.sql("FROM neighbours")) == 2 * len(reference.songs)
            music.add(metadata=pd.DataFrame({"song_id": ["s0"], "genre": [version]}))


def test_format_3_keeps_order_metadata_and_what_was_forgotten(tmp_path):
    with Recommender.open(unpacked("format-3", tmp_path)) as music:
        assert facts(music)["next_model"] == "next decay=2"
        assert list(music.next(["a"], 2, indexed=True)["song_id"]) == ["b", "c"]
        assert list(music.popular(tags={"genre": "jazz"}, playable="location")["song_id"]) == ["a"]
        assert music.add(World([("zed", "a", 1)]).write(tmp_path)[0]).left_out == 1
