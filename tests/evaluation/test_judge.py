"""The lists that evaluation judges are those of `recommend`, and hidden listens reach none."""

import math

import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.evaluation import sampling
from songrec_sql.evaluation.sampling import Sample
from songrec_sql.options.model import Model
from songrec_sql.options.protocols import PROTOCOLS
from tests.sizes import small_blocks

pytestmark = pytest.mark.xdist_group("judge")

AT = 12
MODELS = [
    Model(),
    Model(shrink=5, weighting="log"),
    Model("cosine", power=2),
    Model("asymmetric", power=3, weighting="plays"),
    Model("tversky", alpha=0.1, beta=1, shrink=2),
    Model("rp3beta", alpha=0.7, beta=0.2),
    Model("rp3beta", alpha=0.4),
    Model("cosine", artist_boost=0.3, weighting="log"),
    Model(artist_boost=9),
    Model("ease", regularization=3),
    Model("ease", regularization=3, alpha=0.5, beta=0.2, confidence=1, artist_boost=0.1),
]
# The store that evaluation learns from has no public views.
PLAYS = """
    SELECT user_id, song_id, play_count
    FROM (
        SELECT user_id, unnest(song_keys) AS song_key, unnest(play_counts) AS play_count
        FROM {store}.users JOIN {store}.histories USING (user_key)
    ) JOIN {store}.catalogue USING (song_key)
"""


def frame(judge, query):
    query = PLAYS if query == "FROM plays" else query
    return judge.store.engine.connection.execute(query.format(store=judge.store.state.schema)).df()


def lists_of(judge):
    query = """
        SELECT user_id, song_id FROM test_lists JOIN test_askers USING (asker)
        JOIN {store}.catalogue
        USING (song_key)
        ORDER BY user_id, rank
    """
    return frame(judge, query).to_numpy().tolist()


def pairs(rows):
    return set(zip(rows["user_id"], rows["song_id"], strict=True))


@pytest.fixture(scope="module")
def judge(recommender):
    with recommender._judging(None, {"at": AT, "artist_boost": 1}) as prepared:
        yield prepared


@pytest.fixture(scope="module")
def trained(judge, artists):
    with Recommender.from_frame(frame(judge, "FROM test_training"), metadata=artists) as opened:
        yield opened


def served(trained, **options):
    return trained.recommend_all(AT, **options)[["user_id", "song_id"]].to_numpy().tolist()


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_lists_equal_recommend(judge, trained, model):
    judge.judge(model)
    lists = lists_of(judge)
    assert lists == served(trained, **model.options())
    assert model.artist_boost < 9 or any(song.startswith("new") for _, song in lists)


@pytest.mark.parametrize("options", [{"indexed": True}, {"measure": "ease"}], ids=str)
def test_lists_from_few_neighbours_or_weights_equal_recommend(judge, trained, options):
    model = Model(options.get("measure", "jaccard"))
    judge.judge(model, indexed=True, k=3)
    trained.index(3, measure=model.measure)
    assert lists_of(judge) == served(trained, **options)


@pytest.mark.parametrize("side", [20, 1000], ids=["in blocks", "exact"])
def test_weights_learned_for_a_few_users_give_them_the_same_lists(recommender, side, monkeypatch):
    monkeypatch.setattr("songrec_sql.models.ease.solvers.LARGEST_SIDE", side)
    monkeypatch.setattr(sampling, "FEWEST_USERS", 2)
    monkeypatch.setattr(sampling, "MOST_TERMS", 0)
    with recommender._judging(None, {"at": AT}) as judge:
        judge.judge(Model("ease", regularization=side), k=100)
        everyone = lists_of(judge)
        sampling.drop_users(judge.store)
        judge.judge(Model("ease", regularization=side), k=101)  # Both keep every weight.
        few = lists_of(judge)
    users = {user for user, _ in few}
    assert len(users) == 2
    assert few == [row for row in everyone if row[0] in users]


def test_popularity_equals_popular(judge, trained):
    judge.popularity()
    ours = [song for user, song in lists_of(judge) if user == "u7"]
    assert ours == list(trained.popular(AT, user="u7")["song_id"])


@pytest.mark.parametrize("model", [Model(), Model("cosine")], ids=str)
def test_small_blocks_change_no_list(judge, trained, model):
    with small_blocks():
        judge.judge(model)
    assert lists_of(judge) == served(trained, **model.options())


def test_hidden_listens_reach_no_count_index_or_weight(listens):
    """Whatever the hidden listens are, and whether or not the store has them, nothing changes."""
    hidden = listens.groupby("user_id").head(1)
    known = listens.drop(hidden.index)
    outcomes = []
    for data, test in ((listens, hidden), (known, hidden.assign(song_id="unheard"))):
        with Recommender.from_frame(data) as opened, opened._judging(test, {}) as judge:
            assert pairs(frame(judge, "FROM plays")) == pairs(known)
            outcome = []
            for model, indexed in ((Model(), False), (Model(), True), (Model("ease"), False)):
                judge.judge(model, indexed=indexed)
                outcome.append(frame(judge, "FROM test_lists ORDER BY ALL").round(9).to_dict())
            outcomes.append(outcome)
    assert outcomes[0] == outcomes[1]


def test_the_two_stores_share_the_memory_limit(db):
    with Recommender.open(db, memory_limit="2GB", threads=2) as opened:
        setting = "SELECT current_setting('memory_limit')"
        before = opened.sql(setting)
        with opened._judging(None, {}) as judge:
            judge.popularity()
            assert 1.5e9 < judge.store.engine.budget.total < 1.9e9
        assert opened.sql(setting).equals(before)


def test_a_search_has_the_same_memory_under_any_high_limit(db, caplog):
    caplog.set_level("INFO", "songrec_sql")

    def room(limit):
        with (
            Recommender.open(db, memory_limit=limit) as opened,
            opened._judging(None, {}, tuning=Sample()) as judge,
        ):
            return judge.store.engine.budget.total

    assert room("2GB") == room("50GB")
    assert "--memory-limit" not in caplog.text


def test_a_low_limit_is_named_only_if_it_made_ease_inexact(db, caplog, monkeypatch):
    caplog.set_level("INFO", "songrec_sql")
    with Recommender.open(db, memory_limit="1GB") as opened:
        for measure, side, is_named in (("cosine", 20, 0), ("ease", 1000, 0), ("ease", 20, 1)):
            monkeypatch.setattr("songrec_sql.models.ease.solvers.LARGEST_SIDE", side)
            with opened._judging(None, {}, tuning=Sample()) as judge:
                judge.judge(Model(measure))
            assert caplog.text.count("With a higher --memory-limit") == is_named


def test_holdout_hides_a_fifth_of_each_history(judge, listens):
    hidden = frame(judge, "FROM test_rows WHERE is_hidden")
    expected = (listens.groupby("user_id").size() // 5).clip(lower=1)
    assert hidden.groupby("user_id").size().to_dict() == expected.to_dict()
    assert pairs(frame(judge, "FROM plays")) == pairs(listens) - pairs(hidden)


def test_a_sample_of_users_has_the_same_listens_hidden(judge, recommender):
    with recommender._judging(None, {"max_users": 10}) as fewer:
        hidden = pairs(frame(fewer, "FROM test_rows WHERE is_hidden"))
    assert set() < hidden < pairs(frame(judge, "FROM test_rows WHERE is_hidden"))


def test_tuning_never_sees_the_test_listens(judge, recommender, listens):
    test = pairs(frame(judge, "FROM test_rows WHERE is_hidden"))
    with recommender._judging(None, {}, tuning=Sample()) as tuning:
        validation = pairs(frame(tuning, "FROM validation_rows WHERE is_hidden"))
        training = pairs(frame(tuning, "FROM plays"))
    assert validation
    assert sorted([*training, *validation, *test]) == sorted(pairs(listens))


@pytest.mark.parametrize("from_file", [False, True])
def test_a_sample_of_songs_keeps_all_their_listens_but_the_tests(
    recommender, listens, from_file, caplog
):
    given = listens.groupby("user_id").head(1) if from_file else None
    with recommender._judging(given, {}) as whole:
        test = pairs(frame(whole, "FROM test_rows WHERE is_hidden"))
    with recommender._judging(given, {}, tuning=Sample(song_share=0.3)) as tuning:
        validation = pairs(frame(tuning, "FROM validation_rows WHERE is_hidden"))
        seen = validation | pairs(frame(tuning, "FROM plays"))
        new = set(frame(tuning, "FROM {store}.catalogue")["song_id"])
        left_out = set(frame(tuning, "FROM song_draws WHERE draw >= 0.3")["song_id"])
    songs = {song for _, song in seen}
    assert 8 <= len(songs) <= 24
    assert seen == pairs(listens[listens["song_id"].isin(songs)]) - test
    assert 0 < sum(song.startswith("new") for song in new) < 9
    assert not new & left_out
    assert "Skipped" not in caplog.text


def test_msd_hides_half_the_history_of_a_tenth_of_users(recommender, listens):
    with recommender._judging(None, {"protocol": "msd"}) as judge:
        hidden = frame(judge, "FROM test_rows WHERE is_hidden")
        assert pairs(frame(judge, "FROM plays")) == pairs(listens) - pairs(hidden)
        assert judge.popularity()["at"] == 500
    counts = hidden.groupby("user_id").size()
    assert len(counts) == 7
    assert counts.to_dict() == (listens.groupby("user_id").size() // 2)[counts.index].to_dict()


LIANG = {"protocol": "liang", "min_listeners": 10, "min_songs": 5, "at": 5}


@pytest.fixture(scope="module")
def kept_by_liang(listens):
    kept = listens[listens.groupby("song_id")["user_id"].transform("size") >= 10]
    return kept[kept.groupby("user_id")["song_id"].transform("size") >= 5]


def liang_users(recommender, stage, song_share=None, **options):
    """The users scored at this stage, and those learned from."""
    tuning = Sample(song_share) if stage == "validation" else None
    with recommender._judging(None, LIANG | options, tuning=tuning) as judge:
        return [set(frame(judge, f"FROM {rows}")["user_id"]) for rows in ("test_askers", "plays")]


def test_liang_learns_from_neither_its_test_nor_its_validation_users(recommender, kept_by_liang):
    everyone = sorted(set(kept_by_liang["user_id"]))
    test, training = liang_users(recommender, "test")
    validation, tuned_on = liang_users(recommender, "validation")
    assert len(test) == len(validation) == math.ceil(len(everyone) / 10)
    assert sorted([*test, *validation, *training]) == everyone
    assert tuned_on == training
    for stage, group in (("test", test), ("validation", validation)):
        scored, learned_from = liang_users(recommender, stage, max_users=2)
        assert (len(scored), learned_from) == (2, training)
        assert scored < group
    scored, learned_from = liang_users(recommender, "validation", song_share=0.7)
    assert scored <= validation
    assert learned_from <= training


def test_liang_limits_both_groups_of_users(recommender, kept_by_liang, monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "liang", PROTOCOLS["liang"]._replace(most_users=3))
    scored, training = liang_users(recommender, "validation", max_users=100)
    assert (len(scored), len(training)) == (3, kept_by_liang["user_id"].nunique() - 6)


def test_liang_scores_withheld_users_from_their_input(recommender, kept_by_liang):
    with recommender._judging(None, LIANG) as judge:
        rows, training = frame(judge, "FROM test_rows"), frame(judge, "FROM plays")
        judge.judge(Model())
        lists = pd.DataFrame(lists_of(judge)).groupby(0)[1].agg(list).to_dict()
    for part in (training, rows):
        assert pairs(part) == pairs(kept_by_liang[kept_by_liang["user_id"].isin(part["user_id"])])
    with Recommender.from_frame(training) as trained:
        assert lists == {
            user: list(trained.recommend_from(given["song_id"], 5)["song_id"])
            for user, given in rows[~rows["is_hidden"]].groupby("user_id")
        }
