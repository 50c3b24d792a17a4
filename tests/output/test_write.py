import json
import os
import pty

import duckdb
import pytest

from songrec_sql.errors import OptionError
from songrec_sql.output import FORMATS, copy, terminal_text

TEXT_FORMATS = [format for format in FORMATS if format != "parquet"]
SONG = "SELECT {} AS song_id, {} AS title, 'a' AS artist, 'a.mp3' AS location"
CONTROLS = SONG.format("'s'", "'x' || chr(27) || '[2J' || chr(155) || chr(127) || chr(8238)")
CONTROLS += ', 1 AS "\x07"'


@pytest.mark.parametrize("format", ["csv", "json", "jsonl"])
@pytest.mark.parametrize("rows", [0, 1, 25_000])
def test_files_and_streams_get_the_same_text(printed, saved, format, rows):
    query = f"""SELECT i, i / 7 AS "a,""b", '=' || i, NULL FROM range({rows}) AS numbers(i)"""
    text = printed(query, format)
    assert saved(query, format).read_bytes().decode() == text
    if format == "json":
        assert [row["i"] for row in json.loads(text)] == list(range(rows))


@pytest.mark.parametrize("format", ["csv", "json", "parquet"])
def test_order_survives_parallel_writing(saved, connection, format):
    connection.execute("SET threads = 4; SET preserve_insertion_order = false")
    path = saved("SELECT i * 7919 % 300007 AS a FROM range(300007) t(i) ORDER BY a", format)
    connection.execute("SET preserve_insertion_order = true")
    assert connection.sql(f"FROM '{path}'").fetchall() == [(a,) for a in range(300_007)]


@pytest.mark.parametrize("format", FORMATS)
def test_the_query_runs_once(saved, connection, format):
    connection.execute(
        "CREATE SEQUENCE runs; CREATE TABLE t (song_id INT, title INT, location INT)"
    )
    saved(SONG.format("nextval('runs')", "'t'"), format)
    saved("INSERT INTO t VALUES (1, 2, 3) RETURNING *", format)
    assert connection.sql("SELECT nextval('runs'), count(*) FROM t").fetchall() == [(2, 1)]
    assert connection.sql("SHOW TABLES").fetchall() == [("t",)]


@pytest.mark.parametrize("format", ["table", "csv", "json"])
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SELECT 41 + 1; -- done", "42"),
        ("SELECT 'é月;' AS a /* ; */ ;; -- ;", "é月;"),
        ("SET VARIABLE a = 42; PIVOT heard ON song; SELECT getvariable('a')", "42"),
        ("SELECT 'it''s {{ source }}' AS a -- done", "it's {{ source }}"),
        ("SELECT 1 AS a, 2 AS a", "a_1"),
        ('SELECT 1 AS line, 2 AS "a.b", 3 AS "x y"', "a.b"),
        ("DESCRIBE heard", "VARCHAR"),
        ("SHOW TABLES", "heard"),
        ("PRAGMA table_info('heard')", "VARCHAR"),
        ("CALL range(42, 43)", "42"),
        ("EXPLAIN FROM heard", "heard"),
        ("PIVOT heard ON song USING count(*)", "undo"),
    ],
)
def test_any_statement_with_rows(printed, connection, format, statement, expected):
    connection.execute("CREATE TABLE heard AS SELECT 'undo' AS song")
    text = printed(statement, format)
    assert expected in text
    assert "songrec" not in text


@pytest.mark.parametrize("format", ["table", "csv", "jsonl", "parquet"])
def test_every_type(saved, format):
    # Parquet has no negative intervals or empty structs, and its decimals end at 38 digits.
    left_out = ["hugeint", "uhugeint", "interval", "empty_struct"] if format == "parquet" else ["-"]
    path = saved(f"SELECT COLUMNS(lambda c: c NOT IN {left_out}) FROM test_all_types()", format)
    assert (b"PAR1" if format == "parquet" else b"ffffffff") in path.read_bytes()
    if format == "jsonl":
        rows = [json.loads(line, parse_constant=pytest.fail) for line in path.open()]
        assert [row["hugeint"] for row in rows] == [-(2**127), 2**127 - 1, None]


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("value", ["missing", "error('failed')"])
def test_a_failed_query_prints_nothing(printed, capsysbinary, format, value):
    with pytest.raises(duckdb.Error):
        printed(SONG.format("'s'", value), format)
    assert capsysbinary.readouterr().out == b""


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize(
    ("script", "line", "word"),
    [
        ("select titel from songs", 1, "titel"),
        ("select title\nfrom sogns; -- done", 2, "sogns"),
        ("select title from songs oops oops2", 1, "oops2"),
        ("select 1;" + "\n" * 8 + "select titel from songs", 9, "titel"),
        ("select 1;\nselect titel from songs;\nselect 2", 2, "titel"),
        ("create table t as from songs;\n\nselect titel from t", 3, "titel"),
        ("select 1;\ninsert into songs (title) select titel from songs;\nselect 2", 2, "titel"),
        ("update songs\nset title = titel", 2, "titel"),
        ("explain select titel from songs", 1, "titel"),
        ("select song_id, location, artist::int as artist from songs", 1, "::"),
    ],
)
def test_an_error_points_into_the_query(saved, connection, format, begin, script, line, word):
    connection.execute(f"CREATE TABLE songs AS {SONG.format(1, 2)}; {begin}")
    with pytest.raises(duckdb.Error) as raised:
        saved(script, format)
    *_, shown, pointer = str(raised.value).splitlines()
    assert shown.split(";")[0] == f"LINE {line}: {script.splitlines()[line - 1]}".split(";")[0]
    assert shown[pointer.index("^") :].removeprefix("artist").startswith(word)


def test_earlier_statements_run_to_their_end(printed):
    script = "CREATE SEQUENCE s; SELECT nextval('s') FROM range(500000); SELECT nextval('s') AS n"
    assert printed(script, "csv") == "n\n500001\n"


def test_only_this_query_counts_as_reading_the_destination(saved):
    path = saved("SELECT 1 AS a", "csv")
    with pytest.raises(OptionError, match="reads"):
        saved(f"FROM '{path}'", "csv")
    assert saved("SELECT 2 AS a", "csv").read_text() == "a\n2\n"


def test_an_error_in_our_own_cast_points_nowhere(saved):
    with pytest.raises(duckdb.ConversionException) as raised:
        saved(f"SELECT {2**127 - 1} AS huge", "parquet")
    assert "LINE" not in str(raised.value)


def test_a_late_failure_leaves_whole_rows_in_a_stream(printed, capsysbinary):
    with pytest.raises(duckdb.Error):
        printed("SELECT if(i < 900000, i, error('late')) AS i FROM range(900001) t(i)", "jsonl")
    assert capsysbinary.readouterr().out.endswith(b"}\n")


def test_a_stream_works_where_pipes_have_no_names(printed, monkeypatch, tmp_path):
    monkeypatch.setattr(copy, "_OPEN_FILES", tmp_path / "missing")
    assert printed("FROM range(2) t(i)", "csv") == "i\n0\n1\n"


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_an_endless_result_streams_until_the_pipe_closes(started, format):
    with started(SONG.format("i", "'t'") + " FROM range(1e15::BIGINT) t(i)", format) as process:
        assert len(process.stdout.read(2000)) == 2000
        process.stdout.close()
        assert b"BrokenPipeError" in process.stderr.read()


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("open_pair", [pty.openpty, os.pipe])
def test_no_control_reaches_a_terminal_and_no_slow_module_loads(started, format, open_pair):
    reader, writer = open_pair()
    _, modules = started(CONTROLS, format, stdout=writer).communicate()
    text = os.read(reader, 10_000).decode().replace("\r\n", "\n")
    os.close(reader)
    os.close(writer)
    assert "[2J" in text
    assert text.replace("\n", "").isprintable()
    if format == "json":
        assert json.loads(text)[0]["title"] == "x\x1b[2J\x9b\x7f\u202e"
    loaded = set(modules.decode().split()) & {"duckdb", "rich", "pandas", "numpy"}
    assert loaded == ({"duckdb", "rich"} if format == "table" else {"duckdb"})


def test_terminal_text():
    assert terminal_text("月 [b]\n\x1b\r\t\x9b\udcff") == "月 [b]\n" + r"\x1b\r\t\x9b\udcff"
