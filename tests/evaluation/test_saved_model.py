"""A saved model keeps what it needs, and changes only when asked."""

import re

import pytest

from songrec_sql import OptionError, Recommender, StoreError, UnknownUserError
from tests.interfaces import facts, songrec
from tests.worlds import skewed

WORLD = skewed(seed=3)
USER = WORLD.rows[0][0]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return WORLD.load(tmp_path_factory.mktemp("skewed"))


@pytest.fixture
def music(store, copy_of):
    with Recommender.open(copy_of(store)) as music:
        yield music


def test_plain_ease_means_the_saved_weights_and_others_do_not_displace_them(music):
    music.index(measure="ease", regularization=7, beta=0.2, save=True)
    saved = music.recommend(USER)
    music.index(measure="ease")
    assert music.recommend(USER, measure="ease").equals(saved)
    assert music.sql("FROM recommend(?, measure := 'ease')", [USER]).equals(saved)
    with pytest.raises(StoreError, match=r"--measure ease --regularization 7 --beta 0\.2"):
        music.recommend(USER, measure="ease", regularization=7)
    with pytest.raises(OptionError, match="--save"):
        music.index(measure="ease", regularization=9)
    assert facts(music)["default_model"] == "ease regularization=7 beta=0.2"
    music.index(measure="jaccard", save=True)
    assert "model" not in music.recommend(USER)


def test_a_search_with_no_time_still_weighs_the_saved_model(music):
    music.index(measure="cosine", shrink=7, save=True)
    board = music.tune(time_budget=1e-6, measures="rp3beta", save=True)
    models = [model for model in board["model"] if model != "popularity"]
    assert set(models) == {"jaccard", "cosine shrink=7"}
    assert facts(music)["default_model"] == models[0]


def test_saving_a_winner_rebuilds_the_index_for_it(music):
    music.index(5, measure="tversky", shrink=12_345)
    music.tune(time_budget=1e-6, save=True)
    assert set(music.recommend(USER, indexed=True)["model"]) == {"jaccard, from 5 neighbours"}


def test_the_model_column_names_a_boost_and_a_weighting_however_they_were_chosen(music):
    extras, named = {"artist_boost": 2e-5, "weighting": "log"}, "artist_boost=2e-05 weighting=log"
    music.index(3, measure="ease", beta=0.5)
    music.index(4, measure="cosine", **extras, save=True)
    for options, name in (
        ({}, f"cosine {named}"),
        ({"indexed": True}, f"cosine {named}, from 4 neighbours"),
        ({"indexed": True, "measure": "cosine"}, "cosine, from 4 neighbours"),
        ({"measure": "ease", **extras}, f"ease beta=0.5 {named}, from 3 weights"),
    ):
        assert set(music.recommend(USER, **options)["model"]) == {name}


def test_k_alone_sizes_the_weights_of_a_saved_ease(music):
    music.index(measure="ease", save=True)
    music.index(3)
    assert (facts(music)["weights"], facts(music)["index"]) == ("ease, from 3 weights", "none")


def test_reasons_under_negative_weights_stay_within_the_whole(music):
    music.index(measure="ease", regularization=1)
    assert music.sql("FROM weights")["similarity"].min() < 0
    reasons = music.recommend_all(20, measure="ease", why=True)["why"]
    assert max(sum(map(int, re.findall(r"\((\d+)%", why))) for why in reasons) <= 101


def test_one_option_alone_says_that_it_sets_the_saved_model_aside(store, copy_of):
    db = ["--db", copy_of(store)]
    songrec("index", "--measure", "ease", "--artist-boost", 0.5, "--save", *db)
    notice = songrec("recommend", "--user", USER, "--weighting", "log", *db).stderr
    assert "Using jaccard weighting=log." in notice
    assert "--measure ease --artist-boost 0.5" in notice
    refusal = songrec("index", "--measure", "ease", "--beta", 1, *db, code=2).stderr
    assert "ease artist_boost=0.5" in refusal


def test_advice_on_an_index_of_another_model_is_not_to_build_it_again(music):
    music.index(3, measure="cosine", save=True)
    with pytest.raises(StoreError, match="index with the measure and settings that you gave"):
        music.recommend(USER, measure="rp3beta", indexed=True)
    music.index(3, shrink=5)
    with pytest.raises(StoreError, match="index with --measure cosine"):
        music.recommend(USER, indexed=True)


def test_tuning_on_listens_only_drops_a_saved_boost(music):
    music.index(measure="cosine", artist_boost=1, save=True)
    board = music.tune(time_budget=1e-6, listens_only=True, save=True)
    assert set(board["model"]) == {"jaccard", "cosine", "popularity"}


def test_a_batch_of_only_unknown_users_is_an_error(music):
    with pytest.raises(UnknownUserError, match="none is in the data"):
        music.recommend_all(users=["nobody", "no one"])


def test_errors_on_the_command_line_name_its_flags(hand_store):
    result = songrec("evaluate", "--hidden-share", "nan", "--db", hand_store, code=2)
    assert "--hidden-share must be" in result.stderr
