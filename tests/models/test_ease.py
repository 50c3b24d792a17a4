import numpy as np
import pandas as pd
import pytest

from songrec_sql import Recommender
from songrec_sql.models.ease import learning, matrices, solvers
from songrec_sql.options.model import Model
from tests import sizes


def random_listens(users, songs, seed=1, density=0.2):
    chance = np.random.default_rng(seed)
    user, song = np.nonzero(chance.random((users, songs)) < density)
    return pd.DataFrame({"user": [f"u{u}" for u in user], "song": [f"s{s}" for s in song]})


def clustered_listens():
    chance = np.random.default_rng(2)
    same_cluster = np.arange(400)[:, None] % 6 == np.arange(120) % 6
    user, song = np.nonzero(chance.random((400, 120)) < np.where(same_cluster, 0.4, 0.01))
    return pd.DataFrame({"user": user, "song": song}).astype(str)


@pytest.fixture(scope="module")
def clustered():
    with Recommender.from_frame(clustered_listens(), "user", "song") as recommender:
        yield recommender


def reference(listens, regularization):
    """The paper's closed form, and the shared listeners, by heard song and candidate."""
    ones = pd.crosstab(listens["user"], listens["song"])
    gram = ones.T @ ones
    precision = np.linalg.inv(gram + regularization * np.eye(len(gram)))
    weights = np.eye(len(gram)) - precision / precision.diagonal()
    return pd.DataFrame(weights, gram.index, gram.columns), gram


def by_regressions(listens, regularization, alpha, beta, confidence):
    """Each candidate's weights from a ridge regression of its own on the other songs."""
    plays = listens.pivot_table("plays", "user", "song")
    values = (1 + confidence * np.log(plays)).fillna(0).to_numpy()
    songs_heard, listeners = (plays.count(a).to_numpy() / plays.count(a).mean() for a in (1, 0))
    products = np.einsum("u,ui,uj->ij", songs_heard**-alpha, values, values)
    penalized = products + np.diag(regularization * listeners**alpha)
    weights = np.zeros_like(products)
    for song, others in enumerate(~np.eye(len(weights), dtype=bool)):
        solved = np.linalg.solve(penalized[others][:, others], products[others, song])
        weights[others, song] = solved / listeners[song] ** beta
    return pd.DataFrame(weights, plays.columns, plays.columns)


def learned(listens, k, regularization=5, db=None, **settings):
    with Recommender.from_frame(listens, "user", "song", db=db) as recommender:
        recommender.index(k, measure="ease", regularization=regularization, **settings)
        return recommender.sql("FROM weights ORDER BY song_id, rank")


def at_pairs(matrix, weights):
    return matrix.stack()[list(zip(weights["song_id"], weights["other_song_id"], strict=True))]


def use_blocks(monkeypatch, side):
    monkeypatch.setattr(solvers, "LARGEST_SIDE", side)


@pytest.mark.parametrize(("users", "songs"), [(60, 25), (25, 60)])
def test_keeps_the_largest_weights_of_the_closed_form(users, songs, monkeypatch):
    monkeypatch.setattr("songrec_sql.db.budget.MOST_CELLS_PER_STEP", 100)
    listens = random_listens(users, songs)
    expected, shared = reference(listens, 5)
    weights = learned(listens, k=7)
    assert np.allclose(weights["similarity"], at_pairs(expected, weights), rtol=1e-6)
    assert list(weights["shared_listeners"]) == list(at_pairs(shared, weights))
    assert set(weights["song_id"]) == set(listens["song"])
    for song, rows in weights.groupby("song_id"):
        assert list(rows["rank"]) == list(range(1, 8))
        assert rows["similarity"].is_monotonic_decreasing
        assert np.allclose(sorted(rows["similarity"].abs()), sorted(expected.loc[song].abs())[-7:])


@pytest.mark.parametrize(("users", "songs"), [(60, 25), (25, 60)])
def test_settings_give_the_weights_of_their_regressions(users, songs):
    listens = random_listens(users, songs)
    listens["plays"] = np.random.default_rng(1).choice([1, 1, 2, 30], len(listens))
    settings = {"alpha": 0.6, "beta": 0.25, "confidence": 0.7}
    expected = by_regressions(listens, 5, **settings)
    weights = learned(listens, k=7, **settings)
    assert np.allclose(weights["similarity"], at_pairs(expected, weights), rtol=1e-6)
    assert list(weights["shared_listeners"]) == list(at_pairs(reference(listens, 5)[1], weights))
    for song, rows in weights.groupby("song_id"):
        assert np.allclose(sorted(rows["similarity"].abs()), sorted(expected.loc[song].abs())[-7:])


def test_hand_computed_weights_in_a_file(tmp_path):
    # X'X + I is [[3, 1], [1, 2]] for a and b. Song c shares no listener.
    listens = pd.DataFrame({"user": ["1", "1", "2", "3"], "song": ["a", "b", "a", "c"]})
    weights = learned(listens, k=None, regularization=1, db=tmp_path / "music.duckdb")
    assert weights.to_numpy().tolist() == [
        ["a", 1, "b", 1, pytest.approx(1 / 3)],
        ["b", 1, "a", 1, pytest.approx(1 / 2)],
    ]


def test_tied_weights_go_by_song_id_whatever_the_order_of_rows():
    listens = pd.DataFrame({"user": "1", "song": list("dcbae")})
    weights = learned(listens, k=2)
    assert list(weights.query("song_id == 'b'")["other_song_id"]) == ["a", "c"]
    pd.testing.assert_frame_equal(weights, learned(listens[::-1], k=2))


@pytest.mark.parametrize("widening_work", [0, 10**9])
def test_blocks_come_close_to_the_exact_weights(widening_work, monkeypatch):
    use_blocks(monkeypatch, 50)
    monkeypatch.setattr(solvers, "MOST_WIDENING_WORK", widening_work)
    listens = clustered_listens()
    listens["plays"] = np.random.default_rng(1).choice([1, 1, 2, 5], len(listens))
    settings = {"alpha": 0.5, "beta": 0.5, "confidence": 0.5}
    expected, shared = by_regressions(listens, 80, **settings), reference(listens, 80)[1]
    weights = learned(listens, k=200, regularization=80, **settings)
    exact = at_pairs(expected, weights)
    assert not np.allclose(weights["similarity"], exact)
    assert np.corrcoef(weights["similarity"], exact)[0, 1] > 0.97
    assert list(weights["shared_listeners"]) == list(at_pairs(shared, weights))
    assert list(weights.groupby("song_id").size()) == [119 if widening_work else 49] * 120


def test_weights_from_blocks_say_so(monkeypatch):
    use_blocks(monkeypatch, 10)
    with Recommender.from_frame(random_listens(20, 20), "user", "song") as recommender:
        assert set(recommender.recommend("u1", measure="ease")["model"]) == {
            "ease, solved in blocks"
        }


def test_the_solver_is_chosen_by_memory(monkeypatch):
    listens = pd.DataFrame({"user": range(3000), "song": range(3000)})
    with (
        Recommender.from_frame(listens, "user", "song") as recommender,
        recommender._handle.reading() as store,
    ):
        monkeypatch.setattr(store.engine.budget, "total", 150_000_000)
        assert isinstance(solvers.choose(store), solvers.BySongs)
        monkeypatch.setattr(store.engine.budget, "total", 140_000_000)
        solver = solvers.choose(store)
        assert isinstance(solver, solvers.InBlocks)
        assert 2 * 8 * solver.side**2 <= 70_000_000


def test_forgetting_gives_the_weights_of_a_fresh_load():
    listens = random_listens(20, 40)
    with Recommender.from_frame(listens, "user", "song") as recommender:
        recommender.index(5, measure="ease", regularization=5)
        recommender.forget("u3")
        weights = recommender.sql("FROM weights ORDER BY song_id, rank")
    pd.testing.assert_frame_equal(weights, learned(listens.query("user != 'u3'"), k=5))


def test_a_gram_matrix_is_the_same_with_cells_from_an_earlier_one(clustered, monkeypatch):
    with clustered._handle.reading() as store:
        source = matrices.Matrices(store, Model("ease", alpha=0.5))
        places = np.arange(0, 90, 3)
        expected = source.gram(places)
        monkeypatch.setattr("songrec_sql.db.budget.MOST_CELLS_PER_STEP", 50)
        for others in (np.arange(0, 120, 2), places, places + 1):
            source.gram(others)
            np.testing.assert_allclose(source.gram(places), expected)


def test_related_songs_go_by_their_sum_and_then_by_popularity():
    listens = pd.DataFrame({"user": list("1112233445"), "song": list("abcababade")})
    with (
        Recommender.from_frame(listens, "user", "song") as recommender,
        recommender._handle.reading() as store,
    ):
        source, c = matrices.Matrices(store, Model("ease")), np.array([2])
        assert list(source.related(c, 4, np.zeros(5, bool), exponent=0)) == [2, 0, 1, 3]
        assert list(source.related(c, 4, np.zeros(5, bool), exponent=0.5)) == [2, 1, 0, 3]
        assert list(source.related(c, 9, np.arange(5) == 1, exponent=0)) == [2, 0, 3, 4]


def test_weights_are_stored_in_order_of_song(clustered, monkeypatch):
    use_blocks(monkeypatch, 20)
    with clustered._handle.reading() as store:
        learning.solve(store, Model("ease"), 2, heard=[90, 3, 41])
        stored = store.engine.rows("SELECT song_key, rank FROM ease_weights")
    assert stored == [(song, rank) for song in (3, 41, 90) for rank in (1, 2)]


@pytest.mark.parametrize(
    ("users", "songs", "side", "solver"),
    [
        (120, 40, 50, solvers.BySongs),
        (60, 80, 90, solvers.ByUsers),
        (120, 60, 30, solvers.InBlocks),
    ],
)
def test_small_steps_and_arrays_in_files_give_the_same_weights(
    users, songs, side, solver, monkeypatch
):
    use_blocks(monkeypatch, side)
    monkeypatch.setattr(solvers, "MOST_WIDENING_WORK", 0)
    listens = random_listens(users, songs)
    listens["plays"] = np.random.default_rng(1).choice([1, 1, 2, 30, 31], len(listens))

    def solved(store, model):
        learning.solve(store, model, 7)
        assert isinstance(solvers.choose(store), solver)
        store.drop_kept()
        return store.engine.rows("FROM ease_weights")

    with Recommender.from_frame(
        listens, "user", "song", memory_limit=sizes.MEMORY_LIMIT
    ) as recommender:
        # These leave a gap in the users' keys, and histories out of their order.
        recommender.forget("u30")
        recommender.add(listens[::100])
        for model in (Model("ease"), Model("ease", alpha=0.5, beta=0.2, confidence=0.7)):
            with recommender._handle.reading() as store:
                expected = solved(store, model)
                with sizes.small_blocks(), sizes.with_no_room():
                    weights = solved(store, model)
            np.testing.assert_allclose(weights, expected, rtol=1e-6)


def test_steps_that_need_all_values_are_left_out_when_they_do_not_fit(monkeypatch):
    use_blocks(monkeypatch, 20)
    monkeypatch.setattr(solvers, "BYTES_PER_VALUE", 10**15)
    weights = learned(random_listens(8, 30, density=0.6), k=99)
    assert set(weights.groupby("song_id").size()) == {19}
