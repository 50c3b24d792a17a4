"""The peers, each written as its best user would."""

import json
import sys
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass
class Matrix:
    """Users by songs as CSR, with the transpose ready."""

    by_user: sparse.csr_array
    by_song: sparse.csr_array
    user_ids: np.ndarray
    song_ids: np.ndarray

    @classmethod
    def of(cls, users, songs, user_ids, song_ids):
        ones = np.ones(len(users), np.float32)
        by_user = sparse.csr_array((ones, (users, songs)), (len(user_ids), len(song_ids)))
        by_user.data[:] = 1
        return cls(by_user, by_user.T.tocsr(), user_ids, song_ids)

    def __post_init__(self):
        self.listeners = np.diff(self.by_song.indptr)

    def heard(self, user):
        return self.by_user.indices[self.by_user.indptr[user] : self.by_user.indptr[user + 1]]

    def jaccard_rows(self, songs):
        shared = self.by_song[songs] @ self.by_user
        own = np.repeat(self.listeners[songs], np.diff(shared.indptr))
        counts = shared.data.astype(np.float64)
        shared.data = counts / (own + self.listeners[shared.indices] - counts)
        return shared

    def best(self, sums, hidden, n):
        """The n best (song id, sum), in the definition's order."""
        sums[hidden] = -1
        near = np.flatnonzero(sums >= np.partition(sums, -n)[-n] - 1e-9)
        order = np.lexsort((self.song_ids[near], -self.listeners[near], -sums[near].round(12)))
        return [(str(self.song_ids[song]), float(sums[song])) for song in near[order[:n]]]

    def recommend(self, user, n=10):
        heard = self.heard(user)
        rows = self.jaccard_rows(heard)
        sums = np.bincount(rows.indices, rows.data, len(self.song_ids))
        return [(song, total / len(heard)) for song, total in self.best(sums, heard, n)]

    def similar(self, song, n=10):
        return self.best(self.jaccard_rows([song]).toarray()[0], [song], n)


def recommend_many(matrix, users, n=10, users_per_block=100):
    """Exact answers, with each block of users sharing the rows of the songs they have heard."""
    answers = []
    for start in range(0, len(users), users_per_block):
        block = users[start : start + users_per_block]
        histories = matrix.by_user[block]
        songs = np.unique(histories.indices)
        sums = (histories[:, songs] @ matrix.jaccard_rows(songs)).toarray()
        for user, row in zip(block, sums, strict=True):
            heard = matrix.heard(user)
            answers.append([(song, s / len(heard)) for song, s in matrix.best(row, heard, n)])
    return answers


def evaluate(matrix, users, random):
    """Mean recall at 10, with a fifth of each of these users' songs hidden."""
    training, hidden = matrix.by_user.copy(), []
    for user in users:
        start, end = training.indptr[user : user + 2]
        places = start + random.permutation(end - start)[: (end - start) // 5]
        training.data[places] = 0
        hidden.append(set(matrix.song_ids[training.indices[places]]))
    training.eliminate_zeros()
    lists = recommend_many(
        Matrix(training, training.T.tocsr(), matrix.user_ids, matrix.song_ids), users
    )
    pairs = zip(lists, hidden, strict=True)
    return np.mean(
        [len(songs & dict(found).keys()) / len(songs) for found, songs in pairs if songs]
    )


def read_with_polars(path):
    import polars as pl

    kinds = [pl.Categorical(pl.Categories(name)) for name in ("user", "song")]
    frame = pl.scan_csv(path, separator="\t", has_header=False, quote_char=None, infer_schema=False)
    frame = frame.select(pl.nth(i).cast(kind) for i, kind in enumerate(kinds))
    columns = frame.collect(engine="streaming").get_columns()
    codes = [column.to_physical().to_numpy().view(np.int32) for column in columns]
    return Matrix.of(*codes, *(kind.categories.to_series().to_numpy() for kind in kinds))


def similaripy_neighbours(matrix, k):
    import similaripy

    # One more, as a song is its own nearest neighbour.
    return similaripy.jaccard(matrix.by_song, k=k + 1, verbose=False, format_output="csr")


def similaripy_batch(matrix, neighbours, users, n=10):
    import similaripy

    return similaripy.dot_product(
        matrix.by_user,
        neighbours,
        k=n,
        target_rows=users,
        filter_cols=matrix.by_user,
        verbose=False,
    )


def implicit_model(neighbours):
    """implicit's item-to-item recommender, serving the given neighbours."""
    from implicit.nearest_neighbours import ItemItemRecommender, NearestNeighboursScorer

    model = ItemItemRecommender()
    model.similarity = sparse.csr_matrix(neighbours, dtype=np.float64)
    model.scorer = NearestNeighboursScorer(model.similarity)
    return model


if __name__ == "__main__":
    triplets, *user_id = sys.argv[1:]
    loaded = read_with_polars(triplets)
    if user_id:
        print(json.dumps(loaded.recommend(np.flatnonzero(loaded.user_ids == user_id[0])[0])))
