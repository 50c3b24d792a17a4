"""Times `evaluate --protocol next` beside the same model in SciPy, and scores sequential rules."""

from typing import NamedTuple

import click
import numpy as np
from scipy import sparse

from benchmarks.measure import HEADER, Times, hardware, report
from songrec_sql import Recommender
from songrec_sql.cli import flags
from songrec_sql.options.sequence import FOLLOWERS, LATEST_PLAYS, REACH, NextModel, NextModelOptions

AT, ROWS_PER_STEP = 20, 2_000
# SciPy fills no short list, and its sums may tie otherwise.
TOLERANCE = 0.005


class Plays(NamedTuple):
    """In order. Songs are numbered by popularity."""

    users: np.ndarray
    sessions: np.ndarray
    songs: np.ndarray


def split(music, test, options):
    """The training and test plays of `evaluate`."""
    with music._judging(test, options) as judge:
        store, connection = judge.store.state.schema, judge.store.engine.connection
        songs = f"JOIN {store}.song_counts USING (song_key)"
        queries = (
            f"""SELECT user_key, dense_rank() OVER (ORDER BY user_key, session_id), popularity_rank
            FROM {store}.timeline {songs} ORDER BY user_key, session_id, position""",
            f"SELECT 0, cluster, popularity_rank FROM scored_steps {songs} ORDER BY asker",
        )
        return [Plays(*connection.execute(query).fetchnumpy().values()) for query in queries]


def matrix(parts, shape):
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (rows, columns)), shape)


def strongest(cells, k):
    """Each row's k largest cells. Ties go to the more popular song."""
    kept = np.ones(cells.nnz, bool)
    for row in np.flatnonzero(np.diff(cells.indptr) > k):
        places = slice(cells.indptr[row], cells.indptr[row + 1])
        values = cells.data[places]
        least = np.partition(values, -k)[-k]
        kept[places] = is_kept = values >= least
        if (extra := np.count_nonzero(is_kept) - k) > 0:
            tied = places.start + np.flatnonzero(values == least)
            kept[tied[np.argsort(cells.indices[tied])[-extra:]]] = False
    kept = np.flatnonzero(kept)
    return sparse.csr_array(
        (cells.data[kept], cells.indices[kept], kept.searchsorted(cells.indptr)), cells.shape
    )


def nearby(plays, votes, way, decay, *, nearest_only):
    songs, sessions = plays.songs[::way], plays.sessions[::way]
    is_new = np.ones(len(songs), bool)
    for distance in range(1, REACH + 1):
        early, late = slice(None, -distance), slice(distance, None)
        at = np.flatnonzero((sessions[early] == sessions[late]) & is_new[late])
        yield votes[::way][at] / distance**decay, songs[at], songs[at + distance]
        if nearest_only:
            is_new[late] &= songs[early] != songs[late]


def followers(plays, model):
    width = plays.songs.max() + 1
    pairs, pair, repeats = np.unique(
        plays.users.astype("i8") * width + plays.songs, return_inverse=True, return_counts=True
    )
    votes = np.minimum(1, model.votes / repeats[pair])
    after = nearby(plays, votes, 1, model.decay, nearest_only=True)
    before = nearby(plays, votes * model.backward, -1, model.decay, nearest_only=True)
    gains = matrix([*after, *before], (width, width))
    gains.eliminate_zeros()
    gains.data /= np.repeat(gains.sum(1) + model.smoothing, np.diff(gains.indptr))
    chances = strongest(gains, FOLLOWERS)
    routes = sparse.eye_array(width, format="csr") + model.two_hops * chances
    chances.data /= (np.bincount(pairs % width) ** model.damping)[chances.indices]
    steps = (routes[at : at + ROWS_PER_STEP] @ chances for at in range(0, width, ROWS_PER_STEP))
    return sparse.vstack([strongest(step, FOLLOWERS) for step in steps]).power(model.sharpness)


def rules(plays):
    """Sequential rules: a song gains 1 / steps from each song before it."""
    parts = nearby(plays, np.ones(len(plays.songs)), 1, 1, nearest_only=False)
    return matrix(list(parts), (plays.songs.max() + 1,) * 2)


def accuracy(similarities, test, weights):
    """Hit rate and MRR. A rank is found by counting the better songs, so no list is sorted."""
    lasts, parts, ranks = np.flatnonzero(test.sessions[1:] == test.sessions[:-1]), [], []
    for back, weight in enumerate(weights):
        cases = np.flatnonzero(
            (lasts >= back) & (test.sessions[lasts - back] == test.sessions[lasts])
        )
        parts.append((np.full(len(cases), weight), cases, test.songs[lasts[cases] - back]))
    seeds = matrix(parts, (len(lasts), similarities.shape[0]))
    for at in range(0, len(lasts), ROWS_PER_STEP):
        scores = (seeds[at : at + ROWS_PER_STEP] @ similarities).tocoo()
        wanted = test.songs[lasts[at : at + ROWS_PER_STEP] + 1][scores.row]
        own, is_wanted = np.zeros(scores.shape[0]), scores.col == wanted
        own[scores.row[is_wanted]] = scores.data[is_wanted]
        least = own[scores.row]
        is_better = (scores.data > least) | ((scores.data == least) & (scores.col < wanted))
        ranks.append(1 + np.bincount(scores.row[is_better], minlength=len(own))[own > 0])
    hits = np.concatenate(ranks)
    hits = hits[hits <= AT]
    return len(hits) / len(lasts), (1 / hits).sum() / len(lasts)


def by_scipy(training, test, model):
    weights = np.exp(-np.arange(LATEST_PLAYS) / model.lookback)
    return accuracy(followers(training, model), test, weights)


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True))
@click.option("--test", type=click.Path(exists=True), help="[default: the latest tenth]")
@click.option("--repeats", default=3, show_default=True)
@flags.of(NextModelOptions)
def main(file, test, repeats, **settings):
    model, options = NextModel().changed_by(settings), {"protocol": "next", **settings}
    ours, peer = Times(), Times()
    with Recommender.from_files(file) as music:
        training, hidden = split(music, test, options)
        for _ in range(repeats):
            result = ours.call(music.evaluate, test, **options).iloc[0]
            theirs = peer.call(by_scipy, training, hidden, model)
    found = {
        "songrec-sql": (result["hit_rate"], result["mrr"]),
        "SciPy": theirs,
        "Sequential rules": accuracy(rules(training), hidden, [1]),
    }
    print(f"{model}: {result['cases']:,} cases; {hardware()}")
    print(f"Margins: {result['hit_rate_margin']:.4f}, {result['mrr_margin']:.4f}\n")
    for name, (hit_rate, mrr) in found.items():
        print(f"{name}: HR@{AT} {hit_rate:.4f}, MRR@{AT} {mrr:.4f}")
    if not np.allclose(found["songrec-sql"], theirs, 0, TOLERANCE):
        raise SystemExit("The answers differ.")
    print(f"\n{HEADER}")
    report("Every case, learning included", ours, "SciPy", peer, 0.5)


if __name__ == "__main__":
    main()
