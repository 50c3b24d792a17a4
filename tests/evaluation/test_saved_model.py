"""A saved model keeps what it needs, and changes only when asked."""

import pytest

from songrec_sql import OptionError, Recommender, StoreError, UnknownUserError
from tests.interfaces import facts, songrec
from tests.worlds import skewed

WORLD = skewed(seed=3)
USER = WORLD.rows[0][0]


@pytest.fixture
def music(tmp_path):
    with Recommender.open(WORLD.load(tmp_path)) as music:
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


def test_a_batch_of_only_unknown_users_is_an_error(music):
    with pytest.raises(UnknownUserError, match="none is in the data"):
        music.recommend_all(users=["nobody", "no one"])


def test_errors_on_the_command_line_name_its_flags(hand_store):
    result = songrec("evaluate", "--hidden-share", "2", "--db", hand_store, code=2)
    assert "--hidden-share must be" in result.stderr
