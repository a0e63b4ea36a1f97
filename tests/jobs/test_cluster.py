"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys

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


@pytest.fixture(scope="module")
def cluster():
    from distributed import Client

    port = free_port()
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


def test_an_unreachable_scheduler_is_one_clear_line():
    address = f"tcp://127.0.0.1:{free_port()}"
    done = command("app", "--scheduler", address)
    assert (done.returncode, done.stderr) == (
        1,
        f"gnnlab: No Dask scheduler answers at {address}.\n",
    )
