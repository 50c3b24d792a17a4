"""What to play next."""

import shutil
from contextlib import suppress

from benchmarks.data import open_store, warm_up
from benchmarks.measure import Times, report
from songrec_sql.errors import AmbiguousSongError

SEEDS = 5
LATEST_PLAYS = f"""
    SELECT song_id, coalesce(artist || ' - ' || title, song_id) AS name
    FROM (FROM events WHERE user_id = ? ORDER BY played_at DESC LIMIT {SEEDS})
    JOIN songs USING (song_id)
    ORDER BY played_at
"""


def following(data):
    """Storing the followers of a timed log, and answering from them."""
    store, whole, neighbours = _timed_store(data), Times(), Times()
    whole.songrec("index", "--db", store)
    # Now that the followers are current, this builds the neighbours alone.
    neighbours.songrec("index", "--db", shutil.copyfile(store, again := store.with_stem("again")))
    again.unlink()
    report("`index`, with followers", whole, "neighbours alone", neighbours)
    answers(data, store)


def answers(data, store):
    by_ids, by_name, by_user = Times(), Times(), Times()
    with open_store(store) as recommender:
        users = recommender.sql("SELECT DISTINCT user_id FROM events ORDER BY 1")["user_id"]
        users = list(users.iloc[data.random.choice(len(users), data.users)])
        seeds = [recommender.sql(LATEST_PLAYS, [user]) for user in users]
        warm_up(recommender.next, list(seeds[0]["song_id"]))
        warm_up(recommender.next, user=users[0])
        for user, latest in zip(users, seeds, strict=True):
            by_ids.call(recommender.next, list(latest["song_id"]))
            by_user.call(recommender.next, user=user)
        for latest in seeds:
            with suppress(AmbiguousSongError):
                by_name.call(recommender.next, list(latest["name"]))
    peer = "ours by name", by_name
    if not data.timed:
        peer = "SciPy's exact top 10", Times()
        for user in data.sample_users(data.users):
            peer[1].call(data.matrix.recommend, user)
    for way, ours in (("song ids", by_ids), ("user", by_user), ("name", by_name)):
        report(f"One `next`, by {way}", ours, *peer, "" if way == "name" else "0.01, goal 0.003")


def _timed_store(data):
    source, store = data.timed or data.rewritten("timed"), data.folder / "timed-indexed.duckdb"
    if source.suffix == ".duckdb":
        return shutil.copyfile(source, store)
    metadata = ["--metadata", data.metadata] if data.metadata else []
    Times().songrec("load", source, *metadata, "--db", store, "--replace")
    return store
