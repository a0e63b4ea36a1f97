import os
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest

import gnnlab
from gnnlab import Settings
from gnnlab.experiments.run_jobs import Training
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.executors import LocalLane
from gnnlab.jobs.job import Job
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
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
    return Training(graph, resolve(graph, Settings(**settings)))


def endless(graph, seed):
    return training(graph, model="gcnii", depth=32, epochs=10_000, seed=seed)


def finished(scheduler, viewer, job):
    scheduler.want(viewer, job)
    assert scheduler.wait(lambda: scheduler.are_done([job]), timeout=120)
    return scheduler.peek(job)


def epoch(scheduler, job):
    progress = scheduler.peek(job).progress
    return progress.checkpoint.epoch if progress else -1


def test_viewers_share_a_run_that_equals_the_python_one(scheduler, viewer, cora):
    first, second = (
        finished(scheduler, viewer(), training(cora, epochs=20).final_picture()) for _ in "ab"
    )
    assert first is second
    alone, shared = gnnlab.train(cora, epochs=20), scheduler.peek(training(cora, epochs=20))
    np.testing.assert_array_equal(shared.result.outcome.history, alone.outcome.history)
    np.testing.assert_allclose(first.result, gnnlab.tsne(alone.embeddings()), atol=1e-4)


def test_a_finished_run_is_there_after_a_restart(scheduler, viewer, karate):
    first = finished(scheduler, viewer(), training(karate, seed=1))
    with Scheduler([LocalLane()], scheduler.cache) as restarted:
        again = restarted.want(viewer(), training(karate, seed=1))
    assert again.result.outcome.test_accuracy == first.result.outcome.test_accuracy
    assert len(again.result.frames) == 21


def test_nothing_of_a_private_graph_reaches_the_disk(scheduler, viewer, karate):
    before = set(scheduler.cache.folder.glob("*"))
    job = training(replace(karate, private=True), seed=2).final_picture()
    assert finished(scheduler, viewer(), job).error is None
    assert set(scheduler.cache.folder.glob("*")) == before


@pytest.mark.parametrize("how", ["slider moved", "tab closed"])
def test_a_run_that_nobody_watches_stops(scheduler, viewer, karate, how):
    watcher, job = viewer(), endless(karate, seed=len(how))
    first = scheduler.want(watcher, job)
    assert scheduler.wait(lambda: epoch(scheduler, job) > 0, timeout=60)
    assert first.progress is None, "a snapshot changed"
    if how == "slider moved":
        scheduler.forget(watcher)
    else:
        watcher.is_present = lambda: False
    epochs = []
    for seed in (100, 200):  # by the end of the first, the slice that was under way is over
        finished(scheduler, viewer(), training(karate, seed=seed + len(how)))
        epochs.append(epoch(scheduler, job))
    assert epochs[0] == epochs[1]


def test_a_newcomer_is_served_before_a_greedy_viewers_long_tail(scheduler, viewer, karate):
    greedy, tails = viewer(), [endless(karate, seed) for seed in range(20, 26)]
    for job in tails:
        scheduler.want(greedy, job)
    assert scheduler.wait(lambda: all(epoch(scheduler, job) >= 0 for job in tails), timeout=60)
    before = sum(epoch(scheduler, job) > 0 for job in tails)
    newcomer = scheduler.want(viewer(), endless(karate, seed=30)).job
    assert scheduler.wait(lambda: epoch(scheduler, newcomer) >= 0, timeout=60)
    assert sum(epoch(scheduler, job) > 0 for job in tails) <= before + 3


def test_a_killed_worker_changes_nothing(scheduler, viewer, cora):
    worker = scheduler.lanes[0].executor.submit(os.getpid).result()
    job = scheduler.want(viewer(), training(cora, model="gcnii", depth=16)).job
    assert scheduler.wait(lambda: epoch(scheduler, job) > 0, timeout=60)
    psutil.Process(worker).kill()
    alone = gnnlab.train(cora, model="gcnii", depth=16).outcome
    np.testing.assert_array_equal(
        finished(scheduler, viewer(), job).result.outcome.history, alone.history
    )


@pytest.mark.slow
def test_retries_are_capped_and_errors_are_one_line(scheduler, viewer, karate):
    def die(graph):
        time.sleep(0.01)
        os._exit(1)

    def fail(graph):
        raise KeyError("oops")

    assert "lost three times" in finished(scheduler, viewer(), Job(die, karate)).error
    line = fail.__code__.co_firstlineno + 1
    for job in (Job(fail, karate), Job(die, karate, Job(fail, karate))):
        assert finished(scheduler, viewer(), job).error == (
            f"The computation failed: test_scheduler.py, line {line}: KeyError: 'oops'"
        )


def test_a_failure_is_tried_again_for_a_later_request_and_not_for_a_redraw(
    scheduler, viewer, karate, tmp_path, monkeypatch
):
    def read(graph, path):
        return path.read_text()

    watcher, job = viewer(), Job(read, karate, tmp_path / "late")
    assert finished(scheduler, watcher, job).error
    (tmp_path / "late").write_text("here now")
    monkeypatch.setattr("gnnlab.jobs.scheduler.RETRY_AFTER", 0)
    assert scheduler.want(watcher, job).error
    assert finished(scheduler, viewer(), job).result == "here now"


def test_a_result_that_was_dropped_for_memory_is_made_again_later(
    scheduler, viewer, karate, monkeypatch
):
    job = Job(lambda graph: np.zeros(5_000_000), karate, stored=False)
    finished(scheduler, viewer(), job)
    for _ in range(2):  # the spare results go first
        scheduler._let_go()
    assert "too little memory" in scheduler.peek(job).error
    monkeypatch.setattr("gnnlab.jobs.scheduler.RETRY_AFTER", 0)
    assert len(finished(scheduler, viewer(), job).result) == 5_000_000
