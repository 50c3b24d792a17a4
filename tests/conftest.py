"""Stores that the tests share. A test that changes one takes a copy."""

import logging
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

pytest.register_assert_rewrite("tests.interfaces")

from songrec_sql import Recommender  # noqa: E402
from tests import sizes  # noqa: E402
from tests.sequence.reference import LOG  # noqa: E402
from tests.worlds import BY_HAND, INDEX_DEPTH, WORLD, World  # noqa: E402


@pytest.fixture(autouse=True)
def plain_logging():
    """Undoes what an earlier command, run in this process, did to the logger."""
    log = logging.getLogger("songrec_sql")
    log.handlers = []
    log.setLevel(logging.NOTSET)


@pytest.fixture
def small_blocks():
    with sizes.small_blocks():
        yield


@pytest.fixture(scope="session")
def world_files(tmp_path_factory):
    return WORLD.write(tmp_path_factory.mktemp("files"))


@pytest.fixture(scope="session")
def store_in(tmp_path_factory):
    """A store of WORLD that is "loaded", "large", "indexed", "stale" or "reindexed".

    "loaded" and "stale" answer by the method. The others are written as if they were large.
    """

    @cache
    @sizes.patched(sizes.USUAL)
    def build(state):
        folder = tmp_path_factory.mktemp(state)
        if state == "loaded":
            return WORLD.load(folder)
        if state == "large":
            with sizes.small_blocks():
                return WORLD.load(folder)
        if state == "stale":
            early = len(WORLD.rows) // 3
            path = World(WORLD.rows[:early], WORLD.tracks).load(folder)
        else:
            path = shutil.copy(build("loaded" if state == "indexed" else "stale"), folder)
        with sizes.small_blocks(), Recommender.open(path) as recommender:
            recommender.index(INDEX_DEPTH)
        if state == "stale":
            with Recommender.open(path) as recommender:
                recommender.add(World(WORLD.rows[early:]).write(folder, "later")[0])
        return folder / "music.duckdb"

    return build


@pytest.fixture(scope="session")
def world_in(store_in, world_files):
    """Gives an open Recommender of WORLD: on one of those stores, or "direct" on the files."""
    with ExitStack() as stack:

        @cache
        def opened(state, threads=2):
            if state == "direct":
                return stack.enter_context(Recommender.from_files(*world_files, threads=threads))
            return stack.enter_context(Recommender.open(store_in(state), threads=threads))

        yield opened


@pytest.fixture(scope="session")
def hand_store(tmp_path_factory):
    return BY_HAND.load(tmp_path_factory.mktemp("by_hand"))


@pytest.fixture(scope="session")
def by_hand(hand_store):
    with Recommender.open(hand_store) as recommender:
        yield recommender


@pytest.fixture(scope="session")
def log_store(tmp_path_factory):
    return LOG.load(tmp_path_factory.mktemp("log"))


@pytest.fixture(scope="session")
def log(log_store):
    with Recommender.open(log_store) as recommender:
        yield recommender


@pytest.fixture
def copy_of(tmp_path):
    """Copies a store into a folder of its own."""

    def copy(store, folder="store"):
        (tmp_path / folder).mkdir()
        return shutil.copyfile(store, tmp_path / folder / store.name)

    return copy
