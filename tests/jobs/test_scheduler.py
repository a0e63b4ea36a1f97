import os
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest

import gnnlab
from gnnlab import Settings
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.executors import LocalLane
from gnnlab.jobs.job import Job
from gnnlab.jobs.runs import Training, final_picture
from gnnlab.jobs.scheduler import Scheduler, Viewer
from gnnlab.training.plan import resolve


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with Scheduler([LocalLane()], Cache(tmp_path_factory.mktemp("runs"))) as running:
        yield running


@pytest.fixture
def viewer(scheduler):
    """Makes viewers that leave when the test ends."""
    present = [True]
    yield lambda: Viewer(lambda: present[0])
    present[0] = False


def training(graph, **settings):
    return Training(graph, resolve(graph, Settings.of(**settings)))


def endless(graph, seed):
    return training(graph, model="gcnii", depth=32, epochs=10_000, seed=seed)


def finished(scheduler, job):
    assert scheduler.wait(lambda: job.done and not job.running, timeout=120)
    return job


def test_viewers_share_a_run_that_equals_the_python_one(scheduler, viewer, cora):
    first, second = (
        scheduler.want(viewer(), final_picture(training(cora, epochs=20))) for _ in "ab"
    )
    assert first is second
    alone = gnnlab.train(cora, epochs=20)
    picture = finished(scheduler, first).result
    np.testing.assert_array_equal(first.after.result.outcome.history, alone.outcome.history)
    np.testing.assert_allclose(picture, gnnlab.tsne(alone.embeddings()), atol=1e-4)


def test_a_finished_run_is_there_after_a_restart(scheduler, viewer, karate):
    job = finished(scheduler, scheduler.want(viewer(), training(karate, seed=1)))
    with Scheduler([LocalLane()], scheduler.cache) as restarted:
        again = restarted.want(viewer(), training(karate, seed=1))
    assert again.result.outcome.test_accuracy == job.result.outcome.test_accuracy
    assert len(again.frames) == 21


def test_nothing_of_a_private_graph_reaches_the_disk(scheduler, viewer, karate):
    before = set(scheduler.cache.folder.glob("*"))
    job = final_picture(training(replace(karate, private=True), seed=2))
    assert finished(scheduler, scheduler.want(viewer(), job)).error is None
    assert set(scheduler.cache.folder.glob("*")) == before


@pytest.mark.parametrize("how", ["slider moved", "tab closed"])
def test_a_run_that_nobody_watches_stops(scheduler, viewer, karate, how):
    watcher = viewer()
    job = scheduler.want(watcher, endless(karate, seed=len(how)))
    assert scheduler.wait(lambda: job.checkpoint.epoch > 0, timeout=60)
    if how == "slider moved":
        scheduler.forget(watcher)
    else:
        watcher.is_present = lambda: False
    assert scheduler.wait(lambda: not job.running, timeout=60)
    epoch = job.checkpoint.epoch
    finished(scheduler, scheduler.want(viewer(), training(karate, seed=100 + len(how))))
    assert job.checkpoint.epoch == epoch


def test_a_newcomer_is_served_before_a_greedy_viewers_long_tail(scheduler, viewer, karate):
    greedy = viewer()
    tails = [scheduler.want(greedy, endless(karate, seed)) for seed in range(20, 26)]
    assert scheduler.wait(lambda: all(job.frames for job in tails), timeout=60)
    before = sum(job.checkpoint.epoch > 0 for job in tails)
    newcomer = scheduler.want(viewer(), endless(karate, seed=30))
    assert scheduler.wait(lambda: newcomer.frames, timeout=60)
    assert sum(job.checkpoint.epoch > 0 for job in tails) <= before + 3


def test_a_killed_worker_changes_nothing(scheduler, viewer, cora):
    worker = scheduler.lanes[0].executor.submit(os.getpid).result()
    job = scheduler.want(viewer(), training(cora, model="gcnii", depth=16))
    assert scheduler.wait(lambda: job.checkpoint.epoch > 0, timeout=60)
    psutil.Process(worker).kill()
    alone = gnnlab.train(cora, model="gcnii", depth=16)
    np.testing.assert_array_equal(finished(scheduler, job).history, alone.outcome.history)


def test_retries_are_capped_and_errors_are_one_line(scheduler, viewer, karate):
    def die(graph):
        time.sleep(0.01)
        os._exit(1)

    def fail(graph):
        raise KeyError("oops")

    assert (
        "lost three times" in finished(scheduler, scheduler.want(viewer(), Job(die, karate))).error
    )
    error = finished(scheduler, scheduler.want(viewer(), Job(fail, karate))).error
    assert error == "The computation failed: KeyError: 'oops'"


def test_a_failure_is_tried_again_later_even_while_watched(
    scheduler, viewer, karate, tmp_path, monkeypatch
):
    def read(graph, path):
        return path.read_text()

    watcher = viewer()
    assert finished(scheduler, scheduler.want(watcher, Job(read, karate, tmp_path / "late"))).error
    (tmp_path / "late").write_text("here now")
    monkeypatch.setattr("gnnlab.jobs.scheduler.RETRY_AFTER", 0)
    assert (
        finished(scheduler, scheduler.want(watcher, Job(read, karate, tmp_path / "late"))).result
        == "here now"
    )
