import json
import math
from itertools import islice
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

from songrec_sql import InputError, OptionError, Recommender
from songrec_sql.cli import main
from songrec_sql.evaluation import sampling
from songrec_sql.evaluation.proposals import Proposals
from songrec_sql.evaluation.sampling import Effort
from songrec_sql.options.measures import MEASURES
from songrec_sql.options.model import Model

TYPICAL_SIMILARITY = 0.004


def propose(monkeypatch, *models):
    monkeypatch.setattr(Proposals, "__iter__", lambda _: iter(models))


def climb(proposals, score, trials):
    for model in islice(proposals, trials):
        assert model not in proposals.scores
        proposals.scores[model], proposals.typical_similarities[model] = (
            score(model),
            TYPICAL_SIMILARITY,
        )
    return proposals.best_first()[0]


def test_the_search_climbs_to_a_planted_peak():
    def score(model):
        if model.measure != "rp3beta":
            return 1
        return 9 - abs(model.beta - 0.6) - abs(model.power - 1.5) + (model.weighting == "log")

    proposals = Proposals(list(MEASURES), mean_history=20, has_play_counts=True)
    best = climb(proposals, score, 30)
    assert best == Model("rp3beta", alpha=0.7, beta=0.6, power=1.5, weighting="log")
    assert {model.measure for model in proposals.scores} == set(MEASURES)
    assert not any(model.artist_boost for model in proposals.scores)


def test_the_boost_starts_at_the_scale_of_the_best_model_and_climbs():
    def score(model):
        return 9 + (model.shrink == 10) - abs(math.log10((model.artist_boost or 1e-6) / 0.05))

    proposals = Proposals(["cosine"], 20, False, lambda: len(proposals.scores) >= 3)
    assert climb(proposals, score, 10) == Model("cosine", shrink=10, artist_boost=0.05)
    *before, first = [model.artist_boost for model in proposals.scores][:4]
    assert not any(before)
    assert 0.1 < first / TYPICAL_SIMILARITY < 10


@pytest.mark.parametrize("has_play_counts", [False, True])
def test_ease_is_sized_to_the_histories_and_tries_play_counts_if_there_are_any(has_play_counts):
    proposals = Proposals(["ease"], 75, has_play_counts)
    climb(proposals, lambda _: 1, 100)
    _, for_short_histories = islice(Proposals(["ease"], 5, has_play_counts), 2)
    assert list(proposals.scores)[1].regularization > for_short_histories.regularization
    assert any(model.confidence for model in proposals.scores) == has_play_counts


def test_artists_are_used_where_they_tell_what_listens_do_not():
    """Each user hears one artist, and no two songs share more than one listener."""
    listens = pd.DataFrame(
        [
            (f"{a}-{u}", f"{a}-{(u + s) % 13}")
            for a in range(9)
            for u in range(4)
            for s in (0, 1, 3, 9)
        ],
        columns=["user_id", "song_id"],
    )
    artists = listens[["song_id"]].assign(artist=listens["song_id"].str[0])
    with Recommender.from_frame(listens, metadata=artists) as music:
        board = music.tune(measures="cosine", time_budget=600)
        plain = music.tune(measures="cosine", time_budget=600, listens_only=True)
    assert board["artist_boost"][0] > 0
    assert board["ndcg"][0] > plain["ndcg"][0]
    assert not plain["artist_boost"].any()


def test_the_leaderboard_has_the_chosen_measure_the_default_and_popularity(recommender):
    board = recommender.tune(measures="ease", metric="recall", time_budget=600, listens_only=True)
    assert board["recall"].is_monotonic_decreasing
    assert list(board["rank"]) == list(range(1, len(board) + 1))
    assert set(board.query("measure != 'ease'")["model"]) == {"jaccard", "popularity"}
    assert board["regularization"].nunique() > 1


def test_a_spent_budget_stops_the_search(recommender, caplog):
    assert list(recommender.tune(time_budget=1e-9)["model"]) == ["jaccard", "popularity"]
    assert "There was no time for asymmetric, cosine" in caplog.text
    assert "an artist boost. Raise" in caplog.text


def test_users_are_sampled_to_fit_the_budget(recommender, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_USERS", 20)
    assert list(recommender.tune(time_budget=1e-9)["users"]) == [20, 20]


def test_a_larger_budget_leaves_room_for_more_trials_as_well_as_more_users():
    def users_for(budget):
        judge = SimpleNamespace(users=20_000, room_for_pairs=lambda: 1)
        judge.work = lambda: (1, judge.users * 200_000)
        Effort(budget).drop_users(judge)
        return judge.users

    assert 2 < users_for(900) / users_for(100) < 4


def test_the_share_of_songs_fits_time_and_memory_but_leaves_a_catalogue():
    def share(budget=60, songs=400_000, co_listens=1e10, memory=1e11):
        return Effort(budget).share_of_songs(songs, co_listens, memory)

    assert share(budget=0.1, co_listens=1e6, memory=1e8) == 1
    assert 0 < share(memory=1e8) < share() < share(budget=6000) <= 1
    assert share(co_listens=1e11) < share()
    assert share(budget=1e-9) * 400_000 > 1000
    assert share(songs=900) == 1


def test_large_data_is_tuned_on_a_sample_that_can_be_asked_for_again(db, monkeypatch):
    def tune(*options):
        return CliRunner().invoke(main, ["tune", "--db", str(db), "--format", "json", *options])

    propose(monkeypatch, Model(), Model("ease"))
    whole = tune()
    monkeypatch.setattr(sampling, "MOST_CO_LISTENS_UNSAMPLED", 0)
    monkeypatch.setattr(sampling, "CO_LISTENS_PER_SECOND", 1)
    monkeypatch.setattr(sampling, "FEWEST_SONGS", 27)
    sampled = tune()
    assert "--song-share 0.5." in sampled.stderr
    assert "--song-share" not in whole.stderr
    assert sampled.stdout == tune("--song-share", "0.5").stdout != whole.stdout
    assert "a poor model may win" in tune("--song-share", "0.4").stderr
    assert "a poor model may win" not in sampled.stderr
    assert tune("--song-share", "1").stdout == whole.stdout


def test_a_model_tuned_on_a_sample_is_learned_from_all_songs(db, listens, monkeypatch):
    propose(monkeypatch, Model("ease"))
    with Recommender.open(db) as tuned, Recommender.from_frame(listens) as whole:
        tuned.tune(song_share=0.5, save=True)
        whole.index(measure="ease")
        expected = whole.recommend("u1", measure="ease")
        assert list(tuned.recommend("u1")["song_id"]) == list(expected["song_id"])


def test_too_small_a_share_is_named_as_the_cause(recommender):
    with pytest.raises(InputError, match="Raise --song-share"):
        recommender.tune(song_share=1e-9)
    with pytest.raises(InputError, match=r"Lower those limits.$"):
        recommender.tune(song_share=0.5, protocol="liang")


def test_a_tie_keeps_the_saved_model(db, monkeypatch):
    """With both weights at 1, Tversky is Jaccard."""
    saved = Model("tversky", alpha=1, beta=1, shrink=3)
    with Recommender.open(db) as opened:
        propose(monkeypatch, saved)
        opened.tune(save=True)
        for tried in ([Model(shrink=3)], [Model(shrink=3), saved]):
            propose(monkeypatch, *tried)
            board = opened.tune(save=True)
            assert (board["model"][0], board["ndcg"][0]) == (str(saved), board["ndcg"][1])
            assert opened.info().set_index("name")["value"]["default_model"] == str(saved)


@pytest.mark.parametrize(
    "model", [Model("ease", alpha=0.5, confidence=1), Model(shrink=3)], ids=str
)
def test_save_makes_the_winner_the_default(db, model, monkeypatch):
    propose(monkeypatch, model)
    result = CliRunner().invoke(main, ["tune", "--db", str(db), "--save", "--format", "json"])
    winner, baseline = json.loads(result.stdout)
    assert (winner["model"], baseline["measure"]) == (str(model), None)
    with Recommender.open(db) as opened:
        assert opened.info().set_index("name")["value"]["default_model"] == str(model)
        named = opened.recommend("u1", **model.options())
        assert list(opened.recommend("u1")["song_id"]) == list(named["song_id"])


def test_plot(recommender, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    propose(monkeypatch, Model())
    recommender.tune(plot=tmp_path / "board.png")
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        {"time_budget": 0},
        {"time_budget": float("nan")},
        {"song_share": 0},
        {"song_share": 1.5},
        {"song_share": "half"},
        {"metric": "coverage"},
        {"measures": ["other"]},
        {"plot": "board.txt"},
        {"shrink": 1},
        {"measure": "cosine"},
    ],
    ids=str,
)
def test_bad_options_are_refused(recommender, options):
    with pytest.raises(OptionError):
        recommender.tune(**options)


def test_save_needs_a_store():
    result = CliRunner().invoke(main, ["tune", "--triplets", "listens.tsv", "--save"])
    assert (result.exit_code, "--save needs --db" in result.stderr) == (2, True)
