"""Rows worked out on paper from BY_HAND. They check the reference too."""

from math import log, sqrt

import pytest

from tests.interfaces import ask, assert_rows, tuples
from tests.worlds import BY_HAND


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
    [schema] = by_hand.sql("SELECT state ->> 'schema' AS name FROM songrec_store")["name"]
    query = f"SELECT {schema}.added(term, true) AS total FROM unnest(?::DOUBLE[]) AS terms (term)"
    terms = [0.1, 0.2, 0.3]  # As floats, these add up to 0.6 one way and to more the other.
    [forwards], [backwards] = (by_hand.sql(query, [t])["total"] for t in (terms, terms[::-1]))
    assert forwards == backwards
