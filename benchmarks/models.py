"""Models other than plain Jaccard: their answers, learning EASE, and tuning."""

import json

import numpy as np
import pandas as pd

from benchmarks.data import open_store, warm_up
from benchmarks.measure import Times, check_agree, note, report
from benchmarks.warm import in_shell

WINNER = {"measure": "asymmetric", "power": 3}
BOOST = 0.001


def _by_scipy(matrix, user, boosts=None, artists=None):
    """The top 10 by WINNER."""
    heard, listeners = matrix.heard(user), matrix.listeners
    shared = matrix.by_song[heard] @ matrix.by_user
    own = np.repeat(listeners[heard] ** 0.85, np.diff(shared.indptr))
    terms = (shared.data / own / (listeners**0.15)[shared.indices]) ** 3
    sums = np.bincount(shared.indices, terms, len(listeners))
    if boosts is not None:
        sums += boosts * np.bincount(artists[heard], minlength=artists.max() + 1)[artists]
    return [(song, total / len(heard)) for song, total in matrix.best(sums, heard, 10)]


def _boosts(matrix, recommender):
    """Each song's boost, and its artist's number; 0 stands for none."""
    names = recommender.sql("FROM songs").set_index("song_id")["artist"].loc[matrix.song_ids]
    artists = pd.factorize(names)[0] + 1
    shares = matrix.listeners / np.bincount(artists, matrix.listeners)[artists]
    return BOOST * np.sqrt(shares) * (artists > 0), artists


def _flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def _through_each_interface(data, store, name, options, peer_name, peer, *, same_answer=True):
    matrix, users = data.matrix, data.sample_users(data.users // 3 + 1)
    module, command, theirs = Times(), Times(), Times()
    with open_store(store) as recommender:
        warm_up(recommender.recommend, matrix.user_ids[users[0]], **options)
        for user in users[1:]:
            answer = module.call(recommender.recommend, matrix.user_ids[user], **options)
            expected = theirs.call(peer, user)
            if same_answer:
                check_agree(zip(answer["song_id"], answer["score"], strict=True), expected)
    for user_id in matrix.user_ids[users[1:]]:
        command.songrec("recommend", "--db", store, "--user", user_id, *_flags(options))
    shell = in_shell(store, matrix.user_ids[users], **options)
    for interface, times in (("module", module), ("shell", shell), ("command", command)):
        report(f"Top 10 by {name}, {interface}", times, peer_name, theirs)


def measures(data):
    """The MSD Challenge's winning model, alone and with an artist boost."""
    matrix, store = data.matrix, data.store
    _through_each_interface(
        data, store, "asymmetric cosine", WINNER, "SciPy", lambda user: _by_scipy(matrix, user)
    )
    if data.metadata:
        with open_store(store) as recommender:
            boosts = _boosts(matrix, recommender)
        _through_each_interface(
            data, store, "asymmetric cosine and artist", {**WINNER, "artist_boost": BOOST},
            "SciPy", lambda user: _by_scipy(matrix, user, *boosts),
        )  # fmt: skip


def learning(data):
    """Learning EASE's weights, and answering from them."""
    store, ours = data.copy_of_store("learned"), Times()
    ours.songrec("index", "--db", store, "--measure", "ease")
    note(f"Learning EASE: {' '.join(ours.cells())}; store of {store.stat().st_size / 1e9:.2f} GB")
    _through_each_interface(
        data, store, "EASE", {"measure": "ease"}, "SciPy, Jaccard", data.matrix.recommend,
        same_answer=False,
    )  # fmt: skip


def tuning(data):
    """`tune` with its defaults."""
    ours = Times()
    board = json.loads(ours.songrec("tune", "--db", data.store, "--format", "json"))
    note(f"Tuning: {' '.join(ours.cells())}; {len(board) - 1} models, {board[0]['users']} users")
