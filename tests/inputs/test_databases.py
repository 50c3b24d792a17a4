import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import pytest

from songrec_sql import Recommender
from songrec_sql.errors import InputError
from songrec_sql.inputs.databases import open_database
from songrec_sql.inputs.files import File

SHOP = """
    CREATE TABLE tracks (track_id text, title text, artist text, album text, year int);
    CREATE TABLE users (id text, name text);
    CREATE TABLE plays (user_id text, track_id text);
    INSERT INTO tracks VALUES ('007', 'Yellow', 'Owls', 'Night', 1999);
    INSERT INTO plays VALUES ('ann', '007');
"""
NAVIDROME = """
    CREATE TABLE media_file (id, title, artist, album, year, duration, path);
    CREATE TABLE annotation (user_id, item_id, item_type, play_count);
    INSERT INTO media_file VALUES ('a', 'Yellow', 'Owls', 'Night', 1999, 200.5, 'a.mp3');
    INSERT INTO annotation VALUES
        ('ann', 'a', 'media_file', 5), ('ann', 'b', 'media_file', 1), ('bob', 'a', 'media_file', 2),
        ('ann', 'starred', 'media_file', 0), ('ann', 'night', 'album', 5);
"""
both = pytest.mark.parametrize("engine", [sqlite3, duckdb], ids=["sqlite", "duckdb"])


@pytest.fixture
def make(tmp_path):
    (tmp_path / "service").mkdir()

    def make(script, engine=sqlite3):
        path = tmp_path / "service" / "it's.db"
        with closing(engine.connect(str(path))) as database:
            (database.executescript if engine is sqlite3 else database.execute)(script)
        return path

    return make


@pytest.fixture
def read(connection, scratch):
    def read(path, role="listens", **options):
        names = {"id", "trackid", "title", "name", "artist", "album", "year"}
        return open_database(connection, File(path.name, path), names, options, scratch, role)

    return read


@pytest.fixture
def rows(connection):
    def rows(table):
        scan = table.scan(connection, {name: at for at, name in enumerate(table.header)})
        return [row[:-1] for row in connection.execute(f"FROM ({scan}) ORDER BY ALL").fetchall()]

    return rows


@both
def test_finds_the_listens_and_the_tracks(make, read, rows, engine):
    path = make(SHOP, engine)
    table = read(path)
    assert rows(table) == [("ann", "007")]
    assert table.sample == [["ann", "007"]]
    assert not table.holds_totals
    expected = [("007", "Yellow", "Owls", "Night", "1999")]
    assert rows(table.tracks) == rows(read(path, "metadata")) == expected


@both
def test_users_are_no_catalogue(make, read, engine):
    assert read(make(SHOP + "DROP TABLE tracks", engine)).tracks is None


@both
def test_a_tie_is_settled_by_table_or_query(make, read, rows, engine):
    path = make(SHOP + "CREATE TABLE likes AS SELECT 'bob' AS user_id, 'x' AS song_id", engine)
    with pytest.raises(InputError, match=r"\['likes', 'plays'\].*--table"):
        read(path)
    with pytest.raises(InputError, match=r"no table 'like'.*'likes'"):
        read(path, table="like")
    assert rows(read(path, table="Likes")) == [("bob", "x")]
    assert read(path, "metadata", table="users").header == ["id", "name"]
    query = "SELECT user_id, title FROM plays JOIN tracks USING (track_id);"
    assert rows(read(path, query=query)) == [("ann", "Yellow")]


@both
@pytest.mark.parametrize("query", ["DELETE FROM plays", "SELECT 1; DROP TABLE plays", "SELECT no"])
def test_a_query_only_reads(make, read, engine, query):
    path = make(SHOP, engine)
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"it's\.db"):
        read(path, query=query)
    assert path.read_bytes() == before


@both
def test_scans_and_digest_are_of_the_rows_as_opened(make, read, rows, engine):
    table = read(make(SHOP, engine))
    assert read(make("INSERT INTO users VALUES ('1', 'Ann')", engine)).digest() == table.digest()
    assert read(make("INSERT INTO plays VALUES ('bob', 'x')", engine)).digest() != table.digest()
    assert rows(table) == [("ann", "007")]


def test_duckdb_that_another_process_is_writing(make, read, rows):
    path = make(SHOP, duckdb)
    service = (
        "import duckdb, sys; database = duckdb.connect(sys.argv[1]);"
        "database.execute(\"INSERT INTO plays VALUES ('bob', 'x')\"); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", service, path], **pipes) as process:
        process.stdout.readline()
        assert rows(read(path)) == [("ann", "007"), ("bob", "x")]
        process.communicate(b"\n")


def test_duckdb_that_this_process_is_writing(make, read, rows):
    path = make(SHOP, duckdb)
    with duckdb.connect(path) as notebook:
        notebook.execute("CREATE SCHEMA s; CREATE TABLE s.log AS SELECT 1, (1::HUGEINT << 70) + 1")
        assert rows(read(path, table="s.log")) == [("1", str(2**70 + 1))]


def test_a_store_is_no_input(make, read):
    with pytest.raises(InputError, match="--db"):
        read(make(SHOP + "CREATE TABLE songrec_store (version int)", duckdb))


@pytest.mark.parametrize("role", ["listens", "metadata"])
@pytest.mark.parametrize("mode", [0o555, 0o755], ids=["read-only", "writable"])
def test_wal_mode_leaves_nothing(make, read, rows, mode, role):
    path = make(f"PRAGMA journal_mode = wal; {SHOP} CREATE VIEW broken AS SELECT * FROM gone")
    path.parent.chmod(mode)
    try:
        assert len(rows(read(path, role))) == 1
        assert list(path.parent.iterdir()) == [path]
    finally:
        path.parent.chmod(0o755)


def test_wal_mode_while_the_service_writes(make, read, rows):
    path = make(f"PRAGMA journal_mode = wal; {SHOP}")
    with closing(sqlite3.connect(path)) as service:
        service.executescript("INSERT INTO plays VALUES ('bob', 'x')")
        service.execute("INSERT INTO plays VALUES ('not', 'committed')")
        assert rows(read(path)) == [("ann", "007"), ("bob", "x")]


@pytest.mark.parametrize("role", ["listens", "metadata"])
def test_sqlite_ids_of_any_type(make, read, rows, role):
    path = make("""
        CREATE TABLE t (id); CREATE VIEW broken AS SELECT * FROM gone;
        INSERT INTO t VALUES (7.0), ('7.0'), (7.5), (8), (x'e9'), (x'ea'), (NULL);
    """)
    assert [id for (id,) in rows(read(path, role))] == [
        "7", "7.0", "7.5", "8", r"\xE9", r"\xEA", None,
    ]  # fmt: skip


def test_a_wide_sqlite_table(make, read, rows):
    path = make(f"CREATE TABLE t AS SELECT {', '.join(f'{n} AS c{n}' for n in range(250))}")
    assert rows(read(path)) == [tuple(map(str, range(250)))]


def test_navidrome_with_only_totals(make, read, rows):
    table = read(make(NAVIDROME))
    assert table.holds_totals
    assert rows(table) == [("ann", "a", "5"), ("ann", "b", "1"), ("bob", "a", "2")]
    assert dict(zip(table.tracks.header, *rows(table.tracks), strict=True)) == {
        "song_id": "a", "title": "Yellow", "artist": "Owls", "release": "Night", "year": "1999",
        "duration": "200.5", "path": "a.mp3", "mbz_recording_id": None, "missing": "0",
        "library": "Navidrome",
    }  # fmt: skip


def test_navidrome_says_which_id_is_whose(make, read, rows, caplog):
    caplog.set_level("INFO", "songrec_sql")
    users = """
        CREATE TABLE user (id, user_name, password);
        INSERT INTO user VALUES ('bob', 'Al', 'x'), ('ann', 'Zoë', 'x'), ('cat', 'Idle', 'x');
    """
    assert rows(read(make(NAVIDROME + users)))[0] == ("ann", "a", "5")
    assert "for --user, 'Zoë' is 'ann'; 'Al' is 'bob'\n" in caplog.text


def test_navidrome_after_an_upgrade_counts_each_play_once(make, read, rows):
    scrobbles = """
        CREATE TABLE scrobbles (media_file_id, user_id, submission_time);
        INSERT INTO scrobbles VALUES
            ('a', 'ann', 1700000000), ('a', 'ann', 1700000300), ('b', 'ann', 1700000600),
            ('b', 'cat', 1700000900);
    """
    assert rows(read(make(NAVIDROME + scrobbles))) == [
        ("ann", "a", "1", "1700000000"),
        ("ann", "a", "1", "1700000300"),
        ("ann", "a", "3", None),
        ("ann", "b", "1", "1700000600"),
        ("bob", "a", "2", None),
        ("cat", "b", "1", "1700000900"),
    ]


def test_jellyfin(make, read, rows):
    path = make("""
        CREATE TABLE PlaybackActivity
            (DateCreated, UserId, ItemId, ItemType, ItemName, PlayDuration);
        INSERT INTO PlaybackActivity VALUES
            ('2024-01-01 10:00:00.1234567', 'u', 'a', 'Audio', 'Owls - Typo (Night)', 200),
            ('2024-01-02 10:00:00', 'u', 'a', 'Audio', 'Owls - Up - 2 (Live) (Night (Deluxe))', 9),
            ('2024-01-03 10:00:00', 'u', 'b', 'Audio', 'Not Known - 晴天 (Not Known)', 100),
            ('2024-01-04 10:00:00', 'u', 'c', 'Audio', 'Smile :)', 100),
            ('2024-01-05 10:00:00', 'u', 'd', 'Audio', 'Plain', 100),
            ('2024-01-06 10:00:00', 'u', 'film', 'Movie', 'Jaws', 7000);
    """)
    table = read(path)
    assert [row[1] for row in rows(table)] == ["a", "a", "b", "c", "d"]
    assert rows(table)[0] == ("u", "a", "2024-01-01 10:00:00.1234567", "200")
    assert rows(table.tracks) == [
        ("a", "Up - 2 (Live)", "Owls", "Night (Deluxe)", "Owls"),
        ("b", "晴天", None, None, None),
        ("c", "Smile :)", None, None, None),
        ("d", "Plain", None, None, None),
    ]
    with Recommender.from_files(path) as music:
        played = music.sql("FROM plays JOIN songs USING (song_id) WHERE song_id = 'a'")
    assert played[["title", "play_count"]].to_numpy().tolist() == [["Up - 2 (Live)", 1]]


def test_navidrome_loads_with_no_flags(make, caplog):
    scrobbles = """
        CREATE TABLE scrobbles (media_file_id, user_id, submission_time);
        INSERT INTO scrobbles VALUES ('a', 'ann', 1700000000), ('b', 'ann', 1700000600);
    """
    with Recommender.from_files(make(NAVIDROME + scrobbles)) as music:
        played = music.sql("FROM plays JOIN songs USING (song_id) WHERE song_id = 'a' ORDER BY ALL")
    assert played[["title", "play_count"]].to_numpy().tolist() == [["Yellow", 5], ["Yellow", 2]]
    assert "time" not in caplog.text


def test_a_database_as_a_history_has_its_titles_and_one_person(tmp_path, by_hand):
    with closing(sqlite3.connect(tmp_path / "service.db")) as database:
        database.executescript("""
            CREATE TABLE tracks (id, title, artist);
            INSERT INTO tracks VALUES ('m1', 'Gamma', 'Bees');
            CREATE TABLE plays (user_id, track_id);
            INSERT INTO plays VALUES ('u', 'm1');
        """)
        assert list(by_hand.match_history(tmp_path / "service.db")["song_id"]) == ["c"]
        database.executescript("INSERT INTO plays VALUES ('v', 'm1')")
    with pytest.raises(InputError, match="several users"):
        by_hand.match_history(tmp_path / "service.db")
