"""Work on all songs and on many users."""

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks import peers
from benchmarks.data import generate, open_store, warm_up
from benchmarks.measure import Times, check_agree, report

# SciPy's blocks are independent, so its time for many users is scaled from this many.
SCIPY_USERS = 300


def neighbours(data):
    """Building the index, and answering from it."""
    matrix, (store, ours), theirs = data.matrix, data.indexed, Times()
    similarities = theirs.call(peers.similaripy_neighbours, matrix, 100)
    report("`index -k 100`", ours, "similaripy", theirs, "0.7, goal 0.5")
    model = peers.implicit_model(similarities)
    histories = sparse.csr_matrix(matrix.by_user, dtype=np.float64)

    with open_store(store) as recommender:
        for song in data.random.choice(len(matrix.song_ids), 20):
            found = recommender.similar(matrix.song_ids[song], 100, indexed=True)["similarity"]
            expected = np.sort(similarities[[song]].data)[::-1][1:]
            if not np.allclose(found, expected[: len(found)], atol=1e-6):
                raise SystemExit(f"The neighbours of {matrix.song_ids[song]} differ.")
        ours, scipy, implicit = Times(), Times(), Times()
        warm_up(recommender.recommend, matrix.user_ids[0], indexed=True)
        for user in (users := data.sample_users(data.users)):
            ours.call(recommender.recommend, matrix.user_ids[user], indexed=True)
            implicit.call(model.recommend, user, histories[user])
        for user in users:
            scipy.call(matrix.recommend, user)
    report("One indexed answer", ours, "SciPy, exact", scipy, "0.01, goal 0.003")
    report("One indexed answer", ours, "implicit", implicit)

    users = np.arange(len(matrix.user_ids))
    ours, similaripy = _batch(data, store, "--all", "--indexed"), Times()
    similaripy.call(peers.similaripy_batch, matrix, similarities, users)
    job = f"Indexed top 10 for all {len(users):,} users"
    report(job, ours, "similaripy", similaripy, "0.5, goal 0.3")


def long_history(data):
    """A small store in which one user has heard 100,000 songs."""
    triplets, store = data.folder / "long-history.txt", data.folder / "long-history.duckdb"
    lines = generate(data.folder, 0.005)[0].read_text()
    triplets.write_text(lines + "".join(f"collector\t{song}\t1\n" for song in range(100_000)))
    Times().songrec("load", triplets, "--db", store, "--replace")
    ours, theirs = Times(), Times()
    ours.songrec("index", "--db", store)
    theirs.call(peers.similaripy_neighbours, peers.read_with_polars(triplets), 100)
    report("`index`, with a history of 100,000 songs", ours, "similaripy", theirs, 1)


def exact_batch(data):
    """Exact answers for many users, with no index."""
    matrix, users, scipy = data.matrix, data.sample_users(data.test_users), Times()
    listed, sample = data.folder / "users.txt", users[:SCIPY_USERS]
    listed.write_text("\n".join(matrix.user_ids[users]))
    ours = _batch(data, data.store, "--users", listed)
    expected = scipy.call(peers.recommend_many, matrix, sample)
    rows = pd.read_parquet(data.folder / "batch.parquet").set_index("user_id")
    for user, answer in zip(sample, expected, strict=True):
        check_agree(
            rows.loc[matrix.user_ids[user], ["song_id", "score"]].to_numpy().tolist(), answer
        )
    job, scaled = f"Exact top 10 for {len(users):,} users", scipy.scaled(len(users) / len(sample))
    report(job, ours, f"SciPy, scaled from {len(sample)}", scaled, 0.1)


def evaluation(data):
    """Hiding a fifth of some users' songs, and measuring the recall of their exact top 10."""
    scipy, count = Times(), data.test_users
    sample = data.sample_users(min(count, SCIPY_USERS))
    scipy.call(peers.evaluate, data.matrix, sample, data.random)
    peer, scaled = f"SciPy, scaled from {len(sample)}", scipy.scaled(count / len(sample))
    for measure in ("jaccard", "rp3beta"):
        ours, flags = Times(), ["--measure", measure, "--max-users", count, "--format", "json"]
        ours.songrec("evaluate", "--db", data.store, *flags)
        report(f"`evaluate`, {measure}, {count:,} users", ours, peer, scaled, 0.1)


def _batch(data, store, *flags):
    times = Times()
    times.songrec("recommend", "--db", store, "--output", data.folder / "batch.parquet", *flags)
    return times
