import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from songrec_sql import Recommender
from songrec_sql.errors import InputError, OptionError
from songrec_sql.inputs.frames import open_frame
from songrec_sql.options.kinds import texts

KINDS = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "relation": lambda columns: duckdb.connect().from_arrow(pa.table(columns)),
}
LISTENS = {"user_id": ["a", "a", "b"], "song_id": ["007", "x", "007"], "plays": [1, 2, 3]}


@pytest.fixture(params=KINDS)
def frame(request):
    return KINDS[request.param]


def test_listens_metadata_and_seeds(frame):
    metadata = frame({"song_id": ["007", "x"], "title": ["Bond", "Ex"]})
    with Recommender.from_frame(frame(LISTENS), metadata=metadata) as music:
        assert list(music.recommend("b")["title"]) == ["Ex"]
        assert list(music.recommend_from(frame({"song_id": ["x"]}))["title"]) == ["Bond"]
        music.add(frame({"user_id": ["c"], "song_id": ["x"]}))
        assert list(music.recommend("c")["title"]) == ["Bond"]


def test_a_bad_row_is_numbered(frame, listens):
    with pytest.raises(InputError, match="DataFrame, row 2: the user id is empty"):
        listens(frame({"user": ["a", None], "song": ["x", "y"]}))


def test_sample(frame, connection):
    table = open_frame(connection, frame({"user": ["a", None], "plays": [1, 2]}))
    assert table.sample == [["a", "1"], ["", "2"]]


@pytest.mark.parametrize("hour, zone", [(12, None), (21, ZoneInfo("Asia/Tokyo"))])
def test_times_keep_their_instant(frame, connection, hour, zone):
    connection.execute("SET TimeZone = 'America/New_York'")
    table = open_frame(connection, frame({"at": [datetime(2024, 1, 1, hour, tzinfo=zone), None]}))
    scanned = connection.execute(table.scan(connection, {"time": 0})).fetchall()
    assert scanned[0][0] in ("2024-01-01 12:00:00", "2024-01-01 07:00:00-05")
    assert scanned[1][0] is None


def test_lists(frame):
    assert texts(frame(LISTENS), "user_id") == ["a", "a", "b"]
    with pytest.raises(OptionError, match="no column song_id"):
        texts(frame({"a": [1], "b": [2]}))


def test_one_column_as_a_list():
    for column in pl.Series([7]), pa.array([7]), duckdb.connect().sql("SELECT 7"):
        assert texts(column) == ["7"]


def test_sources_that_would_not_repeat(connection):
    random = connection.sql("SELECT uuid()::VARCHAR AS id FROM range(2)")
    for source in random, pa.table({"id": ["a", "b"]}).to_reader():
        table = open_frame(connection, source)
        scanned = connection.execute(table.scan(connection, {"id": 0})).fetchall()
        assert [[id] for id, _ in scanned] == table.sample != []


def test_what_is_no_frame(connection):
    with pytest.raises(InputError, match=r"Polars.* not dict"):
        open_frame(connection, LISTENS)


def test_polars_needs_neither_pandas_nor_pyarrow():
    script = f"""if True:
        import sys
        sys.modules["pandas"] = sys.modules["pyarrow"] = None
        import duckdb, polars
        from songrec_sql.inputs.frames import open_frame
        table = open_frame(duckdb.default_connection(), polars.LazyFrame({LISTENS}))
        print(len(duckdb.execute(table.scan(duckdb.default_connection(), dict(u=0))).fetchall()))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3\n"
