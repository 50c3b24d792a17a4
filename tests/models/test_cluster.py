"""The same blocks on a real Dask cluster of two processes, on loopback."""

import os
import signal
import threading
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster

from songrec_sql import OptionError, Recommender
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
            if any(folder.rglob("*.parquet")):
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
    assert not list(store.parent.rglob("*.parquet"))


def test_a_cluster_needs_a_store(cluster, world_in):
    with pytest.raises(OptionError, match="--db"):
        world_in("direct").recommend_all(scheduler=cluster.scheduler.address)
