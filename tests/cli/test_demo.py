"""The demo, and the generator behind it."""

import hashlib
import shlex

import pandas as pd

from songrec_sql import Recommender
from songrec_sql.demo import tour
from songrec_sql.demo.generator import DEMO_SIZE, Catalogue, Size
from tests.interfaces import assert_rows, songrec, songrec_rows, tuples
from tests.reference import Reference


def test_the_demo_runs_twice_and_its_suggestions_work(tmp_path):
    folder = tmp_path / "my demo"
    shown = songrec("demo", "--dir", folder).stdout
    assert "invented" in shown
    assert songrec("demo", "--dir", folder).stdout == shown
    export, *commands, _shell = map(shlex.split, shown.partition("Try next:\n")[2].splitlines())
    env = dict([export[1].split("=", 1)])
    recommended, *others = (songrec_rows(*command[1:], env=env) for command in commands)
    assert all(others)
    lines = map(str.split, (folder / "triplets.txt").read_text().splitlines())
    reference = Reference((user, song, int(count)) for user, song, count in lines)
    expected = reference.recommend(recommended[0]["user_id"])
    assert_rows(recommended, [{key: row[key] for key in ("song_id", "score")} for row in expected])
    assert all(row["title"] and row["artist"] for row in recommended)
    assert (
        hashlib.sha1((folder / "triplets.txt").read_bytes()).hexdigest().startswith("d6f6ac927d5a")
    )
    with Recommender.open(env["SONGREC_DB"]) as music:
        assert tuples(music.sql("FROM plays ORDER BY ALL")) == reference.triplets()
        catalogue = Catalogue(DEMO_SIZE, 1)
        album = catalogue.song_ids.tolist()
        for song in music.popular(5).song_id:
            at, then = album.index(song), album.index(music.next([song], 1).song_id[0])
            assert catalogue.artist[at] == catalogue.artist[then]


def test_a_demo_with_no_times_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(tour, "LARGEST_TIMED_SCALE", 0)
    shown = songrec("demo", "--dir", tmp_path, "--scale", 0.0001).stdout
    assert "no times" in shown
    assert "songrec next" not in shown


def test_the_demo_keeps_off_real_files(tmp_path):
    (tmp_path / "track_metadata.db").write_text("precious")
    assert "--dir" in songrec("demo", "--dir", tmp_path, code=1).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_seed_decides_the_listens():
    first, again, other = (
        pd.concat(Catalogue(Size(50, 80, 90), seed).listens()) for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.play_count.equals(other.play_count)
    assert not first.duplicated(["user_id", "song_id"]).any()
