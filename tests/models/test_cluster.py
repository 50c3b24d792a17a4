"""The same blocks on a real Dask cluster of two processes, on loopback."""

import os
import signal
import threading
from contextlib import closing, contextmanager

import pytest
from distributed import Client, LocalCluster

from songrec_sql import OptionError, Recommender, StoreError
from songrec_sql.db.engine import Engine
from songrec_sql.models.blocks import Block
from songrec_sql.models.runners import runner
from songrec_sql.store.opening import open_for_queries
from tests.interfaces import assert_rows, songrec_rows, tuples
from tests.worlds import INDEX_DEPTH, WORLD

pytestmark = [pytest.mark.usefixtures("small_blocks"), pytest.mark.xdist_group("cluster")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None, local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):  # fmt: skip
        yield client


@contextmanager
def losing_a_worker(client, folder):
    """Kills a worker that has a task, once the first part of the job is written."""
    pids, killed, over = client.run(os.getpid), [], threading.Event()

    def kill():
        while not killed and not over.wait(0.005):
            if any(folder.rglob("*.arrow")):
                killed.extend(
                    [pids[worker] for worker, tasks in client.processing().items() if tasks][:1]
                )
        for pid in killed:
            os.kill(pid, signal.SIGKILL)

    killer = threading.Thread(target=kill)
    killer.start()
    try:
        yield
    finally:
        over.set()
        killer.join()
    assert killed


def test_an_index_and_a_batch_survive_the_loss_of_a_worker(cluster, store_in, copy_of):
    store, address = copy_of(store_in("loaded")), cluster.scheduler.address
    with Recommender.open(store) as recommender:
        recommender.index(INDEX_DEPTH, scheduler=address)
        neighbours = recommender.sql("FROM neighbours ORDER BY song_id, rank")
        assert_rows(tuples(neighbours), WORLD.reference.neighbours(INDEX_DEPTH))
    with losing_a_worker(cluster, store.parent):
        rows = songrec_rows("recommend", "--all", "--scheduler", address, "--db", store)
    assert_rows(rows, WORLD.reference.recommend_all())
    assert not list(store.parent.rglob("*.arrow"))


def test_a_cluster_needs_a_store(cluster, world_in):
    with pytest.raises(OptionError, match="--db"):
        world_in("direct").recommend_all(scheduler=cluster.scheduler.address)


def test_a_worker_keeps_below_what_dask_allows_it(cluster, store_in):
    def job(store, tasks):
        yield lambda part: part.write_text(str(store.engine.budget.total))

    [allowed] = {w["memory_limit"] for w in cluster.scheduler_info()["workers"].values()}
    assert int(run_one_block(job, store_in("loaded"), cluster.scheduler.address)) < 0.8 * allowed


def run_one_block(job, path, address):
    with closing(Engine({})) as engine:
        store, part = open_for_queries(engine, path), engine.scratch() / "part"
        with runner(store, path, address) as run:
            run(job, [Block(None, part, 1)], lambda _: None)
        return part.read_text()


def test_another_version_of_dask_is_named(cluster, store_in, monkeypatch):
    monkeypatch.setattr("songrec_sql.models.cluster.VERSION", "2000.1.0")
    with pytest.raises(StoreError, match=r"this machine 2000\.1\.0"):
        run_one_block(None, store_in("loaded"), cluster.scheduler.address)


def test_losing_the_scheduler_is_one_line(store_in, monkeypatch):
    monkeypatch.setattr("songrec_sql.models.cluster.CONNECT_SECONDS", 1)
    local = LocalCluster(
        n_workers=0, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip
    threading.Timer(1, local.close).start()
    with pytest.raises(StoreError, match=r"^[^\n]*Dask[^\n]*$"):
        run_one_block(None, store_in("loaded"), local.scheduler_address)


def test_no_part_is_looked_up_before_it_exists(store_in, copy_of, monkeypatch):
    missing, stat = [], os.stat

    def noting(path, **options):
        missing.extend([path] * (str(path).endswith(".npy") and not os.access(path, os.F_OK)))
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", noting)
    with Recommender.open(copy_of(store_in("loaded"))) as recommender:
        recommender.index(INDEX_DEPTH)
    assert missing == []
