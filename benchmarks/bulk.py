"""Work on all songs and on many users."""

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks import peers
from benchmarks.data import open_store
from benchmarks.measure import Times, check_agree, report

BATCH_USERS = 50_000
EXACT_USERS = 300


def neighbours(data):
    """Building the index, and answering from it."""
    matrix, (store, ours), theirs = data.matrix, data.indexed, Times()
    similarities = theirs.call(peers.similaripy_neighbours, matrix, 100)
    report("`index -k 100`", ours, "similaripy", theirs, "2.5, goal 0.5")
    model = peers.implicit_model(similarities)
    histories = sparse.csr_matrix(matrix.by_user, dtype=np.float64)

    with open_store(store) as recommender:
        for song in data.random.choice(len(matrix.song_ids), 20):
            found = recommender.similar(matrix.song_ids[song], 100, indexed=True)["similarity"]
            expected = np.sort(similarities[[song]].data)[::-1][1:]
            if not np.allclose(found, expected[: len(found)], atol=1e-6):
                raise SystemExit(f"The neighbours of {matrix.song_ids[song]} differ.")
        ours, scipy, implicit = Times(), Times(), Times()
        for user in data.sample_users(data.users):
            ours.call(recommender.recommend, matrix.user_ids[user], indexed=True)
            scipy.call(matrix.recommend, user)
            implicit.call(model.recommend, user, histories[user])
    report("One indexed answer", ours, "SciPy, exact", scipy, 0.05)
    report("One indexed answer", ours, "implicit", implicit, "goal 10")

    # A range of ids, as in a run over everyone.
    users = np.argsort(matrix.user_ids)[:BATCH_USERS]
    ours, implicit, similaripy = _batch(data, store, users, "--indexed"), Times(), Times()
    implicit.call(model.recommend, users, histories[users])
    similaripy.call(peers.similaripy_batch, matrix, similarities, users)
    job = f"Indexed top 10 for {len(users):,} users"
    report(job, ours, "implicit", implicit, 1)
    report(job, ours, "similaripy", similaripy, "goal 0.5")


def exact_batch(data):
    """Exact answers for many users of an indexed store."""
    matrix, users, scipy = data.matrix, data.sample_users(EXACT_USERS), Times()
    ours = _batch(data, data.indexed[0], users)
    expected = scipy.call(peers.recommend_many, matrix, users)
    rows = pd.read_parquet(data.folder / "batch.parquet").set_index("user_id")
    for user, answer in zip(users, expected, strict=True):
        check_agree(
            rows.loc[matrix.user_ids[user], ["song_id", "score"]].to_numpy().tolist(), answer
        )
    report(f"Exact top 10 for {len(users):,} users", ours, "SciPy, in blocks", scipy)


def evaluation(data):
    """Hiding a fifth of some users' songs, and measuring the recall of their exact top 10."""
    ours, scipy, count = Times(), Times(), data.test_users
    ours.songrec("evaluate", "--db", data.store, "--max-users", count, "--format", "json")
    # SciPy's blocks are independent, and all of them would take about an hour.
    sample = data.sample_users(min(count, EXACT_USERS))
    scipy.call(peers.evaluate, data.matrix, sample, data.random)
    scaled = scipy.scaled(count / len(sample))
    report(f"`evaluate`, {count:,} users", ours, f"SciPy, scaled from {len(sample)}", scaled, 0.5)


def _batch(data, store, users, *flags):
    listed, times = data.folder / "users.txt", Times()
    listed.write_text("\n".join(data.matrix.user_ids[users]))
    output = data.folder / "batch.parquet"
    times.songrec("recommend", "--db", store, "--users", listed, "--output", output, *flags)
    return times
