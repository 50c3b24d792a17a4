"""Tunes songrec-sql and its peers on one file, and scores the winners with one evaluator.

    python -m benchmarks.accuracy TRIPLETS [--metadata FILE] [--trials N] [--splits N]

A fifth of each user's songs is the test. Each library tunes on the rest alone, in as many trials.
"""

from __future__ import annotations

import argparse
import itertools
import random
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from songrec_sql import Recommender
from songrec_sql.options.model import Model

AT = 20
Matrix = sparse.csr_matrix
Scorer = Callable[[slice], np.ndarray]


def hide(listens: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    shuffled = listens.sample(frac=1, random_state=seed)
    by_user = shuffled.groupby("user")
    songs = by_user["song"].transform("size")
    is_hidden = (by_user.cumcount() < np.maximum(1, songs // 5)) & (songs > 1)
    return shuffled[~is_hidden], shuffled[is_hidden]


def matrix(listens: pd.DataFrame, shape: tuple[int, int]) -> Matrix:
    return Matrix((listens["plays"].astype("f4"), (listens["user"], listens["song"])), shape)


def ndcg(lists: np.ndarray, hidden: Matrix) -> np.ndarray:
    """The evaluator: NDCG of each user who has hidden songs."""
    discounts = 1 / np.log2(np.arange(AT) + 2)
    hits = hidden[np.arange(len(lists))[:, None], lists].toarray() > 0
    counts = np.minimum(hidden.getnnz(1), AT)
    return (hits @ discounts)[counts > 0] / discounts.cumsum()[counts[counts > 0] - 1]


def best_unheard(score: Scorer, heard: Matrix) -> np.ndarray:
    """Each user's list. Songs without a score follow in order of popularity, as in songrec-sql."""
    tie_break = (heard.getnnz(0) * 1e-20).astype("f4")
    lists = []
    for start in range(0, heard.shape[0], 200):
        users = slice(start, start + 200)
        scores = score(users) + tie_break
        scores[heard[users].nonzero()] = -np.inf
        top = np.argpartition(-scores, AT)[:, :AT]
        lists.append(np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1))
    return np.vstack(lists)


def by_similarity(profiles: Matrix, similarity: Matrix) -> Scorer:
    return lambda users: (profiles[users] @ similarity).toarray()


def fit_implicit(plays: Matrix, kind: str, **settings: float) -> Scorer:
    from implicit import als, nearest_neighbours

    if kind == "als":
        with threadpool_limits(1, "blas"):  # As implicit advises: it has threads of its own.
            model = als.AlternatingLeastSquares(iterations=10, random_state=1, **settings)
            model.fit(plays, show_progress=False)
        return lambda users: model.user_factors[users] @ model.item_factors.T
    kinds = {"cosine": "CosineRecommender", "bm25": "BM25Recommender"}
    model = getattr(nearest_neighbours, kinds[kind])(**settings)
    model.fit(plays.astype("f8"), show_progress=False)
    return by_similarity(plays, model.similarity.astype("f4"))


def fit_similaripy(plays: Matrix, kind: str, by_candidate: bool, **settings: float) -> Scorer:
    import similaripy

    # similaripy fails if its last row is empty, so songs with no listener are left out.
    heard = sparse.identity(plays.shape[1], "f4", "csr")[plays.getnnz(0) > 0]
    similarity = getattr(similaripy, kind)(Matrix(heard @ plays.T), verbose=False, **settings)
    similarity = heard.T @ Matrix(similarity) @ heard
    return by_similarity(plays, Matrix(similarity.T if by_candidate else similarity))


NEIGHBOURS, SHRINKS = (100, 300, 1000), (0, 10, 30, 100)
KNN = {"k": NEIGHBOURS, "by_candidate": (False, True)}
PEERS = {
    "implicit": (fit_implicit, {
        "cosine": {"K": NEIGHBOURS},
        "bm25": {"K": NEIGHBOURS, "K1": (1.2, 10, 100), "B": (0.25, 0.5, 0.75, 1)},
        "als": {"factors": (64, 128, 256), "regularization": (1, 10, 50), "alpha": (3, 10, 30)},
    }),
    "similaripy": (fit_similaripy, {
        "rp3beta": {**KNN, "alpha": (0.4, 0.7, 1), "beta": (0, 0.15, 0.3, 0.5)},
        "asymmetric_cosine": {**KNN, "alpha": (0.15, 0.3, 0.5, 0.7, 0.85), "shrink": SHRINKS},
        "jaccard": {**KNN, "shrink": SHRINKS},
    }),
}  # fmt: skip


def random_trials(spaces: dict) -> Iterator[dict]:
    """Each kind of model in turn, with settings drawn at random."""
    chance = random.Random(1)
    for kind in itertools.cycle(spaces):
        space = {**spaces[kind], "counts": ("ones", "ones", "log")}
        yield {"kind": kind, **{name: chance.choice(values) for name, values in space.items()}}


def peer_lists(fit: Callable, plays: Matrix, counts: str, **settings: object) -> np.ndarray:
    plays = plays.copy()
    plays.data = 1 + np.log(plays.data) * (counts == "log")
    return best_unheard(fit(plays, **settings), plays)


def tune_peer(name: str, training: pd.DataFrame, shape: tuple, most: int, seed: int) -> tuple:
    fit, spaces = PEERS[name]
    known, hidden = (matrix(part, shape) for part in hide(training, seed + 1))
    trials = []
    for settings in itertools.islice(random_trials(spaces), 10 * most):  # Some are repeats.
        if len(trials) == most:
            break
        if all(settings != tried for _, tried in trials):
            trials.append((ndcg(peer_lists(fit, known, **settings), hidden).mean(), settings))
    _, best = max(trials, key=lambda trial: trial[0])
    described = " ".join(f"{setting}={value}" for setting, value in best.items())
    return f"{described} ({len(trials)} trials)", peer_lists(fit, matrix(training, shape), **best)


def our_lists(recommender: Recommender, test: pd.DataFrame, model: Model, users: int) -> np.ndarray:
    """The lists of `recommend`, by the faster route that evaluation takes."""
    with recommender._judging(test, {"at": AT}) as judge:
        judge.judge(model)
        rows = judge.store.engine.connection.execute(
            "SELECT user_id::INTEGER, rank - 1, song_id::INTEGER FROM test_lists"
            " JOIN test_askers USING (asker) JOIN query_table(?) USING (song_key)",
            [f"{judge.store.state.schema}.catalogue"],
        )
        user, place, song = rows.fetchnumpy().values()
    lists = np.zeros((users, AT), int)
    lists[user, place] = song
    return lists


def tune_ours(
    training: pd.DataFrame,
    test: pd.DataFrame,
    artists: pd.DataFrame | None,
    users: int,
    **how: int,
) -> tuple:
    if artists is not None:  # A song that only the test has would pass for a new one.
        artists = artists[artists["song_id"].isin(training["song"])]
    with Recommender.from_frame(training, "user", "song", "plays", artists) as recommender:
        # The test rows are named only so that tune sets no others aside.
        board = recommender.tune(test, at=AT, **how)
        lists = our_lists(recommender, test, Model.chosen(board.iloc[0].dropna()), users)
    return f"{board['model'][0]} ({len(board) - 1} trials)", lists


def contestants(listens: pd.DataFrame, artists: pd.DataFrame, trials: int, seed: int) -> Iterator:
    """The name, the chosen model and each user's NDCG, for one split."""
    shape = (listens["user"].max() + 1, listens["song"].max() + 1)
    training, test = hide(listens, seed)
    heard, hidden = matrix(training, shape), matrix(test, shape)
    popular = best_unheard(lambda users: np.zeros(heard[users].shape, "f4"), heard)
    yield "popularity", "", ndcg(popular, hidden)
    with Recommender.from_frame(training, "user", "song", "plays") as recommender:
        yield "jaccard", "", ndcg(our_lists(recommender, test, Model(), shape[0]), hidden)
    for name in PEERS:
        described, lists = tune_peer(name, training, shape, trials, seed)
        yield name, described, ndcg(lists, hidden)
    for name, metadata in (("ours", None), ("ours, artists", artists))[: 1 + bool(len(artists))]:
        described, lists = tune_ours(training, test, metadata, shape[0], trials=trials, seed=seed)
        yield name, described, ndcg(lists, hidden)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("triplets")
    parser.add_argument("--metadata", help="adds a run of songrec-sql that knows the artists")
    parser.add_argument("--trials", type=int, default=40, help="models that each library tries")
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="implicit")
    with Recommender.from_files(arguments.triplets, arguments.metadata) as whole:
        plays = whole.sql("FROM plays JOIN songs USING (song_id) ORDER BY user_id, song_id")
    listens = pd.DataFrame(
        {"user": plays["user_id"].factorize()[0], "song": plays["song_id"].factorize()[0]}
    ).assign(plays=plays["play_count"])
    artists = plays[["artist"]].assign(song_id=listens["song"]).dropna().drop_duplicates()

    splits = defaultdict(list)
    for seed in range(1, arguments.splits + 1):
        for name, described, scores in contestants(listens, artists, arguments.trials, seed):
            print(f"split {seed}  {name:13} {scores.mean():.4f}  {described}", flush=True)
            splits[name].append(scores)
    # Every split tests the same users, so the margin is over each user's mean.
    means = {name: np.mean(scores, 0) for name, scores in splits.items()}
    best_peer = max(PEERS, key=lambda name: means[name].mean())
    for name, scores in means.items():
        lead = (scores - means[best_peer]) / means[best_peer].mean()
        margin = 1.96 * lead.std(ddof=1) / np.sqrt(len(lead))
        print(f"mean     {name:13} {scores.mean():.4f}  {lead.mean():+.1%} ± {margin:.1%}")


if __name__ == "__main__":
    main()
