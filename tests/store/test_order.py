"""A session with no positions keeps the order of its rows, as `next` shows."""

import random
from functools import cache

import duckdb
import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.store import gathering

# Neither the order of their ids nor its reverse.
SONGS = list("dbfaec")
DAY, MOMENT = "2024-01-02", "2024-01-02 10:00:00"


def playlist(path, songs, **columns):
    rows = pd.DataFrame({"user_id": "u", "playlist": "p", "song_id": songs, **columns})
    rows.to_csv(path, index=False)
    return path


def answers(music, songs):
    return [music.next([songs[2]]), music.next(user="u", include_heard=True)]


@cache
def answers_when_told(order):
    songs = list(order)
    told = {"user_id": "u", "playlist": "p", "song_id": songs, "position": range(len(songs))}
    with Recommender.from_frame(pd.DataFrame(told)) as music:
        return answers(music, songs)


def assert_order(music, songs):
    """Its answers are those of a store that was told the positions."""
    for got, expected in zip(answers(music, songs), answers_when_told(tuple(songs)), strict=True):
        pd.testing.assert_frame_equal(got, expected)


@pytest.mark.parametrize(
    ("columns", "order"),
    [
        ({}, "dbfaec"),
        ({"played_at": MOMENT}, "dbfaec"),
        ({"played_at": DAY}, "dbfaec"),
        ({"played_at": [MOMENT] * 3 + ["2024-01-02 09:00:00"] * 3}, "aecdbf"),
        ({"played_at": [DAY] * 3 + ["2024-01-01"] * 3}, "aecdbf"),
        ({"position": [6, 5, 4, 3, 2, 1]}, "ceafbd"),
    ],
)
def test_position_decides_then_time_then_the_file(tmp_path, columns, order):
    with Recommender.from_files(playlist(tmp_path / "p.csv", SONGS, **columns)) as music:
        assert_order(music, list(order))


@pytest.mark.parametrize(("most_rows", "columns"), [(1, {}), (100, {"played_at": MOMENT})])
def test_later_files_and_rows_continue_a_session(tmp_path, monkeypatch, most_rows, columns):
    monkeypatch.setattr(gathering, "MOST_ROWS", most_rows)
    first = playlist(tmp_path / "z.csv", SONGS[:2], **columns)
    log = playlist(tmp_path / "a.csv", SONGS[2:4], **columns)
    with Recommender.from_files([first, log], db=tmp_path / "db") as music:
        assert music.add(playlist(log, SONGS[2:5], **columns)) == (1, 2, 0)
        assert music.add(playlist(tmp_path / "m.csv", SONGS[5:], **columns)) == (1, 0, 0)
        assert music.add([log, first]) == (0, 5, 0)
        assert_order(music, SONGS)


def test_threads_do_not_change_the_order(tmp_path):
    songs = [f"s{number}" for number in random.Random(1).sample(range(40), 40)]
    rows = pd.DataFrame(
        [(f"p{number}", song) for song in songs for number in range(500)],
        columns=["playlist", "song_id"],
    )
    path = tmp_path / "playlists.parquet"
    with duckdb.connect() as writer:
        writer.register("listed", rows)
        writer.execute(f"COPY listed TO '{path}' (ROW_GROUP_SIZE 2048)")
    with Recommender.from_files(path, threads=8) as music:
        followers = [music.next([song], 1).song_id[0] for song in songs[:-1:4]]
    assert followers == songs[1::4]
