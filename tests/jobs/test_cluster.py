"""A real Dask scheduler and two worker processes, on loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import gnnlab
from gnnlab.experiments.run_jobs import Training
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
from gnnlab.training.plan import resolve
from tests.helpers import ROOT, command
from tests.servers import free_port

EXAMPLES = ROOT / "data" / "examples"


@contextmanager
def dask_at(port):
    from distributed import Client

    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[*dask, "scheduler", "--port", str(port), *local]]
    commands += [[*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]] * 2
    processes = [subprocess.Popen(line, cwd=ROOT, stderr=subprocess.DEVNULL) for line in commands]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster():
    with dask_at(free_port()) as running:
        yield running


def last_word(scheduler, graph, seed):
    plan = resolve(graph, gnnlab.Settings(epochs=1, seed=seed))
    *_, (ended,) = scheduler.follow([Training(graph, plan)])
    return ended.error


def test_every_call_checks_the_workers_version(cluster, karate, tmp_path, monkeypatch):
    with Scheduler.start(cluster=cluster[0]) as scheduler:
        scheduler.cache = Cache(tmp_path)
        monkeypatch.setattr("gnnlab.jobs.cluster.code_digest", lambda: "another")
        assert "another version of gnnlab" in last_word(scheduler, karate, 0)
    with pytest.raises(gnnlab.InputError, match="another version of gnnlab"):
        Scheduler.start(cluster=cluster[0])


@pytest.mark.slow
def test_a_stopped_scheduler_is_named_and_found_again(karate, tmp_path):
    with dask_at(port := free_port()) as (address, _):
        scheduler = Scheduler.start(cluster=address)
    with scheduler:
        scheduler.cache = Cache(tmp_path)
        assert last_word(scheduler, karate, 0) == f"No Dask scheduler answers at {address}."
        with dask_at(port):
            assert last_word(scheduler, karate, 1) is None


def test_an_own_graph_and_model_give_the_local_results(cluster):
    files = [EXAMPLES / "nodes.csv", EXAMPLES / "edges.csv"]
    gnnlab.load_models(EXAMPLES / "my_model.py")
    table = gnnlab.sweep(files, model=["damped", "gcnii"], depth=3, scheduler=cluster[0])
    local = [gnnlab.train(files, model=model, depth=3) for model in ("damped", "gcnii")]
    assert table.test_accuracy.tolist() == [run.test_accuracy for run in local]
    assert table.smv.tolist() == [run.outcome.frame.smv for run in local]


@pytest.mark.slow
def test_killing_a_worker_loses_nothing(cluster, cora, tmp_path):
    address, workers = cluster
    with Scheduler.start(cluster=address) as scheduler:
        scheduler.cache, viewer = Cache(tmp_path), Viewer()
        plans = [
            resolve(cora, gnnlab.Settings(model="gcnii", depth=12, seed=seed)) for seed in (0, 1)
        ]
        jobs = [Training(cora, plan) for plan in plans]
        for job in jobs:
            scheduler.want(viewer, job)
        assert scheduler.wait(lambda: all(scheduler.peek(job).progress for job in jobs), 90)
        workers[0].kill()
        *_, ended = scheduler.follow(jobs)
    for snapshot in ended:
        alone = gnnlab.train(**snapshot.job.plan.settings.given())
        np.testing.assert_array_equal(snapshot.result.outcome.history, alone.outcome.history)


@pytest.mark.parametrize("name", ["app", pytest.param("warm", marks=pytest.mark.slow)])
def test_an_unreachable_scheduler_is_one_clear_line(name):
    address = f"tcp://127.0.0.1:{free_port()}"
    flags, variables = (
        (["--scheduler", address], {}) if name == "app" else ([], {"GNNLAB_SCHEDULER": address})
    )
    done = command(name, *flags, env=os.environ | variables)
    assert (done.returncode, done.stderr) == (
        1,
        f"gnnlab: No Dask scheduler answers at {address}.\n",
    )
