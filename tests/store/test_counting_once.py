"""However a log is cut up and saved, and whoever is forgotten meanwhile, each play counts once."""

import gzip
import json
import random
from datetime import datetime, timedelta
from itertools import cycle

import pandas as pd
import pytest

from songrec_sql import Recommender
from tests.interfaces import assert_holds
from tests.worlds import World, skewed

COLUMNS = ["user_id", "song_id", "played_at"]
TEXTS = ("lf", "crlf", "unended", "gzip")


def in_turn(rng, *kinds):
    return cycle(rng.sample(kinds, len(kinds)))


def saved(kinds, stem, rows):
    columns, kind = COLUMNS[: len(rows[0])], next(kinds)
    if kind == "frame":
        return pd.DataFrame(rows, columns=columns)
    lines = [",".join(row) for row in [columns, *rows]]
    if kind == "json":
        lines = [json.dumps(dict(zip(columns, row, strict=True))) for row in rows]
    end = "\r\n" if kind == "crlf" else "\n"
    content = (end.join(lines) + end * (kind != "unended")).encode()
    path = stem.with_suffix({"gzip": ".csv.gz", "json": ".jsonl"}.get(kind, ".csv"))
    path.write_bytes(gzip.compress(content) if kind == "gzip" else content)
    return path


def plays_of(seed):
    return [(user, song) for user, song, _ in skewed(seed, users=25, songs=20).rows]


def counted(rows, forgotten):
    return World([(user, song, 1) for user, song, *_ in rows]).without(*forgotten)


@pytest.mark.parametrize("seed", range(2))
def test_pieces_of_a_timed_log_equal_the_whole(seed, tmp_path):
    rng, start = random.Random(seed), datetime(2024, 1, 1, 8)
    log = [
        (*play, str(start + timedelta(seconds=n // 2)))  # Two plays share each second.
        for n, play in enumerate(plays_of(seed))
    ]
    cuts = [0, *sorted(rng.sample(range(1, len(log)), 4)), len(log)]
    pieces = [log[max(0, cuts[n] - rng.randrange(20)) : cuts[n + 1]] for n in range(5)]
    pieces += rng.sample(pieces, 2)
    rng.shuffle(pieces)
    seen, forgotten = set(log[::9]), set()
    kinds = in_turn(rng, *TEXTS, "json", "frame")
    first = saved(kinds, tmp_path / "first", log[::9])
    with Recommender.from_files(first, None, tmp_path / "music.duckdb") as recommender:
        for step, piece in enumerate(pieces):
            rows = rng.sample(piece, len(piece)) if rng.random() < 0.5 else piece
            recommender.add(saved(kinds, tmp_path / rng.choice("ab"), rows))
            seen.update(piece)
            if step in (1, 4):
                user = rng.choice(sorted({row[0] for row in seen} - forgotten))
                recommender.forget(user)
                forgotten.add(user)
        assert_holds(recommender, counted(set(log), forgotten))


@pytest.mark.parametrize("seed", range(2))
def test_a_growing_untimed_log_equals_the_whole(seed, tmp_path):
    rng, log, forgotten = random.Random(seed), plays_of(seed), set()
    ends = rng.sample(range(20, len(log)), 4)
    first, *ends = sorted([15, *ends, *ends[:2], len(log)])
    kinds = in_turn(rng, *TEXTS)
    path = saved(kinds, tmp_path / "log", log[:first])
    with Recommender.from_files(path, None, tmp_path / "music.duckdb") as recommender:
        for step, end in enumerate(ends):
            recommender.add(saved(kinds, tmp_path / "log", log[:end]))
            if step in (1, 4):
                user = rng.choice(sorted({row[0] for row in log[:end]} - forgotten))
                recommender.forget(user)
                forgotten.add(user)
        assert_holds(recommender, counted(log, forgotten))
