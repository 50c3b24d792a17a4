"""Single questions to an open store."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd

from benchmarks.data import open_store
from benchmarks.measure import MEMORY_LIMIT, Times, check_agree, report
from songrec_sql.db.expressions import literal


def loaded(data):
    """Straight after `load`."""
    _questions(data, data.store, "after `load`", target=2)


def indexed(data):
    """After `index`."""
    _questions(data, data.indexed[0], "after `index`", target=0.25)
    matrix, ours, scipy = data.matrix, Times(), Times()
    with open_store(data.indexed[0]) as recommender:
        for user in data.sample_users(data.users):
            ours.call(recommender.recommend, matrix.user_ids[user], indexed=True)
            scipy.call(matrix.recommend, user)
    report("One `--indexed` top 10", ours, "SciPy's exact top 10", scipy, 0.03)


def _pairs(frame, column="score"):
    return zip(frame["song_id"], frame[column], strict=True)


def _questions(data, store, when, target):
    matrix, users = data.matrix, data.sample_users(data.users + 1)
    ours, scipy, explain, filtered = Times(), Times(), Times(), Times()
    with open_store(store) as recommender:
        recommender.recommend(matrix.user_ids[users[0]])
        for user in users[1:]:
            user_id = matrix.user_ids[user]
            answer = ours.call(recommender.recommend, user_id)
            check_agree(_pairs(answer), scipy.call(matrix.recommend, user))
            explain.call(recommender.explain, user_id, answer["song_id"][0])
            filters = {"min_year": 1990, "max_per_artist": 2} if data.metadata else {}
            filtered.call(recommender.recommend, user_id, min_listeners=5, **filters)
        report(f"Exact top 10, {when}", ours, "SciPy", scipy, target)
        shell = in_shell(store, matrix.user_ids[users])
        report(f"The same in the DuckDB shell, {when}", shell, "our module", ours, 1.5)
        report(f"`explain`, {when}", explain, "our top 10", ours, 1.5)
        report(f"Filtered top 10, {when}", filtered, "our top 10", ours, 1.5)

        ours, scipy = Times(), Times()
        for song in np.argsort(-matrix.listeners)[:10]:
            answer = ours.call(recommender.similar, matrix.song_ids[song])
            check_agree(_pairs(answer, "similarity"), scipy.call(matrix.similar, song))
        report(f"`similar`, 10 most popular songs, {when}", ours, "SciPy", scipy, min(target, 0.5))


def in_shell(store, user_ids, **options):
    """The first question warms the shell up."""
    named = "".join(f", {name} := {literal(value)}" for name, value in options.items())
    queries = "".join(f"FROM recommend({literal(user)}{named});\n" for user in user_ids)
    shell = [sys.executable, "-m", "songrec_sql", "shell", "--db", store]
    printed = subprocess.run(
        [*shell, "--memory-limit", MEMORY_LIMIT],
        input=f".timer on\n{queries}", capture_output=True, text=True, check=True,
    )  # fmt: skip
    seconds = re.findall(r"real ([\d.]+)", printed.stdout + printed.stderr)
    # The shell counts whole milliseconds, so each time is the mean of a few.
    times = np.array(seconds[1:], float)
    return Times([run.mean() for run in np.array_split(times, max(1, len(times) // 5))])


def heaviest(data):
    """The user with the most songs. Ours is a whole process, to show its memory."""
    user, scipy = data.history_sizes.argmax(), Times()
    expected = scipy.call(data.matrix.recommend, user)
    stores = {"after `load`": data.store}
    if "indexed" in vars(data):
        stores["after `index`"] = data.indexed[0]
    for when, store in stores.items():
        ours = Times()
        asked = ("--db", store, "--user", data.matrix.user_ids[user], "--format", "json")
        rows = json.loads(ours.songrec("recommend", *asked))
        check_agree([(row["song_id"], row["score"]) for row in rows], expected)
        report(f"Heaviest user, {when}", ours, "SciPy", scipy, 1)


def names(data):
    """Searching titles, and matching an exported history."""
    if not data.metadata:
        return
    with closing(sqlite3.connect(data.metadata)) as database:
        titles = pd.read_sql("SELECT title FROM songs", database)["title"]
    ours, pandas, matching = Times(), Times(), Times()
    with open_store(data.store) as recommender:
        songs = recommender.sql("FROM (FROM songs WHERE title NOT NULL) USING SAMPLE 20000")
        for title in songs["title"][: data.users]:
            text = " ".join(title.lower().split()[:2])
            ours.call(recommender.search, text)
            pandas.call(titles.str.contains, text, case=False, regex=False)
        report("`search`, two words", ours, "pandas `str.contains`", pandas, 1)
        export = data.folder / "history.csv"
        songs.rename(columns={"title": "track"})[["artist", "track"]].to_csv(export, index=False)
        matching.call(recommender.match_history, export)
        report(f"Matching a history of {len(songs):,} lines", matching, "one `search`", ours)
