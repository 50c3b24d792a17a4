"""Timed plays, running totals, and what a store remembers of its files."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.store import gathering
from tests.interfaces import facts, songrec, tuples
from tests.store.test_formats import unpacked

MONDAY, TUESDAY = pd.Timestamp("2024-01-01 10:00:01"), pd.Timestamp("2024-01-02 10:00:01")


def timed(*rows):
    return pd.DataFrame(rows, columns=["user_id", "song_id", "played_at"])


def counted(*rows):
    return pd.DataFrame(rows, columns=["user_id", "song_id", "play_count"])


def plays(music):
    return tuples(music.sql("FROM plays ORDER BY ALL"))


@pytest.mark.parametrize("most_rows", [1, 100], ids=["in buckets", "in a table"])
def test_a_timed_play_counts_once(tmp_path, monkeypatch, most_rows):
    monkeypatch.setattr(gathering, "MOST_ROWS", most_rows)
    first = timed(("u", "a", MONDAY), ("u", "a", MONDAY), ("v", "a", MONDAY))
    with Recommender.from_frame(first, db=tmp_path / "db") as music:
        more = timed(("u", "a", MONDAY), ("u", "a", TUESDAY), ("u", "b", None))
        assert music.add(more) == (2, 1, 0)
        assert plays(music) == [("u", "a", 2), ("u", "b", 1), ("v", "a", 1)]
        assert tuples(music.sql("FROM events ORDER BY ALL")) == [
            ("u", "a", MONDAY, None),
            ("u", "a", TUESDAY, None),
            ("v", "a", MONDAY, None),
        ]
        before = (tmp_path / "db").read_bytes()
        assert music.add(first) == (0, 3, 0)
    assert (tmp_path / "db").read_bytes() == before


def test_totals_replace_counts():
    with Recommender.from_frame(counted(("u", "a", 5), ("u", "b", 2), ("u", "c", 7))) as music:
        totals = counted(("u", "a", 3), ("u", "b", 2), ("v", "a", 4))
        assert music.add(totals, totals=True) == (2, 1, 0)
        assert plays(music) == [("u", "a", 3), ("u", "b", 2), ("u", "c", 7), ("v", "a", 4)]
        assert music.sql("FROM events").empty


def test_a_service_added_every_night_across_its_upgrade(tmp_path):
    path = tmp_path / "navidrome.db"
    nights = [
        """CREATE TABLE media_file (id, title, artist, album, duration, path, mbz_recording_id);
        CREATE TABLE annotation (user_id, item_id, item_type, play_count);
        INSERT INTO media_file VALUES ('m', 'Title', 'Artist', 'Album', 200, 'm.mp3', '');
        INSERT INTO annotation VALUES ('u', 'm', 'media_file', 5);""",
        "UPDATE annotation SET play_count = 6",
        """CREATE TABLE scrobbles (media_file_id, user_id, submission_time);
        INSERT INTO scrobbles VALUES ('m', 'u', 1700000000);
        UPDATE annotation SET play_count = 8""",
        "INSERT INTO scrobbles VALUES ('m', 'u', 1700000300); UPDATE annotation SET play_count = 9",
        "SELECT 1",
    ]
    for night, total in zip(nights, (5, 6, 8, 9, 9), strict=True):
        with closing(sqlite3.connect(path)) as service:
            service.executescript(night)
        songrec("load" if total == 5 else "add", path, "--db", tmp_path / "db")
        with Recommender.open(tmp_path / "db") as music:
            assert plays(music) == [("u", "m", total)]


def test_a_store_remembers_how_its_files_were_read(tmp_path):
    texts = [
        "account,user_id,song_id\nann,1,a\n",
        "account,user_id,song_id\nbob,2,a\n",
        "user,song\ncy,a\n",
    ]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.csv").write_text(text)
        command = ["add"] if number else ["load", "--user-column", "account"]
        songrec(*command, tmp_path / f"{number}.csv", "--db", tmp_path / "db")
    with Recommender.open(tmp_path / "db") as music:
        assert [user for user, *_ in plays(music)] == ["ann", "bob", "cy"]


def test_more_plays_of_a_listen_make_weights_that_learned_from_counts_stale():
    with Recommender.from_frame(counted(("u", "a", 1), ("u", "b", 1), ("v", "a", 1))) as music:
        for confidence, is_stale in ((0, False), (1, True)):
            music.index(measure="ease", confidence=confidence)
            music.add(counted(("u", "a", 2 + confidence)))
            assert ("stale" in facts(music)["weights"]) == is_stale


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_format_has_no_events_until_it_takes_some(version, tmp_path):
    with Recommender.open(unpacked(f"format-{version}", tmp_path)) as music:
        assert music.sql("FROM events").empty
        music.add(timed(("ann", "c", MONDAY)))
        assert tuples(music.sql("FROM events")) == [("ann", "c", MONDAY, None)]
