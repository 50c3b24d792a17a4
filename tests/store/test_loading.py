"""Making a store, and which files count as one."""

import sqlite3
from contextlib import closing
from importlib.util import find_spec

import duckdb
import pytest

from songrec_sql import InputError, Recommender, StoreError
from tests.interfaces import (
    SHELL,
    assert_holds,
    assert_rows,
    run,
    songrec,
    songrec_rows,
)
from tests.sizes import MEMORY_LIMIT
from tests.worlds import BY_HAND, WORLD, World

TRACKS = [
    ("T2", "Second track", "a", "Hits", "Ants", 1999),
    ("T1", "First track", "a", "Debut", "Ants", 0),
    ("T3", "Wrong track", "b", "Other", "Wasps", 1980),
    ("T4", "Right track", "b", "Debut", "Ants", 1991),
    ("T5", "Only wrong", "c", "Other", "Wasps", 1980),
    ("T6", "One title", "d", "Debut", "Cats", 2001),
    ("T7", "One title", "e", "Debut", "Cats", 2001),
    ("T8", "Never heard", "z", "Debut", "Cats", 2001),
]


def edit(store, script):
    result = run(SHELL, "-no-init", "-bail", store, input=script)
    assert result.returncode == 0, result.stderr


@pytest.mark.usefixtures("small_blocks")
def test_loading_in_buckets_and_slices_outlives_the_files(tmp_path):
    store = WORLD.load(tmp_path, memory_limit=MEMORY_LIMIT)
    for source in tmp_path.glob("*.csv"):
        source.unlink()
    with Recommender.open(store.rename(tmp_path / "memory.duckdb")) as recommender:
        assert_holds(recommender, WORLD)


@pytest.mark.parametrize("order", [1, -1])
def test_one_trusted_track_names_each_song(tmp_path, order):
    with closing(sqlite3.connect(tmp_path / "tracks.db")) as database, database:
        database.execute(
            "CREATE TABLE songs (track_id, title, song_id, release, artist_name, year)"
        )
        database.executemany("INSERT INTO songs VALUES (?, ?, ?, ?, ?, ?)", TRACKS[::order])
    (tmp_path / "wrong.txt").write_text("ERROR: <b T3> x != y\nERROR: <c T5> x != y\n")
    result = songrec(
        "sql", "FROM songs ORDER BY ALL", "--triplets", BY_HAND.write(tmp_path)[0], "-v",
        "--metadata", tmp_path / "tracks.db", "--mismatches", tmp_path / "wrong.txt",
        "--format", "csv",
    )  # fmt: skip
    assert result.stdout.splitlines()[1:] == [
        "a,First track,Ants,Debut,",
        "b,Right track,Ants,Debut,1991",
        "c,,,,",
        "d,One title,Cats,Debut,2001",
        "e,One title,Cats,Debut,2001",
        "f,,,,",
    ]
    if find_spec("duckdb_extension_sqlite_scanner"):
        assert "attached with DuckDB's sqlite extension" in result.stderr


def test_metadata_for_other_ids_draws_a_warning(tmp_path, caplog):
    Recommender.from_files(*World(BY_HAND.rows, WORLD.tracks).write(tmp_path)).close()
    assert "names only 0 of the 6 songs" in caplog.text


@pytest.mark.parametrize("subset", [{"min_listeners": 6, "min_songs": 4}, {"top_songs": 3}])
def test_a_subset_takes_songs_then_users_and_refuses_add(world_files, tmp_path, subset):
    reference = WORLD.reference
    top = reference.popular(subset.get("top_songs"), min_listeners=subset.get("min_listeners", 1))
    songs = {row["song_id"] for row in top}
    rows = [
        (user, song, count)
        for user, song, count in WORLD.rows
        if song in songs and len(songs & reference.plays[user].keys()) >= subset.get("min_songs", 1)
    ]
    with Recommender.from_files(*world_files, tmp_path / "part.duckdb", **subset) as recommender:
        with pytest.raises(StoreError, match=r"subset \(--"):
            recommender.add(BY_HAND.write(tmp_path)[0])
        assert_holds(recommender, World(rows, WORLD.tracks))


def test_a_load_that_leaves_no_listens_makes_no_store(tmp_path):
    with pytest.raises(InputError, match="no listens left after --min-listeners 4"):
        BY_HAND.load(tmp_path, min_listeners=4)
    assert not (tmp_path / "music.duckdb").exists()


def test_only_a_successful_replace_overwrites(hand_store, copy_of, world_files, tmp_path):
    store = copy_of(hand_store)
    store.chmod(0o600)
    assert "--replace" in songrec("load", world_files[0], "--db", store, code=1).stderr
    bad, _ = World([("ann", "a", 1), ("bob", "a", -1)]).write(tmp_path)
    assert "line 3" in songrec("load", bad, "--db", store, "--replace", code=1).stderr
    assert store.read_bytes() == hand_store.read_bytes()
    songrec("load", world_files[0], "--db", store, "--replace")
    assert_rows(songrec_rows("popular", "--db", store), World(WORLD.rows).reference.popular())
    assert store.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "command", [["info"], ["shell"], ["index"], ["sql", "--write", "SELECT 1"]]
)
def test_only_load_creates_a_store(tmp_path, command):
    assert "songrec load" in songrec(*command, "--db", tmp_path / "typo.duckdb", code=1).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "kind", ["text", "empty", "sqlite", "duckdb", "newer", "cut short", "damaged"]
)
def test_what_is_no_store_is_refused_and_untouched(hand_store, tmp_path, kind):
    triplets, _ = BY_HAND.write(tmp_path)
    path, whole = tmp_path / "other.db", hand_store.read_bytes()
    if kind in ("sqlite", "duckdb"):
        with closing({"sqlite": sqlite3, "duckdb": duckdb}[kind].connect(str(path))) as database:
            database.execute("CREATE TABLE precious (x INTEGER)")
    else:
        contents = {"text": triplets.read_bytes(), "empty": b"", "cut short": whole[:20_000]}
        path.write_bytes(contents.get(kind, whole))
    if kind in ("newer", "damaged"):
        change = "format_version = 99" if kind == "newer" else "state = '{}'"
        edit(path, f"UPDATE songrec_store SET {change};")
    before = path.read_bytes()
    for command in (
        ["info"], ["add", triplets], ["index"], ["forget", "--user", "ann"],
        ["load", triplets, "--replace"], ["sql", "--write", "CREATE TABLE t (x INTEGER)"],
    ):  # fmt: skip
        if kind in ("damaged", "cut short") and "--replace" in command:
            continue
        message = songrec(*command, "--db", path, code=1).stderr
        assert ("Upgrade" if kind == "newer" else str(path)) in message
    assert path.read_bytes() == before


@pytest.mark.parametrize("state", ["loaded", "indexed"])
def test_saved_sql_runs_on_both_releases_of_duckdb(world_in, state):
    # DuckDB 2.0 saves if(a, b, c) as the call of a function that 1.5 does not have.
    offenders = world_in(state).sql(r"""
        SELECT name
        FROM (
            SELECT function_name, macro_definition, database_name FROM duckdb_functions()
            UNION ALL SELECT view_name, sql, database_name FROM duckdb_views()
        ) AS saved (name, definition, database_name)
        WHERE database_name = current_database() AND regexp_matches(definition, '\bif"?\(')
    """)
    assert list(offenders.name) == []


def test_a_user_who_heard_nearly_everything_is_named(tmp_path, caplog):
    rows = [("crawler", f"s{number}") for number in range(30_001)] + [("ann", "s1")]
    (tmp_path / "log.csv").write_text("user,song\n" + "\n".join(map(",".join, rows)))
    with Recommender.from_files(tmp_path / "log.csv"):
        assert "crawler" in caplog.text
        assert "30,001 songs" in caplog.text
