"""Rows with no time count once, or the add stops and names the flag that decides."""

import gzip
import io
import sqlite3
import sys
import zipfile
from contextlib import closing
from dataclasses import replace

import duckdb
import pandas as pd
import pytest
import xxhash

from songrec_sql import InputError, Recommender
from songrec_sql.store import ledger, logs
from tests.interfaces import tuples
from tests.reference import Reference
from tests.worlds import World

ROWS = [(f"user{n % 7}", f"song{n % 11}", 1 + n % 3) for n in range(60)]
FIRST = [("first", "song0", 1)]


def text(rows, end="\n", header="user_id,song_id,play_count"):
    return "".join(line + end for line in [header, *(",".join(map(str, r)) for r in rows)]).encode()


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(logs, "LARGE_BYTES", 0)


@pytest.fixture(scope="module")
def first_store(tmp_path_factory):
    return World(FIRST).load(tmp_path_factory.mktemp("first"))


@pytest.fixture
def store(first_store, copy_of):
    with Recommender.open(copy_of(first_store)) as recommender:
        yield recommender


@pytest.fixture
def add(store, tmp_path):
    def write_and_add(name, content, **options):
        (tmp_path / name).write_bytes(content)
        store.add(tmp_path / name, **options)

    return write_and_add


def assert_counts(store, rows):
    assert tuples(store.sql("FROM plays ORDER BY ALL")) == Reference(FIRST + rows).triplets()


def parquet(path, rows, columns=("user_id", "song_id", "play_count")):
    path.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as connection:
        connection.from_df(pd.DataFrame(rows, columns=list(columns))).write_parquet(str(path))


@pytest.mark.usefixtures("either_size")
def test_a_growing_log_gives_its_new_rows_however_it_is_saved(store, add):
    add("log.csv", text(ROWS[:3]).rstrip())
    add("log.csv", text(ROWS[:20]))
    add("log.csv", text(ROWS[:20]))
    add("log.csv", text(ROWS[:30], "\r\n"))
    add("log.csv.gz", gzip.compress(text(ROWS)))
    assert_counts(store, ROWS)


@pytest.mark.usefixtures("either_size")
def test_a_last_line_that_was_cut_short_is_an_edit(add):
    add("log.csv", text([*ROWS, ("ann", "a", 1)]).rstrip())
    with pytest.raises(InputError, match="edited"):
        add("log.csv", text([*ROWS, ("ann", "a", 12)]))


@pytest.mark.usefixtures("either_size")
def test_new_content_frames_and_corrected_columns_give_all_their_rows(store, add):
    add("day.csv", text(ROWS[:20]))
    add("day.csv", text(ROWS[20:]))
    for _ in range(2):
        store.add(pd.DataFrame(FIRST, columns=["user_id", "song_id", "play_count"]))
    add("day.csv", text(ROWS[20:]), user_column="song_id", song_column="user_id")
    assert_counts(store, ROWS + [(s, u, n) for u, s, n in ROWS[20:]] + 2 * FIRST)


@pytest.mark.usefixtures("either_size")
def test_known_rows_under_another_name_need_a_flag(store, add):
    add("monday.csv", text(ROWS[:20]))
    for rows in (ROWS[:20], ROWS[:30]):
        with pytest.raises(InputError, match=r"another name.*--only-new.*--force"):
            add("copy.csv", text(rows))
    add("copy.csv", text(ROWS[:30]), only_new=True)
    add("copy.csv", text(ROWS))
    add("tuesday.csv", text(ROWS), force=True)
    add("tuesday.csv", text(ROWS))
    assert_counts(store, 2 * ROWS)


def test_an_edited_log_stops_and_can_go_on_from_its_old_end(store, add):
    add("log.csv", text([*ROWS[:5], ("ann", "a", "?"), *ROWS[5:30]]), skip_bad_rows=True)
    fixed = [*ROWS[:5], ("ann", "a", 1), *ROWS[5:]]
    with pytest.raises(InputError, match=r"edited.*--only-new"):
        add("log.csv", text(fixed[:40]))
    add("log.csv", text(fixed[:40]), only_new=True)
    add("log.csv", text(fixed[:20]), only_new=True)
    add("log.csv", text(fixed))
    assert_counts(store, ROWS)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("force", [False, True])
def test_one_file_twice_in_a_command_counts_once(store, tmp_path, force):
    (path := tmp_path / "log.csv").write_bytes(text(ROWS))
    store.add([path, path], force=force)
    store.add(path)
    assert_counts(store, ROWS)


@pytest.mark.usefixtures("either_size")
def test_parquet_folders_are_known_by_their_files_and_keys(store, tmp_path):
    def write(user, file):
        parquet(tmp_path / f"lake/user_id={user}/{file}.parquet", [("a",)], ["song_id"])

    for user in ("bob", "cy"):
        parquet(tmp_path / f"user_id={user}/0.parquet", [("b",)], ["song_id"])
        store.add(tmp_path / f"user_id={user}")
    for user, file in [("eve", 0), ("dee", 0), ("dee", 1), ("dee", 1)]:
        write(user, file)
        store.add(tmp_path / "lake")
    (tmp_path / "lake/user_id=eve/0.parquet").unlink()
    write("ann", 0)
    with pytest.raises(InputError, match="--only-new"):
        store.add(tmp_path / "lake")
    store.add(tmp_path / "lake", only_new=True)
    in_lake = [(user, "a", 1) for user in ("eve", "dee", "dee", "ann")]
    assert_counts(store, [("bob", "b", 1), ("cy", "b", 1), *in_lake])


def test_a_growing_zip_and_a_growing_table_give_their_new_rows(store, tmp_path):
    for members in ({"b": ROWS[:10]}, {"a": ROWS[20:30], "b": ROWS[:20]}):
        with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
            for name, rows in members.items():
                archive.writestr(f"{name}.csv", text(rows))
        store.add(tmp_path / "logs.zip")
    for rows in (ROWS[30:40], [], ROWS[40:]):
        with closing(sqlite3.connect(tmp_path / "app.db")) as app, app:
            app.execute("CREATE TABLE IF NOT EXISTS plays (user_id, song_id, play_count)")
            app.executemany("INSERT INTO plays VALUES (?, ?, ?)", rows)
        store.add(tmp_path / "app.db")
    assert_counts(store, ROWS)


def test_standard_input_has_no_name_to_go_by(store, monkeypatch):
    def pipe(rows, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text(rows))))
        store.add("-", **options)

    pipe(ROWS[:10])
    pipe(ROWS[10:20])
    with pytest.raises(InputError, match="--only-new"):
        pipe(ROWS[10:])
    pipe(ROWS[10:], only_new=True)
    assert_counts(store, ROWS)


@pytest.mark.usefixtures("either_size")
def test_dates_and_times_in_one_growing_log(store, add):
    stamps = [f"2024-01-01 10:{n:02}:00" if n % 2 else "2024-01-02" for n in range(60)]
    rows = [(*row, stamp) for row, stamp in zip(ROWS, stamps, strict=True)]
    for end in (21, 21, 60):
        add("log.csv", text(rows[:end], header="user_id,song_id,play_count,played_at"))
    assert_counts(store, ROWS)


@pytest.mark.parametrize("is_timed", [False, True])
def test_what_an_old_format_took_in_stays_out(store, add, monkeypatch, is_timed):
    header = "user_id,song_id,play_count" + ",played_at" * is_timed
    rows = [(*row, f"2024-01-01 10:{n:02}:01")[: 3 + is_timed] for n, row in enumerate(ROWS)]
    old, sift = text(rows[:20], header=header).rstrip(), ledger.sift

    def as_migrated(opened, *arguments, **options):
        opened.state = replace(opened.state, source_digests=(xxhash.xxh3_128_hexdigest(old),))
        return sift(opened, *arguments, **options)

    monkeypatch.setattr(ledger, "sift", as_migrated)
    add("log.csv", old)
    assert_counts(store, [])
    add("log.csv", text(rows[:30], header=header))
    add("log.csv", text(rows, "\r\n", header))
    assert_counts(store, ROWS[20:])


def test_the_ledger_keeps_one_short_entry_for_a_log_and_names_nothing(store, add):
    for end in (10, 30, 60):
        add("secret.csv", text(ROWS[:end]))
    [(schema,)] = tuples(
        store.sql("SELECT schema_name FROM duckdb_tables() WHERE table_name = 'sources'")
    )
    entries = [entry for (entry,) in tuples(store.sql(f"FROM {schema}.sources"))]
    assert len(entries) == 2
    assert not any(word in entry for entry in entries for word in ("secret", "user", "song"))
    assert max(map(len, entries)) < 500
