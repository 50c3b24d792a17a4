"""The filters on metadata: each must equal `only_songs` with the songs worked out by hand."""

import csv

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.errors import OptionError
from tests.interfaces import plain_shell, records, shell_rows, songrec, songrec_rows

SONGS = [
    ("song_id", "title", "Genre", "key", "bpm", "path", "mbid", "missing", "live", "added"),
    ("a", "A", "Jazz", "C", "120.0", "a.mp3", "", "0", "true", "2020-01-01 00:00:00"),
    ("b", "B", "rock; JÄZZ", "C#", "90.5", "b.mp3", "", "1", "False", "2020-01-01 09:00:00"),
    ("c", "", '["Pop", "jazz"]', "C", "120", "", "m1", "", "", ""),
    ("d", "D", "Folk, World|pop", "D", "", "", "", "", "", ""),
    ("e", "", "acid jazz", "", "", "e.mp3", "", "", "", ""),
    ("f", "", "['rock', 'ska']", "", "", "", "", "", "", ""),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tags")
    with (folder / "songs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(SONGS)
    plays = (
        f"u{user},{'abcdefg'[(user + step * (1 + user % 3)) % 7]},{1700000000 + 60 * step}\n"
        for user in range(21)
        for step in range(4)
    )
    (folder / "plays.csv").write_text("user,song,ts\n" + "".join(plays))
    Recommender.from_files(folder / "plays.csv", folder / "songs.csv", folder / "store").close()
    return folder / "store"


@pytest.fixture(scope="module")
def music(store):
    with Recommender.open(store) as music:
        yield music


@pytest.mark.parametrize(
    ("filters", "songs"),
    [
        ({"tags": {"genre": "jazz"}}, "abc"),
        ({"tags": {"GENRE": ["ska", "world"]}}, "df"),
        ({"tags": {"genre": "folk, world"}}, "d"),
        ({"tags": {"genre": "rock; jazz"}}, "b"),
        ({"tags": {"genre": "jazz", "key": "c"}}, "ac"),
        ({"tags": {"bpm": 120, "title": "a"}}, "a"),
        ({"tags": {"live": 1, "added": "2020-01-01"}}, "a"),
        ({"tags": {"live": 0}, "exclude_tags": {"added": "2020-01-01"}}, "b"),
        ({"tags": {"genre": []}}, ""),
        ({"tags": {}}, "abcdefg"),
        ({"exclude_tags": {"genre": "rock", "key": "d"}}, "aceg"),
        ({"playable": "location"}, "ae"),
        ({"playable": "name"}, "acde"),
    ],
)
def test_which_songs_pass(music, filters, songs):
    assert "".join(sorted(music.popular(**filters).song_id)) == songs


@pytest.mark.parametrize(
    "question",
    [
        lambda music, **filters: music.recommend("u0", **filters),
        lambda music, **filters: music.similar("g", **filters),
        lambda music, **filters: music.next(["g"], **filters),
        lambda music, **filters: music.radio(["g"], seed=1, **filters),
        lambda music, **filters: music.recommend_all(**filters),
        lambda music, **filters: music.evaluate(**filters).filter(regex="recall|ndcg"),
    ],
)
def test_every_question_takes_them(music, question):
    filters = {"tags": {"genre": ["jazz", "pop", "acid jazz"]}, "exclude_tags": {"key": "d"}}
    answer = question(music, playable="name", **filters)
    assert answer.size
    pd.testing.assert_frame_equal(answer, question(music, only_songs=list("ace")))


def test_all_three_interfaces_agree(music, store):
    expected = records(music.recommend_from(["g"], only_songs=list("acd")))
    command = ["recommend", "--song", "g", "--tag", "genre=jazz", "--tag", "genre=pop"]
    command += ["--exclude-tag", "bpm=90.50", "--playable", "name", "--db", store]
    queries = [
        "FROM recommend_from(['g'], tags := {genre: ['jazz', 'pop']}, exclude_tags := {bpm: 90.5})",
        "FROM recommend_from(['g'], tags := MAP {'genre': ['jazz', 'pop']}, playable := 'name')",
        songrec(*command, "--show-sql").stdout.strip().rstrip(";"),
    ]
    for rows in [songrec_rows(*command), *shell_rows(plain_shell(store), queries)]:
        assert [row["song_id"] for row in rows] == [row["song_id"] for row in expected]


def test_a_value_that_no_song_has_gets_a_warning(music, caplog):
    music.popular(tags={"genre": ["pop", "acid", "SKÄ"], "title": "a"}, exclude_tags={"key": "("})
    assert caplog.messages == [f'No song has these tags: "{t}".' for t in ("genre=acid", "key=(")]


def test_bad_tags(music, store):
    for question in (music.popular, music.recommend_all, music.evaluate):
        with pytest.raises(OptionError, match=r"no column 'mood'\. Its .* title, .* Genre, key"):
            question(exclude_tags={"mood": "sad"})
    with pytest.raises(OptionError, match="a struct or a map"):
        music.sql("FROM popular(tags := 'genre=jazz')")
    assert "genre=jazz" in songrec("popular", "--tag", "jazz", "--db", store, code=2).stderr
