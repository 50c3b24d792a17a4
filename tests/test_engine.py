"""The memory budget, and cursors for other threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from songrec_sql.db.budget import budget
from songrec_sql.db.engine import Engine

MB = 10**6
HELD = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()"
SETTING = "SELECT current_setting('memory_limit')"


@pytest.fixture
def engine():
    with closing(Engine({"memory_limit": "1500MB", "threads": 2})) as engine:
        yield engine


def test_a_small_limit_goes_to_the_work_and_a_larger_one_leaves_room_for_python():
    for limit in (200 * MB, 400 * MB):
        assert budget(limit) == limit
    for limit in (600 * MB, 700 * MB, 1500 * MB):
        assert 0.6 * limit < budget(limit) <= limit - 200 * MB


def test_a_higher_limit_never_gives_a_lower_budget():
    budgets = [budget(limit * MB) for limit in range(0, 5000, 7)]
    assert budgets == sorted(budgets)


def test_an_array_takes_its_bytes_from_duckdb_while_it_lives(engine):
    whole, setting = engine.budget.total, engine.rows(SETTING)
    assert 1100 * MB < whole <= 1200 * MB
    engine.hold(array := np.zeros(1), 500 * MB)
    [(kept,)] = engine.rows(f"SELECT parse_formatted_bytes(({SETTING}))")
    assert 300 * MB < kept < whole - 500 * MB
    del array
    engine.settle()
    assert engine.rows(SETTING) == setting


def test_two_engines_share_one_budget(engine):
    engine.rows("CREATE TABLE numbers AS SELECT hash(range) AS number FROM range(10_000_000)")
    assert engine.rows(HELD)[0][0] > 80 * MB
    with closing(Engine(engine.resources)) as other:
        other.take_over(engine)
        [(held,)] = engine.rows(HELD)
        assert held < 40 * MB
        assert 1000 * MB < other.budget.total <= engine.budget.total - held
    assert engine.rows("SELECT count(number) FROM numbers") == [(10_000_000,)]


def test_threads_may_ask_for_cursors_at_once(engine):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: engine.cursor().close(), range(200)))
