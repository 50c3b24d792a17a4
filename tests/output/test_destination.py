import os
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from songrec_sql.errors import InputError, OptionError
from songrec_sql.output import FORMATS, Destination

FAILS_LATE = """
SELECT CASE WHEN i < 150000 THEN i ELSE error('late') END AS song_id, 't' AS title, 'a' AS artist
FROM range(150001) AS numbers(i)
"""


@pytest.mark.parametrize(
    ("name", "flag", "expected"),
    [
        ("a.csv", None, "csv"),
        ("a.PARQUET", None, "parquet"),
        ("a.ndjson", None, "jsonl"),
        ("a.txt", None, "table"),
        ("a.csv", "json", "json"),
        ("a", "xspf", "xspf"),
        ("a.M3U", None, "m3u8"),
        ("a.jspf", None, "jspf"),
    ],
)
def test_the_flag_wins_over_the_suffix(tmp_path, name, flag, expected):
    assert Destination.choose(tmp_path / name, flag, []) == Destination(tmp_path / name, expected)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", [None, Path("-")])
def test_standard_output_gets_a_table_and_never_parquet(path):
    assert Destination.choose(path, None, []) == Destination(None, "table")
    with pytest.raises(OptionError, match="--output"):
        Destination.choose(path, "parquet", [])


def test_a_format_is_never_guessed(tmp_path):
    with pytest.raises(OptionError, match="--format"):
        Destination.choose(tmp_path / "a.xlsx", None, [])
    with pytest.raises(OptionError, match="jsonl"):
        Destination.choose(None, "yaml", [])


@pytest.mark.parametrize(
    "name",
    ["in.csv", "parts/../in.csv", "soft", "hard", "new.db", "new.db.wal", "parts/new", "linked"],
)
def test_inputs_and_the_store_are_refused_under_any_name(tmp_path, name):
    (tmp_path / "parts").mkdir()
    for existing in ("in.csv", "linked"):
        (tmp_path / existing).write_text("kept")
    (tmp_path / "soft").symlink_to("in.csv")
    (tmp_path / "hard").hardlink_to(tmp_path / "in.csv")
    (tmp_path / "parts" / "0.parquet").symlink_to(tmp_path / "linked")
    protected = [tmp_path / source for source in ("in.csv", "new.db", "parts")]
    with pytest.raises(OptionError, match="Choose another file"):
        Destination.choose(tmp_path / name, "csv", iter(protected))
    assert Destination.choose(tmp_path / "parts.csv", None, protected).format == "csv"


@pytest.mark.parametrize(
    ("connect", "name"),
    [(duckdb.connect, "other"), (duckdb.connect, "other.wal"), (sqlite3.connect, "other")],
)
def test_any_database_is_refused(tmp_path, connect, name):
    with closing(connect(str(tmp_path / "other"))) as database:
        database.execute("CREATE TABLE kept (a INT)")
    with pytest.raises(OptionError, match="database"):
        Destination.choose(tmp_path / name, "csv", [])


def test_text_that_resembles_a_database_header_may_be_replaced(tmp_path):
    (tmp_path / "a.csv").write_text("title\nA DUCK SONG\n")
    assert Destination.choose(tmp_path / "a.csv", None, []).format == "csv"


@pytest.mark.parametrize(
    ("name", "cause"), [("no/a.csv", "no folder"), (".", "is a folder"), ("a" * 300, "too long")]
)
def test_an_impossible_path_fails_early(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        Destination.choose(tmp_path / name, "csv", [])


@pytest.mark.parametrize("locked", [".", "a.csv"])
def test_an_unwritable_place_fails_early(tmp_path, monkeypatch, locked):
    (tmp_path / "a.csv").touch()
    # Modes would not stop root.
    monkeypatch.setattr(os, "access", lambda path, _: path != (tmp_path / locked).resolve())
    with pytest.raises(InputError, match="not writable"):
        Destination.choose(tmp_path / "a.csv", None, [])


@pytest.mark.parametrize("format", ["csv", "json", "parquet", "xspf"])
def test_a_late_failure_leaves_the_old_file_and_nothing_else(saved, tmp_path, format):
    (tmp_path / "old").write_text("kept")
    # While streaming, DuckDB now and then reports only that its other threads were stopped.
    with pytest.raises(duckdb.Error, match=r"late|Interrupted"):
        saved(FAILS_LATE, format, "old")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "kept"}


def test_an_interrupt_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), Destination(tmp_path / "a", "csv").opened() as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_replacing_a_file_keeps_its_mode_and_links_to_it(saved, tmp_path, format):
    real = tmp_path / "it's [a] *.gz"
    real.touch(0o640)
    (tmp_path / "link").symlink_to(real)
    assert saved(
        "SELECT 's' song_id, 'Undo' title, 'a' artist, 'a' AS location", format, "link"
    ).is_symlink()
    assert b"Undo" in real.read_bytes()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("format", "start"), [("csv", b"a\n1\n"), ("parquet", b"PAR1")])
def test_a_fifo_is_written_in_place(saved, tmp_path, format, start):
    os.mkfifo(tmp_path / "fifo")
    with os.fdopen(os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert saved("SELECT 1 AS a", format, "fifo").is_fifo()
        assert reader.read().startswith(start)


def test_dev_stdout_appends_to_a_redirected_file(started, tmp_path):
    log = tmp_path / "log"
    log.write_text("kept\n")
    with log.open("ab") as stdout:
        started("SELECT 1 AS a", "csv", "/dev/stdout", stdout=stdout).communicate()
    assert log.read_text() == "kept\na\n1\n"
