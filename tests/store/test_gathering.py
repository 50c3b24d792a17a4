"""However the listens are gathered, the store is the same."""

import duckdb
import pytest

from songrec_sql import Recommender
from songrec_sql.db.engine import Engine
from songrec_sql.store import gathering
from tests.interfaces import assert_holds, tuples
from tests.worlds import BY_HAND, WORLD, World


def test_the_listens_are_read_once():
    engine = Engine({})
    engine.rows("""
        CREATE SEQUENCE reads;
        CREATE VIEW counted AS
        SELECT 'u' || i % 3 AS user_id, 's' || i AS song_id, nextval('reads') AS play_count
        FROM range(10) AS numbers (i)
    """)
    gathering.gather(engine, "(SELECT *, 0 AS source_number FROM counted)")
    assert engine.rows("SELECT nextval('reads')") == [(11,)]
    engine.close()


def test_songs_whose_hashes_collide_stay_apart(monkeypatch, tmp_path):
    monkeypatch.setattr(gathering, "NARROW", gathering.Packing(3, 16))
    with Recommender.from_files(*WORLD.write(tmp_path)) as recommender:
        assert_holds(recommender, WORLD)


@pytest.mark.parametrize("count", [2**16 - 1, 2**16, 2**31 - 1])
def test_large_counts_are_exact(tmp_path, count):
    world = World([*BY_HAND.rows, *[("gus", "a", count)] * 3])
    with Recommender.from_files(world.write(tmp_path)[0]) as recommender:
        assert tuples(recommender.sql("FROM plays ORDER BY ALL")) == world.reference.triplets()


@pytest.mark.parametrize("bits", [48, 3])
def test_listens_that_do_not_fit_in_memory_go_through_buckets(tmp_path, monkeypatch, bits):
    run = Engine.run

    def short_of_memory(engine, template, /, **context):
        if template == "load/gather":
            raise duckdb.OutOfMemoryException("The lists do not fit.")
        return run(engine, template, **context)

    monkeypatch.setattr(Engine, "run", short_of_memory)
    monkeypatch.setattr(gathering, "BUCKETS", 3)
    monkeypatch.setattr(gathering, "NARROW", gathering.Packing(bits, 16))
    with Recommender.open(World(WORLD.rows[:100], WORLD.tracks).load(tmp_path)) as recommender:
        recommender.add(World(WORLD.rows[100:]).write(tmp_path, "more")[0])
        assert_holds(recommender, WORLD)
        with recommender._handle.reading() as store:
            users = store.engine.rows(f"SELECT user_id FROM {store.state.schema}.users")
        assert users == sorted(users)
