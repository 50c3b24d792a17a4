"""Single questions to an open store."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd

from benchmarks.data import open_store, warm_up
from benchmarks.measure import MEMORY_LIMIT, Times, check_agree, report
from songrec_sql.db.expressions import literal


def loaded(data):
    """Straight after `load`: the first questions by SQL, and the rest from arrays."""
    matrix, users = data.matrix, data.sample_users(data.users + 1)
    filters = {"min_listeners": 5} | (
        {"min_year": 1990, "max_per_artist": 2} if data.metadata else {}
    )
    ours, scipy, by_sql, explain, filtered, why = (Times() for _ in range(6))
    with open_store(data.store) as recommender:
        for user_id in matrix.user_ids[users]:
            by_sql.call(recommender.sql, recommender.showing_sql(full=True).recommend(user_id))
        ready = warm_up(recommender.recommend, user_id)
        report("Getting the arrays ready", ready, "our `load`", data.loaded[1], 0.2)
        warm_up(recommender.recommend, user_id, **filters)
        for user in users[1:]:
            user_id = matrix.user_ids[user]
            answer = ours.call(recommender.recommend, user_id)
            check_agree(_pairs(answer), scipy.call(matrix.recommend, user))
            filtered.call(recommender.recommend, user_id, **filters)
        for user_id in matrix.user_ids[users[1:]]:
            answer = why.call(recommender.recommend, user_id, why=True)
            explain.call(recommender.explain, user_id, answer["song_id"][0])
        report("Exact top 10", ours, "SciPy", scipy, "0.15, goal 0.05")
        report("The same with filters", filtered, "SciPy, with none", scipy, "0.25, goal 0.1")
        report("The same with reasons", why, "SciPy, with none", scipy)
        report("The same by SQL", by_sql, "SciPy", scipy)
        report(
            "The same in the shell", in_shell(data.store, matrix.user_ids[users]), "SciPy", scipy
        )
        report("`explain`", explain, "SciPy's top 10", scipy)
        _similar(data, recommender)


def _similar(data, recommender):
    matrix = data.matrix
    warm_up(recommender.similar, matrix.song_ids[0])
    for name, songs in (
        ("the 10 most popular songs", np.argsort(-matrix.listeners)[:10]),
        ("the songs of random listens", data.random.choice(matrix.by_user.indices, data.users)),
    ):
        ours, scipy = Times(), Times()
        for song in songs:
            answer = ours.call(recommender.similar, matrix.song_ids[song])
            expected = [pair for pair in scipy.call(matrix.similar, song) if pair[1] > 0]
            check_agree(_pairs(answer, "similarity"), expected)
        report(f"`similar`, {name}", ours, "SciPy", scipy, "0.25, goal 0.1")


def _pairs(frame, column="score"):
    return zip(frame["song_id"], frame[column], strict=True)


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
    """The user with the most songs."""
    user, command, module, scipy = data.history_sizes.argmax(), Times(), Times(), Times()
    expected, user_id = scipy.call(data.matrix.recommend, user), data.matrix.user_ids[user]
    asked = ("--db", data.store, "--user", user_id, "--format", "json")
    rows = json.loads(command.songrec("recommend", *asked))
    check_agree([(row["song_id"], row["score"]) for row in rows], expected)
    with open_store(data.store) as recommender:
        warm_up(recommender.recommend, user_id)
        check_agree(_pairs(module.call(recommender.recommend, user_id)), expected)
    report("Heaviest user, module", module, "SciPy", scipy)
    report("Heaviest user, command", command, "SciPy", scipy)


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
