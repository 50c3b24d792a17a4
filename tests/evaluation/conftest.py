import numpy as np
import pandas as pd
import pytest

from songrec_sql import Recommender


@pytest.fixture(scope="session")
def listens():
    """Four clusters of taste, and two users whose songs nobody else has heard."""
    chance = np.random.default_rng(3)
    same_cluster = np.arange(60)[:, None] % 4 == np.arange(48) % 4
    user, song = np.nonzero(chance.random((60, 48)) < np.where(same_cluster, 0.6, 0.04))
    rows = [(f"u{u}", f"s{s}", chance.integers(1, 9)) for u, s in zip(user, song, strict=True)]
    rows += [(f"loner{u}", f"rare{u}-{s}", 1) for u in range(2) for s in range(3)]
    return pd.DataFrame(rows, columns=["user_id", "song_id", "play_count"])


@pytest.fixture(scope="session")
def artists():
    """Artists that cut across the clusters. Some songs have none, and some no listener."""
    rows = [(f"s{s}", f"a{s // 5}") for s in range(42)] + [(f"new{a}", f"a{a}") for a in range(9)]
    return pd.DataFrame(rows, columns=["song_id", "artist"])


@pytest.fixture(scope="session")
def recommender(listens, artists):
    with Recommender.from_frame(listens, metadata=artists, threads=3) as opened:
        yield opened


@pytest.fixture(scope="session")
def reordered(listens, artists):
    """The same listens in another order, on a smaller machine."""
    rows = listens.sample(frac=1, random_state=1)
    with Recommender.from_frame(rows, metadata=artists, threads=1, memory_limit="1GB") as opened:
        yield opened


@pytest.fixture(scope="session")
def store_of_listens(listens, tmp_path_factory):
    path = tmp_path_factory.mktemp("listens") / "music.duckdb"
    Recommender.from_frame(listens, db=path).close()
    return path


@pytest.fixture
def db(store_of_listens, copy_of):
    return copy_of(store_of_listens)
