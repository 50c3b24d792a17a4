"""A macro's answer is the same wherever it stands in someone's query."""

import re

import duckdb
import pytest

from songrec_sql import QueryError, Recommender
from songrec_sql.options.asking import RecommendOptions
from songrec_sql.options.kinds import declared
from songrec_sql.options.questions import QUESTIONS
from tests.interfaces import SHELL, assert_holds, assert_rows, records, run, shell_rows, tuples
from tests.worlds import FILTERS, HIT, MIDDLING, WORLD

REFERENCE = WORLD.reference
IS_OLD_DUCKDB = duckdb.__version__.startswith("1.")
EVERY_FILTER = ", ".join(f"{k} := {v}" for f in FILTERS[1:3] + FILTERS[4:] for k, v in f.items())
CALLS = [
    "recommend('u17', n := 5)",
    "recommend('zed', why := true, fallback := 'popular')",
    "recommend('u17', max_per_artist := 1, exclude_songs := ['Title solo'], new_artists := true)",
    "recommend('u17', why := true, measure := 'rp3beta', artist_boost := 0.1, weighting := 'log')",
    f"recommend('u03', {EVERY_FILTER}, artists := ['Artist C', 'Artist D'])",
    f"recommend_from(['{HIT}', 'Title solo'], weights := [0.5, 1], why := true)",
    f"recommend_from(['{HIT}'])",
    "recommend_from(['artist:Artist A'], by_artist := true, why := true, artist_boost := 9)",
    "recommend_all(n := 2, user_ids := ['fan', 'u17'], max_per_artist := 1)",
    f"similar_songs('{HIT}', n := 3)",
    f"similar_songs('{HIT}', n := 3, by_id := true)",
    f"similar_songs('{HIT}', artist_boost := 1)",
    "similar_artists('artist a', n := 2)",
    "similar_artists('Artist C', measure := 'rp3beta')",
    f"explain('u17', '{MIDDLING}')",
    f"explain_from(['{HIT}'], '{MIDDLING}', artist_boost := 1)",
    f"radio(['{HIT}', 'Title solo'], n := 5, seed := 1)",
    "radio(user := 'u17', n := 5, seed := 1, new_artists := true)",
    "search('titel artist')",
    "history('u17', n := 4)",
    "popular(user := 'u17', new_artists := true)",
    "match_history('songrec_test_entries')",
    "stats('u17')",
    "info()",
]
NEXT_CALLS = [
    "next_songs(['s020', 'solo'], why := true, n := 70, max_per_artist := 9)",
    "next_songs(['s020'], by_id := true)",
    "next_songs(user := 'u3')",
    "radio(['s020'], seed := 1, n := 5)",
]
ENTRIES = f"""WITH songrec_test_entries (artist, title, line, play_count) AS (
    VALUES (NULL, NULL, '{HIT}', 1), ('Artist A', 'Title s01 (Live)', NULL, 2)
)"""


def test_every_macro_is_tried():
    assert {call.partition("(")[0] for call in CALLS + NEXT_CALLS} == set(QUESTIONS)


def every_name(music):
    """A one-row table with a column for each word of the saved SQL."""
    bodies = music.sql("SELECT macro_definition FROM duckdb_functions() WHERE NOT internal")
    names = set(re.findall(r"\b[a-z_]\w*", " ".join(bodies["macro_definition"]).lower()))
    assert {"rank", "asker", "total"} <= names
    return "SELECT " + ", ".join(f'1 AS "{name}"' for name in sorted(names))


@pytest.mark.parametrize("state", ["loaded", "indexed"])
def test_no_column_of_a_caller_changes_an_answer(world_in, state):
    music = world_in(state)
    columns = every_name(music)
    for call in CALLS + ["recommend('u17', indexed := true, why := true)"] * (state == "indexed"):
        alone = music.sql(f"{ENTRIES} FROM {call} ORDER BY ALL")
        beside = music.sql(f"{ENTRIES} SELECT m.* FROM ({columns}) AS t, {call} AS m ORDER BY ALL")
        assert len(alone) or "artists :=" in call
        assert_rows(beside, records(alone.drop(columns="reasons", errors="ignore")), call)


def test_answers_by_order_stand_anywhere_and_survive_an_export(log_store, tmp_path):
    store, copy = log_store, tmp_path / "copy.duckdb"
    run(SHELL, "-no-init", "-readonly", store, f"EXPORT DATABASE '{tmp_path}/export'")
    assert run(SHELL, "-no-init", copy, f"IMPORT DATABASE '{tmp_path}/export'").stderr == ""
    with Recommender.open(store) as music, Recommender.open(copy) as imported:
        columns = every_name(music)
        for call in NEXT_CALLS:
            beside = imported.sql(f"SELECT m.* FROM ({columns}) AS t, {call} AS m ORDER BY m.rank")
            alone = music.sql(f"FROM {call}").drop(columns="reasons", errors="ignore")
            assert_rows(beside, records(alone), call)


def test_no_column_of_a_caller_changes_an_answer_from_weights(store_in, copy_of):
    with Recommender.open(copy_of(store_in("loaded"))) as music:
        music.index(measure="ease", save=True)
        query = "SELECT m.song_id, m.score, m.why FROM {} recommend('u17', why := true) AS m"
        beside = music.sql(query.format(f"({every_name(music)}),") + " ORDER BY m.rank")
        assert_rows(beside, records(music.sql(query.format(""))))


def test_macros_join_each_other(world_in):
    joined = "FROM popular(n := 100) JOIN recommend('u17') USING (song_id)"
    assert len(world_in("loaded").sql(joined)) == 10


@pytest.mark.skipif(not IS_OLD_DUCKDB, reason="DuckDB 2.0 takes a column")
def test_the_older_duckdb_refuses_a_column_as_an_argument(by_hand):
    with pytest.raises(QueryError, match="pass a column to a macro, upgrade"):
        by_hand.sql("FROM popular(n := 20) p, similar_songs(p.song_id, n := 5)")


@pytest.mark.skipif(IS_OLD_DUCKDB, reason="DuckDB 1.5 refuses a column")
@pytest.mark.parametrize("state", ["loaded", "large"])
@pytest.mark.parametrize("argument", ["p.{}", "{}"])
def test_a_callers_column_can_be_the_song_or_the_user(world_in, state, argument):
    music, song, user = world_in(state), argument.format("song_id"), argument.format("user_id")
    similar = music.sql(
        f"SELECT s.* FROM popular(n := 6) p, similar_songs({song}, n := 5) s "
        "ORDER BY p.rank, s.rank"
    )
    songs = [row["song_id"] for row in REFERENCE.popular(6)]
    assert_rows(similar, [row for song in songs for row in REFERENCE.similar(song, 5)])
    users = ["fan", "hermit", "u17"]
    callers = f"(SELECT unnest({users}) AS user_id) p"
    for options in ({}, {"max_per_artist": 1}):
        named = "".join(f", {name} := {value}" for name, value in options.items())
        query = f"SELECT r.* FROM {callers}, recommend({user}{named}) r ORDER BY p.user_id, rank"
        assert_rows(music.sql(query), REFERENCE.recommend_all(users=users, **options))
    heard = music.sql(f"SELECT h.* FROM {callers}, history({user}, n := 1) h ORDER BY p.user_id")
    assert_rows(heard, [REFERENCE.history(user)[0] for user in users])


@pytest.mark.skipif(IS_OLD_DUCKDB, reason="DuckDB 1.5 refuses a column")
@pytest.mark.parametrize(
    "call",
    [
        "next_songs(user := {})",
        "radio(user := {}, seed := 1, n := 4)",
        "popular(user := {}, new_artists := true)",
    ],
)
def test_a_callers_column_can_be_the_user_of_any_question(log, call):
    query = (
        f"SELECT m.* FROM (VALUES ('u3'), ('u5')) p (u), {call.format('p.u')} m ORDER BY u, rank"
    )
    alone = [
        row for user in ("'u3'", "'u5'") for row in records(log.sql(f"FROM {call.format(user)}"))
    ]
    assert_rows(log.sql(query), alone)


@pytest.mark.parametrize(
    ("call", "rows"),
    [
        ("recommend('ann', only_songs := {})", 0),
        ("recommend('ann', exclude_songs := {})", 4),
        ("popular(artists := {})", 0),
        ("popular(exclude_artists := {})", 6),
        ("recommend_all(user_ids := {})", 0),
    ],
)
def test_a_list_of_no_rows_is_an_empty_list(by_hand, call, rows):
    by_hand.sql("SET VARIABLE none = (SELECT list(song_id) FROM songs WHERE false)")
    assert len(by_hand.sql("FROM " + call.format("getvariable('none')"))) == rows


@pytest.mark.parametrize("name", declared(RecommendOptions))
def test_null_is_an_option_that_is_not_given(by_hand, name):
    for others in ("", "min_listeners := 1, " * (name != "min_listeners")):
        answer = by_hand.sql(f"FROM recommend('ann', {others}{name} := NULL)")
        assert tuples(answer) == tuples(by_hand.recommend("ann"))


@pytest.mark.parametrize("state", ["loaded", "indexed"])
def test_an_exported_store_can_be_imported(store_in, tmp_path, state):
    copy = tmp_path / "copy.duckdb"
    for arguments in (
        ["-readonly", store_in(state), f"EXPORT DATABASE '{tmp_path}/export'"],
        [copy, f"IMPORT DATABASE '{tmp_path}/export'"],
    ):
        result = run(SHELL, "-no-init", "-bail", *arguments)
        assert result.returncode == 0, result.stderr
    queries = [f"{ENTRIES} FROM {call}" for call in CALLS]
    before, after = (
        shell_rows([SHELL, "-no-init", "-readonly", db], queries) for db in (store_in(state), copy)
    )
    for expected, rows in zip(before, after, strict=True):
        assert_rows(rows, [{k: v for k, v in row.items() if k != "reasons"} for row in expected])
    with Recommender.open(copy) as music:
        music.index()
        assert_holds(music, WORLD)
