"""The Python interface itself."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from songrec_sql import OptionError, QueryError, Recommender, StoreError
from tests.interfaces import assert_holds, assert_rows, run, tuples
from tests.worlds import BY_HAND, USERS, WORLD, World


def test_any_column_of_a_frame_can_be_the_song():
    rows = [(user, f"Song {song}", count) for user, song, count in BY_HAND.rows]
    frame = pd.DataFrame(rows, columns=["who", "title", "times"]).assign(song_id="ignored")
    with Recommender.from_frame(frame, user="who", song="title", plays="times") as recommender:
        assert (
            tuples(recommender.sql("FROM plays ORDER BY ALL")) == World(rows).reference.triplets()
        )
        assert_rows(recommender.recommend("ann", 1), [{"song_id": "Song c", "score": 0.375}])


def test_whole_numbers_are_ids():
    frame = pd.DataFrame({"user_id": [1, 1, 2], "song_id": [10, 20, 10]})
    with Recommender.from_frame(frame) as recommender:
        answer = recommender.recommend(frame.user_id[2])
    assert_rows(answer, [{"user_id": "2", "song_id": "20", "score": 0.5}])


def test_threads_share_a_recommender(world_in):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(world_in("loaded").recommend, USERS * 2))
    for user, answer in zip(USERS * 2, answers, strict=True):
        assert_rows(answer, WORLD.reference.recommend(user))


def test_threads_see_an_add_whole_or_not_at_all(hand_store, copy_of):
    more = pd.DataFrame({"user_id": ["gus", "gus"], "song_id": ["a", "g"]})
    with Recommender.open(copy_of(hand_store)) as recommender, ThreadPoolExecutor(3) as pool:
        adding, counts = pool.submit(recommender.add, more), set()
        while not adding.done():
            counts |= set(pool.map(lambda _: len(recommender.sql("FROM plays")), range(2)))
        adding.result()
        assert counts <= {12, 14}
        assert len(recommender.sql("FROM plays")) == 14


def test_sql_takes_parameters_and_survives_an_error(by_hand):
    with pytest.raises(QueryError, match="nowhere"):
        by_hand.sql("FROM nowhere")
    query = "SELECT song_id, year FROM recommend(?, n := ?) JOIN songs USING (song_id)"
    assert tuples(by_hand.sql(query, ["ann", 1])) == [("c", 2000)]


def test_queries_cannot_change_the_store(by_hand):
    with pytest.raises(QueryError, match="read-only"):
        by_hand.sql("DROP VIEW plays")


def test_resources_are_honoured_and_temporary_files_removed(hand_store, tmp_path):
    with Recommender.open(
        hand_store, threads=1, memory_limit="300MiB", temp_dir=tmp_path
    ) as opened:
        settings = dict(tuples(opened.sql("SELECT name, value FROM duckdb_settings()")))
        [private] = tmp_path.iterdir()
        assert private.stat().st_mode & 0o077 == 0
    assert (settings["threads"], settings["memory_limit"]) == ("1", "300.0 MiB")
    assert settings["temp_directory"].startswith(str(private))
    assert settings["autoinstall_known_extensions"] == "false"
    assert not private.exists()


def test_a_closed_recommender_says_so(hand_store):
    recommender = Recommender.open(hand_store)
    recommender.close()
    recommender.close()
    with pytest.raises(StoreError, match="closed"):
        recommender.popular()


def test_data_in_memory_can_be_changed(tmp_path):
    more = [("gus", "a", 1), ("gus", "g", 2), ("ann", "c", 1)]
    with Recommender.from_files(*BY_HAND.write(tmp_path)) as recommender:
        recommender.add(World(more).write(tmp_path, "more")[0])
        recommender.forget("dee")
        assert_holds(recommender, World(BY_HAND.rows + more, BY_HAND.tracks).without("dee"))


def test_a_writer_does_not_overwrite_what_was_read(tmp_path):
    triplets, _ = BY_HAND.write(tmp_path)
    with Recommender.from_files(triplets) as recommender, pytest.raises(OptionError):
        recommender.writing_to(triplets)


def test_a_query_on_a_store_imports_no_heavy_library(hand_store):
    result = run(
        sys.executable, "-X", "importtime", "-m", "songrec_sql", "recommend", "--user", "ann",
        "--db", hand_store, "--format", "csv",
    )  # fmt: skip
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "Gamma" in result.stdout
    assert "duckdb" in imported
    assert not imported & {"pandas", "numpy", "scipy", "rich"}
