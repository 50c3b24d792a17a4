"""The boost adds to any measure, and needs no index or weights of its own."""

from math import sqrt

import pytest

from songrec_sql import Recommender
from tests.interfaces import ask, assert_answers, assert_rows, facts, records, tuples
from tests.worlds import BY_HAND, FILTERS, WORLD

# Dee heard c and d. Song e shares no listener with them, but has 2 of the 5 listens of c's artist.
BOOST_OF_E = 0.5 * sqrt(2 / 5)


def test_rows_by_hand(by_hand):
    answer = by_hand.recommend("dee", 3, artist_boost=0.5, why=True)[["song_id", "score", "why"]]
    assert_rows(
        tuples(answer),
        [
            ("a", 2 / 4 / 2, "Gamma (100%)"),
            ("e", BOOST_OF_E / 2, "Gamma (100%)"),
            ("b", 1 / 4 / 2, "Gamma (100%)"),
        ],
    )
    assert_rows(
        tuples(by_hand.explain("dee", "e", artist_boost=0.5)),
        [
            ("c", "Gamma", "Bees", 3, 2, 0, BOOST_OF_E, BOOST_OF_E / 2),
            ("d", "Delta", "Cats", 1, 2, 0, 0, 0),
        ],
    )
    similar = by_hand.similar("c", 3, artist_boost=0.5)
    assert_rows(tuples(similar)[2:], [(3, "e", "Epsilon", "Bees", 0, BOOST_OF_E)])


def test_songs_of_unknown_artist_do_not_boost_each_other(tmp_path, caplog):
    with Recommender.from_files(BY_HAND.write(tmp_path)[0]) as unnamed:
        assert_rows(unnamed.recommend_all(artist_boost=9), records(unnamed.recommend_all()))
        unnamed.evaluate(artist_boost=9)
    assert caplog.text.count("No song has an artist") == 2


def test_with_filters_an_index_and_in_batches(world_in):
    questions = [ask("recommend", "u17", artist_boost=0.4, **filters) for filters in FILTERS[-4:]]
    questions += [
        ask("recommend", "u03", artist_boost=0.4, indexed=True),
        ask("recommend_all", 3, artist_boost=0.4),
    ]
    assert_answers(world_in("indexed"), WORLD.reference, questions)


def test_a_saved_boost_adds_to_learned_weights_and_follows_new_metadata(tmp_path):
    with Recommender.open(BY_HAND.load(tmp_path)) as music:
        music.index(measure="ease", regularization=1, artist_boost=0.5, save=True)
        assert facts(music)["weights"] == "ease regularization=1"
        [boosted] = records(music.recommend("dee", only_songs="e"))
        assert boosted["score"] == pytest.approx(BOOST_OF_E / 2)
        assert boosted["model"] == "ease regularization=1 artist_boost=0.5"
        assert list(music.recommend("dee", only_songs="e", measure="ease")["score"]) == [0]
        (tmp_path / "more.csv").write_text("song_id,artist\ne,Wasps\n")
        music.add(metadata=tmp_path / "more.csv")
        assert list(music.recommend("dee", only_songs="e")["score"]) == [0]
