"""Many users at once get the rows that each would get alone."""

import json
import signal

import duckdb
import pandas as pd
import pytest

from tests import mishaps
from tests.interfaces import assert_rows, records, songrec
from tests.worlds import USERS, WORLD

REFERENCE = WORLD.reference
pytestmark = pytest.mark.usefixtures("small_blocks")


@pytest.mark.parametrize(
    ("state", "options"),
    [
        ("direct", {}),
        ("stale", {"n": 1}),
        ("indexed", {}),
        ("indexed", {"indexed": True, "hide_duplicates": True}),
        ("loaded", {"measure": "rp3beta", "weighting": "log", "new_artists": True}),
    ],
)
def test_everyone(world_in, state, options):
    assert_rows(world_in(state).recommend_all(**options), REFERENCE.recommend_all(**options))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"indexed": True, "weighting": "log", "artist_boost": 0.3},
        {"measure": "rp3beta", "artist_boost": 0.01, "max_per_artist": 2},
        {"min_year": 3000},
    ],
)
def test_listed_users_get_their_own_rows_and_reasons(world_in, options):
    recommender = world_in("indexed")
    alone = pd.concat(recommender.recommend(user, why=True, **options) for user in sorted(USERS))
    together = recommender.recommend_all(users=USERS, why=True, **options)
    assert list(together.dtypes.items()) == list(alone.dtypes.items())
    for rows in (alone, together):
        rows["reasons"] = [[reason["song_id"] for reason in row] for row in rows["reasons"]]
    assert_rows(together, records(alone))


def test_unknown_users_are_reported_and_do_not_end_the_batch(store_in):
    arguments = ["recommend", "--users", "-", "--db", store_in("loaded"), "--format", "json"]
    result = songrec(*arguments, input="u42\nzed\nfan\nu42\n")
    assert_rows(json.loads(result.stdout), REFERENCE.recommend_all(users=["u42", "fan"]))
    assert 'Unknown users skipped (1): "zed"' in result.stderr
    assert json.loads(songrec(*arguments, input="").stdout) == []


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_everyone_into_a_file(store_in, tmp_path, suffix):
    path = tmp_path / f"nightly.{suffix}"
    songrec("recommend", "--all", "-n", 2, "--indexed", "-o", path, "--db", store_in("indexed"))
    with duckdb.connect() as connection:
        rows = connection.sql(f"FROM '{path}'").df()
    assert_rows(rows, REFERENCE.recommend_all(2, indexed=True))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_batch_leaves_the_earlier_output_and_nothing_else(
    store_in, tmp_path, number
):
    (work := tmp_path / "work").mkdir()
    (output := work / "nightly.csv").write_text("yesterday")
    arguments = ["recommend", "--all", "-o", output, "--temp-dir", work, "--db", store_in("loaded")]
    outcome = mishaps.suffer(arguments, tmp_path, mishaps.signalled_midway, work, 1, number)
    assert outcome == (130, "Interrupted.\n")
    assert list(work.iterdir()) == [output]
    assert output.read_text() == "yesterday"
