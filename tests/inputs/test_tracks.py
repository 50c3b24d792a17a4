import importlib.util
import logging
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from songrec_sql.errors import InputError
from songrec_sql.inputs import sqlite


def track(song, title, artist=None, release=None, year=None, *, id=None, number=0, listens=False):
    return (song, id, title, artist, release, year, number, listens)


@pytest.fixture(params=["extension", "sqlite3"])
def database(request, tmp_path, monkeypatch, connection, caplog):
    """Makes SQLite files, to be read in each of the two ways."""
    caplog.set_level(logging.DEBUG, "songrec_sql")
    if request.param == "sqlite3":
        monkeypatch.setattr(sqlite, "_load_extension", lambda connection: False)
    elif not sqlite._load_extension(connection):
        assert not importlib.util.find_spec("duckdb_extension_sqlite_scanner")
        pytest.skip("DuckDB's sqlite extension is not installed")

    def database(script):
        path = tmp_path / "it's a {meta} #1?*.db"
        with closing(sqlite3.connect(path)) as file:
            file.executescript(script)
        return path

    database.log_line = {"extension": "attached with", "sqlite3": "Python's sqlite3"}[request.param]
    return database


def test_sqlite_with_mistyped_cells(tracks, database, connection, caplog):
    path = database("""
        CREATE TABLE artists (id, name, year, release, title, artist, song);
        CREATE TABLE songs (
            track_id text, title, song_id text, release text, artist_name text, year int
        );
        INSERT INTO songs VALUES
            ('T1', 'A "B' || char(19, 10), 'S1', '', 'Owls', 0),
            ('T2', 1999, 'S1', 'Night', NULL, 'soon'),
            ('T3', CAST('晴天' AS BLOB), '007', ' ', 'Jay', '2003-07-31'),
            ('T4', 'Lost', NULL, '', '', -1);
    """)
    assert tracks(path) == [
        track("007", "晴天", "Jay", None, 2003, id="T3"),
        track("S1", 'A "B\x13\n', "Owls", id="T1"),
        track("S1", "1999", None, "Night", id="T2"),
    ]
    assert database.log_line in caplog.text
    assert "left out 1 row(s) with no song id" in caplog.text
    assert connection.execute("SHOW DATABASES").fetchall() == [("memory",)]


def test_sqlite_with_few_columns_under_other_names(tracks, database):
    path = database('CREATE TABLE "my list" (id, Name); INSERT INTO "my list" VALUES (7, \'A\')')
    assert tracks(path) == [track("7", "A")]


def test_sqlite_with_bytes_that_are_not_text(tracks, database):
    path = database("CREATE TABLE songs (id, title); INSERT INTO songs VALUES (1, x'41e9')")
    assert tracks(path) == [track("1", r"A\xE9")]


def test_sqlite_inside_a_transaction(tracks, database, connection):
    connection.begin()
    path = database("CREATE TABLE songs (id, title); INSERT INTO songs VALUES (1, 'A')")
    assert tracks(path) == [track("1", "A")]
    connection.commit()


def test_sqlite_that_is_unclear_or_damaged(tracks, database, write):
    path = database("CREATE TABLE a (id, name); CREATE TABLE b (id, name)")
    with pytest.raises(InputError, match=r"which table to read among \['a', 'b'\]"):
        tracks(path)
    with pytest.raises(InputError, match="cannot be read as SQLite"):
        tracks(write(path.read_bytes()[:200]))


def test_several_text_files_and_a_frame(tracks, write):
    song_data = write('song_id,title,release,artist_name,year\r\nS1,"A, b",R,Owls,1999.0\r\n')
    unique_tracks = write('T2<SEP>S2<SEP>Dolls<SEP>Name\nT3<SEP>S3<SEP><SEP>"x\ty\n')
    frame = pd.DataFrame({"id": [4.0], "name": ["D"], "year": [float("nan")]})
    assert tracks(song_data, unique_tracks, frame) == [
        track("4", "D", number=2),
        track("S1", "A, b", "Owls", "R", 1999),
        track("S2", "Name", "Dolls", id="T2", number=1),
        track("S3", '"x\ty', id="T3", number=1),
    ]


def test_bare_quotes_between_tabs_join_no_rows(tracks, write):
    path = write('id\ttitle\n1\t"Open\n2\t12"\n3\t"Heroes"\n4\t"a ""b"""\n')
    assert [row[2] for row in tracks(path)] == ['"Open', '12"', '"Heroes"', 'a "b"']


def test_a_malformed_metadata_line_is_refused_or_skipped(tracks, write):
    path = write('id,title,artist\n1,"Open,Owls\n2,B,Owls\n3,"C",Owls\n')
    with pytest.raises(InputError, match="line 2: a quote is out of place"):
        tracks(path)
    assert [row[0] for row in tracks(path, skip_bad_rows=True)] == ["2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,artist\nA,B\n", "needs a song_id or id column"),
        ("user,song_id,plays\nu1,S1,120\n", "looks like listens"),
        ("u1\tS1\t1\n", "has no header"),
    ],
)
def test_a_file_that_is_no_metadata(tracks, write, content, message):
    with pytest.raises(InputError, match=message):
        tracks(write(content))


def test_metadata_is_keyed_like_the_listens(tracks, write):
    metadata = write("id,track_id,song\n1,T1,A\n")
    assert tracks(metadata, listens=[write("user,track_id\nu,T1\n")]) == [track("T1", "A", id="T1")]
    assert tracks(metadata, listens=[write("user,song\nu,1\n")]) == [track("1", "A", id="T1")]


def test_titles_from_the_listens_are_distinct(tracks, write):
    plain = write("u1,S1,1\n")
    titled = write("user,song_id,title,artist,year\na,S1,A,O,0.0\nb,S1,A,O,0\nb,S2,,,\n")
    assert tracks(listens=[plain]) == []
    assert tracks(listens=[plain, titled]) == [track("S1", "A", "O", number=1, listens=True)]


def test_a_title_can_be_both_the_song_and_its_name(tracks):
    frame = pd.DataFrame({"user": [1, 2], "title": ["A", "A"]})
    assert tracks(listens=[frame], song_column="title") == [track("A", "A", listens=True)]


@pytest.mark.parametrize(
    "text",
    [
        "id,title,length\na,A,200\nb,B,100\nTotal,,300\n",
        "id;genre;sold\na;jazz;1.200\nb;pop;7\n\nGrand Total;;1.207\n;;\n",
        "id,sold\na,5\nb,7\nTOTAL:,12\n",
        "id;sold\na;1.200\nb;900\nTotal;2.100\n",
        'id,sold\na,"1,200.00"\nb,216.00\nTotal,"1,416.00"\n',
    ],
)
def test_a_total_is_left_out(tracks, write, text, caplog):
    assert [row[0] for row in tracks(write(text))] == ["a", "b"]
    assert "left out the last row" in caplog.text


def test_a_song_may_be_called_total(tracks, write):
    texts = [
        "id,title,sold\na,A,5\nTotal,1999,5\n",
        "id,title,sold\na,A,5\nb,Total,5\n",
        "id,genre,sold\na,pop,5\nTotal,jazz,5\n",
        "id,title\nTotal,\na,A\n",
        "id,bpm\na,90\nTotal,120\n",
    ]
    assert len(tracks(*map(write, texts))) == 10


@pytest.mark.parametrize(
    ("column", "read", "unread"),
    [
        (
            "year",
            dict.fromkeys(
                ["2.001", "2,001", "2\xa0001", "14.03.2001", "3/14/2001", "20010314"], 2001
            )
            | dict.fromkeys(["0", "-1", "n/a", "0000-00-00"]),
            ["36964", "14/03/01"],
        ),
        (
            "duration_ms",
            {"215.000": 215, "215,000": 215, "1\xa0200\xa0000": 1200, "2E+05": 200},
            [],
        ),
        ("duration_ms", {"215000 ms": 215}, []),
        ("length", {"2.15E+05": 215}, []),
        (
            "length",
            {"215.000": 215, "215,250": 215.25, "1,5": 1.5, "0:00": None},
            ["1,200", "1.200"],
        ),
    ],
)
def test_numbers_as_spreadsheets_save_them(tracks, write, connection, caplog, column, read, unread):
    rows = "".join(f"s{n};{cell}\n" for n, cell in enumerate([*read, *unread]))
    tracks(write(f"song_id;{column}\n{rows}"))
    values = connection.execute("SELECT coalesce(year, duration) FROM staged_tracks").fetchall()
    assert [value for (value,) in values] == [*read.values(), *[None] * len(unread)]
    assert ("is left unknown" in caplog.text) == bool(unread)
    assert not unread or f"of {len(unread)} row(s)" in caplog.text


def test_a_dot_between_commas_is_a_decimal_point(tracks, write, connection):
    tracks(write('id,duration\na,1.200\nb,"1,200"\n'))
    assert connection.execute("SELECT duration FROM staged_tracks").fetchall() == [(1.2,), (None,)]
