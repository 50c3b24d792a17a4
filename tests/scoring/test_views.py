"""The plain views, and the store as a guest in someone else's database."""

import json

import duckdb
import pytest

from tests.interfaces import (
    SHELL,
    as_sql,
    ask,
    assert_rows,
    assert_shell_answers,
    run,
    shell_rows,
    tuples,
)
from tests.worlds import BY_HAND, HIT, WORLD

REFERENCE = WORLD.reference
COLUMNS = {
    "plays": "user_id song_id play_count",
    "songs": "song_id title artist release year",
    "song_listeners": "song_id listeners",
    "song_intersections": "song_id other_song_id shared_listeners",
    "song_jaccard": "song_id other_song_id shared_listeners jaccard",
    "user_song_jaccard": "user_id heard_song_id song_id shared_listeners jaccard",
}
PAIRS = [
    (song, other, len(REFERENCE.shared(song, other)), float(jaccard))
    for song in REFERENCE.songs
    for other, jaccard in REFERENCE.similarities(song).items()
    if other != song
]


@pytest.mark.parametrize("state", ["direct", "loaded", "stale"])
def test_views_hold_the_definitions_rows(world_in, state):
    expected = {
        "plays": REFERENCE.triplets(),
        "songs": [(song, *REFERENCE.tracks[song]) for song in REFERENCE.songs],
        "song_listeners": [(song, len(REFERENCE.listeners[song])) for song in REFERENCE.songs],
        "song_intersections": [pair[:3] for pair in PAIRS],
        "song_jaccard": PAIRS,
        "user_song_jaccard": [
            (user, *pair)
            for user in ("fan", "u17")
            for pair in PAIRS
            if pair[0] in REFERENCE.plays[user] and pair[1] not in REFERENCE.plays[user]
        ],
    }
    for view, rows in expected.items():
        where = "WHERE user_id IN ('fan', 'u17')" if view == "user_song_jaccard" else ""
        frame = world_in(state).sql(f"FROM {view} {where} ORDER BY ALL")
        assert list(frame.columns) == COLUMNS[view].split()
        assert_rows(tuples(frame), rows, view)


def most_rows(plan):
    """The largest output of any operator in a profile."""
    if isinstance(plan, dict):
        counts = [plan.get(key, 0) for key in ("operator_cardinality", "intermediate_rows")]
        return max(*counts, most_rows(list(plan.values())))
    return max(map(most_rows, plan), default=0) if isinstance(plan, list) else 0


@pytest.mark.parametrize("state", ["direct", "loaded"])
@pytest.mark.parametrize(
    ("view", "condition"),
    [
        ("song_intersections", "song_id = 'solo'"),
        ("song_jaccard", "song_id = 'solo'"),
        ("song_jaccard", "other_song_id = 'solo'"),
        ("user_song_jaccard", "user_id = 'hermit'"),
    ],
)
def test_a_filtered_pair_view_does_not_compute_all_pairs(world_in, state, view, condition):
    def work(where):
        query = f"EXPLAIN (ANALYZE, FORMAT json) FROM {view} WHERE {where}"
        return most_rows(json.loads(world_in(state).sql(query).iloc[0, 1]))

    assert work(condition) <= len(REFERENCE.triplets()) < len(PAIRS) <= work("true")


def test_every_view_and_macro_has_a_comment(store_in):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH {as_sql(str(store_in('reindexed')))} AS music (READ_ONLY)")
        ours = "database_name = 'music' AND schema_name = 'main'"
        comments = dict(
            connection.execute(f"""
                SELECT view_name, comment FROM duckdb_views() WHERE {ours}
                UNION ALL SELECT function_name, comment FROM duckdb_functions() WHERE {ours}
            """).fetchall()
        )
    assert comments.keys() >= {*COLUMNS, "neighbours", "recommend", "similar_songs", "search"}
    assert [name for name, comment in comments.items() if not comment] == []


def test_an_attached_store_ignores_the_callers_tables(store_in, hand_store):
    names = [*COLUMNS, "users", "listens", "histories", "catalogue", "heard", "answer", "allowed"]
    setup = "".join(f"CREATE TABLE {name} AS SELECT 'fan' AS user_id;" for name in names)
    setup += f"ATTACH {as_sql(str(store_in('indexed')))} AS music (READ_ONLY);"
    setup += f"ATTACH {as_sql(str(hand_store))} AS other (READ_ONLY);"
    questions = [ask("recommend", "u17"), ask("similar", HIT), ask("popular", min_year=1995)]
    assert_shell_answers([SHELL, "-no-init"], REFERENCE, questions, setup + "USE music;")
    joined, listens = shell_rows(
        [SHELL, "-no-init"],
        [
            "USE music; FROM recommend('fan') JOIN memory.plays USING (user_id) ORDER BY rank",
            "USE memory; SELECT count(*) AS n FROM other.plays",
        ],
        setup,
    )
    assert_rows(joined, REFERENCE.recommend("fan"))
    assert listens == [{"n": len(BY_HAND.reference.triplets())}]


def test_a_macro_never_answers_from_another_store(store_in, hand_store):
    script = f"ATTACH {as_sql(str(store_in('loaded')))} AS guest (READ_ONLY); FROM guest.popular();"
    result = run(SHELL, "-no-init", "-readonly", "-json", hand_store, input=script)
    if result.returncode:
        assert "does not exist" in result.stderr
    else:
        assert_rows(json.loads(result.stdout), REFERENCE.popular())
