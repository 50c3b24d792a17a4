"""Frames in and out of `Recommender.sql`."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from songrec_sql import InputError, OptionError, QueryError
from tests.interfaces import tuples

MOODS = pd.DataFrame({"song_id": ["a", "c"], "mood": ["calm", "loud"], "stars": [1, 2]})
KINDS = {
    "pandas": lambda: MOODS,
    "reversed": lambda: MOODS[::-1],
    "indexed": lambda: MOODS.set_index("song_id"),
    "polars": lambda: pl.from_pandas(MOODS),
    "lazy": lambda: pl.from_pandas(MOODS).lazy(),
    "arrow": lambda: pa.table(MOODS),
    "reader": lambda: pa.table(MOODS).to_reader(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_frame_joins_the_views_in_one_call_only(by_hand, kind):
    moods = '"my moods"'
    query = (
        f"SELECT title, (SELECT sum(stars) FROM {moods}) FROM songs JOIN {moods} USING (song_id)"
    )
    answer = by_hand.sql(f"{query} WHERE mood = ?", ["loud"], frames={"my moods": KINDS[kind]()})
    assert tuples(answer) == [("Gamma", 3)]
    with pytest.raises(QueryError, match="does not exist"):
        by_hand.sql(query)


@pytest.mark.parametrize("start", ["", "BEGIN; "])
def test_a_failed_query_leaves_no_frame(by_hand, start):
    with pytest.raises(QueryError, match="calm"):
        by_hand.sql(f"{start}SELECT error(min(mood)) FROM moods", frames={"moods": MOODS})
    with pytest.raises(QueryError, match="does not exist"):
        by_hand.sql("FROM moods")


def test_another_thread_sees_no_frame(by_hand):
    def elsewhere():
        with pytest.raises(QueryError, match="does not exist"):
            by_hand.sql("FROM moods")
        return by_hand.sql("FROM moods", frames={"moods": MOODS[:1]})

    class Late:
        """Is read when the first frame is in place."""

        def __arrow_c_stream__(self, requested_schema=None):
            with ThreadPoolExecutor(1) as pool:
                return pa.table(pool.submit(elsewhere).result()).__arrow_c_stream__()

    answer = by_hand.sql("FROM moods UNION ALL FROM late", frames={"moods": MOODS, "late": Late()})
    assert len(answer) == 3


def test_a_frame_hides_nothing_that_a_macro_reads(by_hand):
    names = ["users", "catalogue", "listens", "histories", "song_counts", "heard", "answer", "fans"]
    for call in ("recommend('ann', why := true)", "similar_artists('Bees')"):
        query = f"SELECT rank, artist FROM {call}"
        assert by_hand.sql(query, frames=dict.fromkeys(names, MOODS)).equals(by_hand.sql(query))


@pytest.mark.parametrize("state", ["loaded", "direct"])
def test_a_taken_name_is_refused(world_in, state):
    music = world_in(state)
    music.sql("CREATE TEMP TABLE mine AS SELECT 1")
    for names in (["Songs"], ["songrec_store"], ["mine"], ["moods", "MOODS"]):
        with pytest.raises(OptionError, match=f"{names[-1]}' is taken"):
            music.sql("SELECT 1", frames=dict.fromkeys(names, MOODS))
    music.sql("DROP TABLE mine")


def test_bad_arguments(by_hand):
    for wrong in ({"frames": MOODS}, {"frames": {1: MOODS}}, {"returning": "numpy"}):
        with pytest.raises(OptionError, match="must"):
            by_hand.sql("SELECT 1", **wrong)
    for frame in ([1], MOODS["mood"], pl.Series([1]), pd.DataFrame()):
        with pytest.raises(InputError, match="'moods' cannot be read"):
            by_hand.sql("SELECT 1", frames={"moods": frame})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("returning", "kind"), [("arrow", pa.Table), ("polars", pl.DataFrame)])
def test_kinds_of_result(by_hand, returning, kind):
    query = "SELECT title FROM songs JOIN moods USING (song_id) WHERE stars = $stars"
    answer = by_hand.sql(query, {"stars": 1}, frames={"moods": MOODS}, returning=returning)
    assert isinstance(answer, kind)
    assert pl.DataFrame(answer).rows() == [("Alpha",)]
    assert len(by_hand.sql("SET VARIABLE x = 1", returning=returning)) == 0


def test_a_missing_library_is_named(by_hand, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(OptionError, match="pip install polars"):
        by_hand.sql("SELECT 1", returning="polars")
