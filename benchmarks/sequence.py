"""What to play next."""

import shutil

from benchmarks.data import open_store
from benchmarks.measure import Times, report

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
    times = {way: Times() for way in ("by song ids", "by name", "by user", "top 10")}
    with open_store(store) as recommender:
        users = recommender.sql("SELECT DISTINCT user_id FROM events ORDER BY 1")["user_id"]
        for user in users.iloc[data.random.choice(len(users), data.users + 1)]:
            seeds = recommender.sql(LATEST_PLAYS, [user])
            times["by song ids"].call(recommender.next, list(seeds["song_id"]))
            times["by name"].call(recommender.next, list(seeds["name"]))
            times["by user"].call(recommender.next, user=user)
            times["top 10"].call(recommender.recommend, user, indexed=True)
    warm = {way: Times(each.seconds[1:]) for way, each in times.items()}
    top = warm.pop("top 10")
    for way, ours in warm.items():
        report(f"One `next`, {way}", ours, "our `--indexed` top 10", top, 1.5)


def _timed_store(data):
    source, store = data.timed or data.rewritten("timed"), data.folder / "timed-indexed.duckdb"
    if source.suffix == ".duckdb":
        return shutil.copyfile(source, store)
    metadata = ["--metadata", data.metadata] if data.metadata else []
    Times().songrec("load", source, *metadata, "--db", store, "--replace")
    return store
