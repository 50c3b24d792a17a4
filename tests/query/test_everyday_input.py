"""Metadata, histories and lists in the forms that people bring them."""

import pandas as pd
import pytest
from click.testing import CliRunner

from songrec_sql import OptionError, Recommender
from songrec_sql.cli import main

SONGS = pd.DataFrame(
    [
        ("s1", "Paper Kites (Album Version)", "The Newts", 1999),
        ("s2", "Tin Rain", "Ada Egret / Bo Heron", 2001),
        ("s3", "Quarry", "Lemurs & Ibises", 2003),
        ("s4", "Quarry", "OneGecko", 2005),
    ],
    columns=["song_id", "title", "artist", "year"],
)
LISTENS = pd.DataFrame({"user_id": list("aaaabbbcc"), "song_id": [f"s{n}" for n in "123412312"]})


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("everyday") / "music.duckdb"
    Recommender.from_files(LISTENS, SONGS, path).close()
    return path


@pytest.fixture
def music(db):
    with Recommender.open(db) as music:
        yield music


def songrec(db, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--db", str(db), "--format", "csv"])


def test_a_file_of_corrections_changes_only_its_own_columns():
    with Recommender.from_files(LISTENS, SONGS) as music:
        music.add(metadata=pd.DataFrame({"song_id": ["s1"], "title": ["Kites"]}))
        music.add(metadata=pd.DataFrame({"song_id": ["s1", "s2"], "year": [1980, 1981]}))
        rows = music.sql("SELECT title, artist, year FROM songs ORDER BY song_id LIMIT 2")
    assert rows.to_numpy().tolist() == [
        ["Kites", "The Newts", 1980],
        ["Tin Rain", "Ada Egret / Bo Heron", 1981],
    ]


@pytest.mark.parametrize("column", ["track", "song"])
def test_a_log_of_artists_and_titles_keeps_namesakes_apart(tmp_path, column):
    log = tmp_path / "log.csv"
    log.write_text(f"user,artist,{column}\na,Newts,Hello\nb,Egrets,Hello\nb,,Solo\n")
    with Recommender.from_files(log) as music:
        assert music.sql("SELECT song_id, title FROM songs ORDER BY ALL").to_numpy().tolist() == [
            ["Egrets - Hello", "Hello"],
            ["Newts - Hello", "Hello"],
            ["Solo", "Solo"],
        ]
    with Recommender.from_files(log, song_column=column) as music:
        assert sorted(music.popular()["song_id"]) == ["Hello", "Solo"]


def test_a_history_matches_whichever_side_has_the_edition_or_the_guests(music, tmp_path):
    expected = {
        "Newts - Paper Kites": "s1",
        "The Newts - Paper Kites - 2009 Remaster": "s1",
        "Ada Egret - Tin Rain (Live)": "s2",
        "Lemurs and Ibises - Quarry": "s3",
        "s4": "s4",
        "Bo Heron - Quarry": "",
        "Newts - Paper": "",
    }
    (tmp_path / "mine.txt").write_text("\n".join(expected))
    matches = music.match_history(tmp_path / "mine.txt")
    assert dict(zip(matches["entry"], matches["song_id"].fillna(""), strict=True)) == expected


def test_every_history_file_counts(db, tmp_path):
    one, two = tmp_path / "one.txt", tmp_path / "two.csv"
    one.write_text("Newts - Paper Kites\n")
    two.write_text("Track URI,Track Name,Artist Name(s)\nx,Tin Rain,Ada Egret\n")
    from_files = songrec(db, "recommend", "--history", one, "--history", two).stdout
    assert from_files == songrec(db, "recommend", "--song", "s1", "--song", "s2").stdout != ""


@pytest.mark.parametrize(
    "content", ['rank,song_id,title\n1,s1,"A, B"\n', "Song ID\ns1\n", '"s1"\n', "n;song_id\n1;s1"]
)
def test_every_deny_list_counts_however_it_was_saved(db, tmp_path, content):
    one, two = tmp_path / "one.csv", tmp_path / "two.txt"
    one.write_text(content)
    two.write_text("s2\n")
    rows = songrec(db, "popular", "--exclude-songs", one, "--exclude-songs", two).stdout
    assert [line.split(",")[1] for line in rows.splitlines()[1:]] == ["s3", "s4"]


@pytest.mark.parametrize(("command", "flag"), [("recommend", "--user"), ("similar", "--song")])
def test_repeating_an_option_that_takes_one_value_is_refused(db, command, flag):
    result = songrec(db, command, flag, "a", flag, "b")
    assert (result.exit_code, "only once" in result.stderr) == (2, True)


def test_an_answer_can_be_passed_back_as_a_list_of_songs(music):
    top = music.popular(2)
    assert list(music.popular(exclude_songs=top)["song_id"]) == ["s3", "s4"]
    assert list(music.recommend_from(top)["song_id"]) == ["s3", "s4"]
    with pytest.raises(OptionError, match="no column song_id"):
        music.recommend_from(top[["title"]])
    with pytest.raises(OptionError, match="path"):
        music.recommend_from_history(top)


def test_a_word_typed_apart_is_found(music):
    assert list(music.search("one gecko")["song_id"]) == ["s4"]


def test_the_constructor_points_to_open(db):
    with pytest.raises(TypeError, match=r"Recommender\.open"):
        Recommender(db)
