"""The files that songrec writes never replace its inputs, and read back as they were written."""

import csv
import json
import random
import shutil
from contextlib import chdir
from pathlib import Path

import duckdb
import pytest

from songrec_sql.inputs import read_ids
from tests.interfaces import songrec

LISTENS = [
    ("@ann", "a"), ("@ann", "-Xk3_aQ9zLw"), ("@ann", "'x"), ("@ann", "'=y"), ("@ann", "-5"),
    ("'Til", "a"), ("'Til", "=1,2"), ("bob", "a"),
]  # fmt: skip
TITLES = {"a": "'Til Tuesday", "-Xk3_aQ9zLw": "=1+1", "'x": "'@home", "=1,2": "+"}


def rows(*arguments, db="music.duckdb"):
    return json.loads(songrec(*arguments, "--db", db, "--format", "json").stdout)


def export(*arguments, to):
    songrec(*arguments, "--db", "music.duckdb", "-o", to)
    with Path(to).open(newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row} - {"-5", "+"}
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def load(listens, *arguments):
    Path("listens.jsonl").write_text(
        "".join(json.dumps({"user_id": user, "song_id": song}) + "\n" for user, song in listens)
    )
    songrec("load", "listens.jsonl", *arguments)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    songs = [{"song_id": song, "title": title, "artist": "-M-"} for song, title in TITLES.items()]
    with chdir(folder := tmp_path_factory.mktemp("formulas")):
        Path("titles.json").write_text(json.dumps(songs))
        load(LISTENS, "--metadata", "titles.json", "--db", "music.duckdb")
    return folder / "music.duckdb"


@pytest.fixture(autouse=True)
def store(loaded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(loaded, tmp_path)


def test_exported_plays_and_songs_load_as_the_same_store():
    export("sql", "FROM plays", to="plays.csv")
    export("sql", "FROM songs", to="songs.csv")
    songrec("load", "plays.csv", "--metadata", "songs.csv", "--db", "again.duckdb")
    for query in ("FROM plays ORDER BY ALL", "FROM songs ORDER BY ALL"):
        assert rows("sql", query, db="again.duckdb") == rows("sql", query)


@pytest.mark.parametrize(
    "command", [("recommend", "--user", "bob"), ("sql", "SELECT song_id FROM recommend('bob')")]
)
def test_songs_that_were_sent_can_be_left_out(command):
    export(*command, to="sent.csv")
    assert len(rows("recommend", "--user", "bob", "--only-songs", "sent.csv")) == 5
    assert rows("recommend", "--user", "bob", "--exclude-songs", "sent.csv") == []


@pytest.mark.parametrize("columns", ["user_id", "user_id, 1 AS one"])
def test_exported_users_can_be_asked_for(columns):
    export("sql", f"SELECT DISTINCT {columns} FROM plays", to="users.csv")
    asked = {row["user_id"] for row in rows("recommend", "--users", "users.csv")}
    assert asked == {"@ann", "'Til", "bob"}


@pytest.mark.parametrize("columns", ["song_id", "artist, title"])
def test_exported_songs_are_a_history(columns):
    export("sql", f"SELECT {columns} FROM songs WHERE title = '=1+1'", to="history.csv")
    assert rows("recommend", "--history", "history.csv") == rows("recommend", "--song=-Xk3_aQ9zLw")


def test_every_reader_undoes_the_guard_exactly():
    generator = random.Random(3)
    pieces = [*"'''=+-@5.e ,\"a\u00a0\u200b\uff1d\u0665", "-5"]
    ids = sorted({"".join(generator.choices(pieces, k=n % 5 + 1)).strip() for n in range(3000)})[1:]
    load([("ann", song) for song in ids], "--db", "odd.duckdb")
    query = "FROM plays ORDER BY song_id"
    songrec("sql", query, "--db", "odd.duckdb", "-o", "odd.csv")
    songrec("load", "odd.csv", "--db", "again.duckdb")
    assert read_ids("odd.csv") == ids
    assert [row["song_id"] for row in rows("sql", query, db="again.duckdb")] == ids


@pytest.mark.parametrize(
    "text", ["user_id\tsong_id\nann\t'=y\n", "user_id;song_id\nann;'=y\n", "u1,'=y,1\n"]
)
def test_other_text_keeps_its_apostrophes(text):
    Path("other.txt").write_text(text)
    songrec("load", "other.txt", "--db", "other.duckdb")
    assert rows("sql", "SELECT song_id FROM plays", db="other.duckdb") == [{"song_id": "'=y"}]


@pytest.mark.parametrize("text", ["'=y\n", "song_id;n\n'=y;1\n"])
def test_other_lists_keep_their_apostrophes(text):
    Path("list.txt").write_text(text)
    assert read_ids("list.txt") == ["'=y"]


@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("FROM 'a.csv'", "a.csv"),
        ("FROM 'a*.csv'", "a.csv"),
        ("FROM 'soft.csv'", "a.csv"),
        ("FROM 'a.csv'", "soft.csv"),
        ("FROM read_csv('hard.csv')", "a.csv"),
        ("FROM read_parquet('a.' || 'parquet')", "a.parquet"),
        ("SELECT count(*) FROM 'a.parquet'", "a.parquet"),
        ("FROM read_json('a.json')", "a.json"),
        ("SELECT content FROM read_text('a.txt')", "a.txt"),
        ("FROM saved_view", "a.csv"),
        ("CREATE TEMP TABLE t AS FROM 'a.csv'; FROM t", "a.csv"),
        ("PIVOT 'a.csv' ON n", "a.csv"),
    ],
)
def test_a_query_never_overwrites_what_it_reads(query, target, tmp_path):
    with duckdb.connect() as connection:
        for suffix in ("csv", "parquet", "json", "txt"):
            connection.execute(f"COPY (SELECT 1 AS n) TO 'a.{suffix}'")
    Path("soft.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    if "saved_view" in query:
        songrec("sql", "CREATE VIEW saved_view AS FROM 'a.csv'", "--write", "--db", "music.duckdb")
    before = {path: (path.stat().st_ino, path.read_bytes()) for path in tmp_path.iterdir()}
    refusal = songrec("sql", query, "--db", "music.duckdb", "-o", target, code=2)
    assert "which this command reads" in refusal.stderr
    assert {path: (path.stat().st_ino, path.read_bytes()) for path in tmp_path.iterdir()} == before


def test_a_file_that_is_not_read_is_replaced():
    Path("a.csv").write_text("n\n1\n")
    Path("b.csv").write_text("old\n")
    songrec("sql", "FROM 'a.csv'", "--db", "music.duckdb", "-o", "b.csv")
    assert Path("b.csv").read_text() == "n\n1\n"


def test_a_typo_is_shown_in_the_query():
    message = songrec("sql", "select titel from songs", "--db", "music.duckdb", code=1).stderr
    assert "\nLINE 1: select titel from songs\n               ^" in message
