import time

import numpy as np
import psutil
import pytest

import gnnlab
from gnnlab.experiments.diagnosis import signal_jobs
from gnnlab.experiments.run_jobs import Training
from gnnlab.jobs import watch
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.executors import LocalLane
from gnnlab.jobs.job import Job
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.jobs.viewer import Viewer
from gnnlab.jobs.watch import Call, Usage, endings
from gnnlab.training.plan import resolve
from tests.helpers import ROOT

GB = 10**9


def call(key="job", first=0.3, now=0.3, **times):
    return Call(key, first=Usage(int(first * GB), 0), usage=Usage(int(now * GB), 1), **times)


@pytest.mark.parametrize(
    ("calls", "ended", "how"),
    [
        ([call(), call(now=1.2)], None, None),  # it may borrow what the other does not use
        ([call(now=0.9), call(now=1.2)], 1, "stopped at 1.2 GB"),
        ([call(now=0.9), call(first=1.15, now=1.2)], 1, None),  # an earlier job left that behind
        ([call(), call(None, now=0.9, seconds=6)], 1, None),
        ([call(), call(unwanted=4)], 1, None),
        ([call(), call(still=11)], 1, None),
        ([call(), call(seconds=121)], 1, "over 120 s"),
        ([call(seconds=5), call(seconds=9)], 0, None),  # a newcomer waits
    ],
)
def test_which_call_is_ended_and_whether_its_owner_is_told(calls, ended, how):
    found = list(endings(calls, 1.8 * GB, 0.65 * GB, crowded=True, shared=True))
    assert [calls.index(one) for one, _ in found] == [ended] * (ended is not None)
    for _, ending in found:
        assert how in ending.error if how else ending.error is None


def test_a_command_may_take_its_time():
    assert not list(endings([call(seconds=999, still=99)] * 2, 9 * GB, GB, True, shared=False))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Scheduler(
        [LocalLane(), LocalLane()], Cache(tmp_path_factory.mktemp("c")), True
    ) as running:
        yield running


def ended(scheduler, job):
    *_, (snapshot,) = scheduler.follow([job])
    return snapshot


def test_heavy_jobs_that_never_end_stop_no_newcomer_and_end_with_their_tab(
    shared, karate, monkeypatch
):
    def loop(graph, number):
        while True:
            pass

    def echo(graph, word):
        return word

    monkeypatch.setattr(watch, "UNWANTED_SECONDS", 0.2)
    greedy = Viewer()
    for number in range(4):
        shared.want(greedy, Job(loop, karate, number, heavy=True))
    assert ended(shared, Job(echo, karate, "served")).result == "served"
    greedy.is_present = lambda: False
    assert ended(shared, Job(echo, karate, "free", heavy=True)).result == "free"


def test_whatever_runs_a_users_model_keeps_out_of_the_newcomers_lane(karate):
    gnnlab.load_models(ROOT / "data" / "examples" / "my_model.py")
    for model, heavy in (("damped", True), ("gcn", False)):
        run = Training(karate, resolve(karate, gnnlab.Settings(model=model)))
        assert [job.heavy for job in (run, *signal_jobs(run))] == [heavy] * 3


@pytest.mark.slow
def test_a_call_that_takes_too_much_memory_is_ended_and_told(shared, karate, monkeypatch):
    def swell(graph):
        held = []
        while len(held) < 100:
            held.append(np.ones(5_000_000))
            time.sleep(0.02)
        return "finished"

    monkeypatch.setattr(shared, "memory_bytes", psutil.Process().memory_info().rss + 1.6 * GB)
    assert "more memory than this machine has" in ended(shared, Job(swell, karate)).error


@pytest.mark.slow
def test_a_stopped_worker_is_replaced_and_its_call_repeated(shared, karate, tmp_path, monkeypatch):
    def stop_once(graph, mark):
        if not mark.exists():
            mark.touch()
            psutil.Process().suspend()
        return "done"

    monkeypatch.setattr(watch, "STILL_SECONDS", 1)
    assert ended(shared, Job(stop_once, karate, tmp_path / "mark")).result == "done"
