"""Rows worked out on paper from BY_HAND. They check the reference too."""

from math import log, sqrt

import pytest

from songrec_sql.db import templates
from tests.interfaces import (
    ask,
    assert_rows,
    plain_shell,
    shell_rows,
    songrec,
    songrec_rows,
    tuples,
)
from tests.reference import Track
from tests.worlds import BY_HAND, World


def test_recommendation_rows(by_hand):
    answer = by_hand.recommend("ann")
    assert list(answer.columns) == ["user_id", "rank", "song_id", "title", "artist", "score"]
    assert_rows(
        tuples(answer),
        [
            ("ann", 1, "c", "Gamma", "Bees", (2 / 4 + 1 / 4) / 2),
            ("ann", 2, "e", "Epsilon", "Bees", 0),
            ("ann", 3, "d", "Delta", "Cats", 0),
            ("ann", 4, "f", None, None, 0),
        ],
    )


# Ann played a twice and b three times. Song c has 3 listeners: 2 of a's 3, and 1 of b's 2.
@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({}, (2 / 4 + 1 / 4) / 2),
        ({"shrink": 6}, (2 / 10 + 1 / 10) / 2),
        ({"power": 2}, (1 / 4 + 1 / 16) / 2),
        ({"measure": "cosine"}, (2 / 3 + 1 / sqrt(6)) / 2),
        ({"measure": "asymmetric", "power": 3}, (8 / 27 + (3**0.15 * 2**0.85) ** -3) / 2),
        ({"measure": "tversky", "alpha": 1, "beta": 0}, (2 / 3 + 1 / 3) / 2),
        ({"measure": "tversky"}, (2 / 3 + 1 / 2.5) / 2),
        ({"measure": "rp3beta"}, ((1 / 3 + 1 / 2) / 3 + (1 / 3) / 2) / sqrt(3) / 2),
        ({"weighting": "plays"}, (2 * 2 / 4 + 3 * 1 / 4) / 5),
        ({"weighting": "log"}, ((1 + log(2)) / 2 + (1 + log(3)) / 4) / (2 + log(6))),
    ],
)
def test_score_by_each_model(by_hand, options, score):
    for answerer in (by_hand, BY_HAND.reference):
        answer = ask("recommend", "ann", n=1, **options).put_to(answerer)
        assert_rows(answer, [{"song_id": "c", "score": score}])


def test_a_heard_song_counts_its_own_similarity(by_hand):
    rows = by_hand.recommend("ann", 3, include_heard=True)[["song_id", "score"]]
    assert_rows(tuples(rows), [("a", (1 + 2 / 3) / 2), ("b", (1 + 2 / 3) / 2), ("c", 3 / 8)])


def test_similar_lists_only_songs_that_share_a_listener(by_hand):
    expected = [(1, "b", "Beta", "Ants", 2, 2 / 3), (2, "c", "Gamma", "Bees", 2, 2 / 4)]
    assert_rows(tuples(by_hand.similar("a")), expected)


def test_explanation_rows(by_hand):
    expected = [
        ("a", "Alpha", "Ants", 3, 3, 2, 0.5, 0.25),
        ("b", "Beta", "Ants", 2, 3, 1, 0.25, 0.125),
    ]
    assert tuples(by_hand.explain("ann", "Gamma")) == expected


def test_why_gives_the_largest_shares_and_marks_filling(by_hand):
    assert list(by_hand.recommend("ann", 2, why=True).why) == ["Alpha (67%); Beta (33%)", "popular"]


def test_history_adds_repeated_rows_and_leaves_out_a_count_of_zero(by_hand):
    assert tuples(by_hand.history("ann")) == [
        ("b", "Beta", "Ants", "First", 1991, 2, 3),
        ("a", "Alpha", "Ants", "First", 1990, 3, 2),
    ]


def test_popular_breaks_ties_by_id(by_hand):
    assert "".join(by_hand.popular().song_id) == "acbedf"
    assert "".join(by_hand.popular(user="ann").song_id) == "cedf"


def test_stats_count_the_cells_of_the_heard_by_all_matrix(by_hand):
    assert tuples(by_hand.stats("ann")) == [(2, 6, 3 + 3)]
    assert tuples(by_hand.stats("dee")) == [(2, 6, 4 + 2)]


def test_fallback_is_marked_and_serves_only_unknown_users(by_hand):
    columns = ["user_id", "song_id", "score", "fallback"]
    stranger = by_hand.recommend("zed", 2, fallback="popular", exclude_artists="Ants")
    assert tuples(stranger[columns]) == [("zed", "c", 0, True), ("zed", "e", 0, True)]
    assert tuples(by_hand.recommend("ann", 1, fallback="popular")[columns]) == [
        ("ann", "c", 0.375, False)
    ]


def test_info(by_hand):
    counts = {"users": "6", "songs": "6", "listens": "12", "plays": "19", "songs_with_title": "5"}
    assert dict(tuples(by_hand.info())).items() >= counts.items()


def test_a_sum_of_jaccards_does_not_depend_on_the_order_of_its_terms(by_hand):
    steps = templates._environment().get_template("method/4_mean.sql").module
    query = steps.sums(
        "(SELECT 1 AS song_key, 1 AS weight, unnest(?::DOUBLE[]) AS similarity)", True
    )
    terms = [0.1, 0.2, 0.3]  # As floats, these add up to 0.6 one way and to more the other.
    [forwards], [backwards] = (by_hand.sql(query, [t])["total"] for t in (terms, terms[::-1]))
    assert forwards == backwards


def test_reasons_are_data(by_hand):
    scored, filling = by_hand.recommend("ann", 2, why=True)["reasons"]
    assert scored == [
        {"song_id": "a", "title": "Alpha", "artist": "Ants", "share": 0.25, "percent": 67},
        {"song_id": "b", "title": "Beta", "artist": "Ants", "share": 0.125, "percent": 33},
    ]
    assert filling == []


@pytest.mark.parametrize(
    ("songs", "options", "weights"),
    [
        (["a", "b"], {"weights": [0.01, 1.5]}, (0.01, 1.5)),
        ({"a": 0.01, "b": 1.5}, {"weighting": "plays"}, (0.01, 1.5)),
        ({"a": 0.01, "b": 1.5}, {"weighting": "log"}, (0.01, 1 + log(1.5))),
        ({"a": 0.01, "b": 1.5}, {}, (1, 1)),
    ],
)
def test_seeds_take_fractional_weights_and_are_explained(by_hand, songs, options, weights):
    shares = {"a": weights[0] * 2 / 4 / sum(weights), "b": weights[1] * 1 / 4 / sum(weights)}
    best = by_hand.recommend_from(songs, 1, **options)
    assert_rows(best, [{"song_id": "c", "score": sum(shares.values())}])
    explained = by_hand.explain_from(songs, "c", **options).set_index("heard_song_id")
    assert explained["share"].to_dict() == pytest.approx(shares)


def test_weights_on_the_command_line_and_in_the_shell(hand_store):
    seeds = ["--song", "a", "--weight", 0.5, "--song", "b", "--weight", 2]
    queries = ["FROM recommend_from(['a', 'b'], n := 1, weights := [0.5, 2])"]
    for rows in (
        songrec_rows("recommend", *seeds, "-n", 1, "--db", hand_store),
        *shell_rows(plain_shell(hand_store), queries),
    ):
        assert_rows(rows, [{"song_id": "c", "score": (0.5 * 2 / 4 + 2 * 1 / 4) / 2.5}])
    explained = songrec_rows("explain", "--song", "c", "--from", "a", "--db", hand_store)
    assert_rows(explained, [{"heard_song_id": "a", "share": 0.5}])


def test_a_title_with_a_semicolon_is_one_reason(tmp_path):
    store = World(BY_HAND.rows, {"e": Track("Hello; Goodbye (5%); Again")}).load(tmp_path)
    table = songrec("recommend", "--user", "eve", "-n", 1, "--why", "--db", store).stdout
    assert table.count("↳") == 1
    assert "Hello; Goodbye (5%); Again (100%)" in table
