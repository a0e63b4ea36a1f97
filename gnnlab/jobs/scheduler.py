"""Give each free worker the next slice of the job whose viewer has had the least."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar, cast

from gnnlab.errors import InputError
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.cluster import cluster_lanes
from gnnlab.jobs.executors import Lane, LocalLane
from gnnlab.jobs.job import Job
from gnnlab.jobs.worker import Call, Reply, perform
from gnnlab.machine import IDLE_WORKER_BYTES, run_budget_bytes, worker_count

MOST_DEATHS = 3
USAGE_HALF_LIFE = 20.0  # seconds
FIRST_FRAME_CREDIT = 2.0  # seconds of usage that an empty screen outweighs
UNWATCHED_JOBS = 200
UNWATCHED_BYTES = 100_000_000
RETRY_AFTER = 30.0  # seconds for which a failure is remembered

AnyJob = TypeVar("AnyJob", bound=Job[Any])


@dataclass(eq=False)
class Viewer:
    """One browser tab, or one command. A job gets slices only while a present viewer wants it."""

    is_present: Callable[[], bool] = lambda: True
    wants: dict[str, Job[Any]] = field(default_factory=dict)
    _usage: float = 0.0
    _charged_at: float = 0.0

    def usage(self) -> float:
        """Seconds of work done for this viewer, with older ones counting less."""
        return self._usage * 0.5 ** ((time.monotonic() - self._charged_at) / USAGE_HALF_LIFE)

    def charge(self, seconds: float) -> None:
        self._usage, self._charged_at = self.usage() + seconds, time.monotonic()


class Scheduler:
    def __init__(self, lanes: Sequence[Lane], cache: Cache | None = None) -> None:
        self.lanes, self.cache = lanes, cache or Cache()
        self.budget_bytes = run_budget_bytes(len(lanes))
        self._jobs: OrderedDict[str, Job[Any]] = OrderedDict()  # least recently wanted first
        self._viewers: dict[Viewer, None] = {}
        self._changed = threading.Condition()
        self._closed = False
        for lane in lanes:
            threading.Thread(target=self._serve, args=(lane,), daemon=True).start()

    @classmethod
    def start(cls, workers: int | None = None, cluster: str | None = None, most: int = 64) -> Self:
        """On a Dask cluster at that address; else on `workers` processes, or one per core."""
        if workers is not None and workers < 1:
            raise InputError(f"workers must be 1 or more, not {workers}.")
        if cluster is None:
            return cls([LocalLane() for _ in range(workers or worker_count(most))])
        lanes, memory = cluster_lanes(cluster)
        started = cls(lanes)
        started.budget_bytes = max(memory - IDLE_WORKER_BYTES, 0) or run_budget_bytes()
        return started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for lane in self.lanes:
            lane.close()

    def want(self, viewer: Viewer, job: AnyJob) -> AnyJob:
        """Ask for a job. Returns the shared one, which may be under way or done."""
        if job.after is not None:
            job.after = self.want(viewer, job.after)
        if job.key not in self._jobs and not job.done:
            self._prepare(job)
        with self._changed:
            shared = self._jobs.setdefault(job.key, job)
            shared.after = job.after  # its own may have been evicted, and would never run again
            self._jobs.move_to_end(job.key)
            self._viewers[viewer] = None
            retry = time.monotonic() - shared.failed_at > RETRY_AFTER
            if retry:  # the cause may have passed, and others may share this link
                shared.error, shared.failed_at, shared.deaths = None, math.inf, 0
            if retry or viewer.wants.get(job.key) is not shared:
                viewer.wants[job.key] = shared
                self._changed.notify_all()
        return cast(AnyJob, shared)

    def forget(self, viewer: Viewer) -> None:
        """Drop all that the viewer asked for. A job that is wanted again goes on where it was."""
        with self._changed:
            viewer.wants = {}

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(until, timeout))

    def place(self, viewer: Viewer) -> int:
        """How many other viewers' turns come first."""
        with self._changed:
            queue = list(dict.fromkeys(who for who, _ in sorted(self._ready(), key=_turn)))
        return queue.index(viewer) if viewer in queue else 0

    def others_waiting(self, viewer: Viewer) -> bool:
        """Whether an interactive job that this viewer does not share is waiting for a worker."""
        with self._changed:
            return any(not (j.background or j.key in viewer.wants) for _, j in self._ready())

    def audience(self) -> int:
        """How many viewers are waiting for something."""
        with self._changed:
            return sum(any(not job.done for job in v.wants.values()) for v in self._viewers)

    def _prepare(self, job: Job[Any]) -> None:
        if job.stored and not job.graph.private:
            job.result = self.cache.get(job.key)
            job.cached, job.weight = job.result is not None, job.size_in_bytes()
        if not job.done:
            try:
                job.check(self.budget_bytes)
            except InputError as error:
                job.error = str(error)

    def _ready(self) -> Iterator[tuple[Viewer, Job[Any]]]:
        for viewer in self._viewers:
            yield from ((viewer, job) for job in viewer.wants.values() if job.ready)

    def _serve(self, lane: Lane) -> None:
        while (turn := self._next_turn()) is not None:
            viewer, job = turn
            started = time.monotonic()
            try:
                error = self._take_turn(lane, job)
            except Exception as failure:  # the lane must outlive anything that one job does
                error = f"The job failed: {type(failure).__name__}: {failure}"
            with self._changed:
                job.seconds += time.monotonic() - started
                viewer.charge(time.monotonic() - started)
                if error is not None:
                    job.error, job.failed_at = error, time.monotonic()
                job.running, job.weight = False, job.size_in_bytes()
                self._changed.notify_all()

    def _take_turn(self, lane: Lane, job: Job[Any]) -> str | None:
        """One call, and its error if it had one."""
        reply = self._perform(lane, job)
        if reply is None or reply.error is not None:
            return None if reply is None else reply.error
        job.accept(reply.value)
        if job.result is not None and job.stored and not job.graph.private:
            self.cache.put(job.key, job.result)
        return None

    def _next_turn(self) -> tuple[Viewer, Job[Any]] | None:
        with self._changed:
            while not self._closed:
                for viewer in [viewer for viewer in self._viewers if not viewer.is_present()]:
                    del self._viewers[viewer]
                    viewer.wants = {}
                self._evict()
                turn = min(self._ready(), key=_turn, default=None)
                if turn is not None:
                    turn[1].running = True
                    return turn
                self._changed.wait(timeout=5)
        return None

    def _perform(self, lane: Lane, job: Job[Any]) -> Reply | None:
        """None means that the worker died, and the slice will be tried again."""
        if job.after is not None and job.after.error is not None:
            return Reply(error=job.after.error)
        call = Call(job.function, job.next_arguments(), job.graph.digest, job.own_models())
        try:
            reply = lane.executor.submit(perform, call).result()
            if reply.needs_graph:
                reply = lane.executor.submit(perform, replace(call, graph=job.graph)).result()
        except BaseException:  # each executor has its own ways to report a lost call
            if self._closed:
                return None
            lane.recover()
            job.deaths += 1
            if job.deaths < MOST_DEATHS:
                return None
            return Reply(error="Its worker was lost three times running, perhaps out of memory.")
        job.deaths = 0
        return reply

    def _evict(self) -> None:
        """Keep only the most recent of the jobs that nobody watches, for going back to."""
        watched = {key for viewer in self._viewers for key in viewer.wants}
        count = size = 0
        graphs: set[str] = set()
        for key, job in reversed(list(self._jobs.items())):
            if key in watched or job.running:
                continue
            count, size = count + 1, size + job.weight + (job.after.weight if job.after else 0)
            if job.graph.digest not in graphs:  # a job keeps its graph in memory
                graphs.add(job.graph.digest)
                size += job.graph.size_in_bytes
            if count > UNWATCHED_JOBS or (size > UNWATCHED_BYTES and count > 8):
                del self._jobs[key]


def _turn(turn: tuple[Viewer, Job[Any]]) -> tuple[bool, float, bool, float]:
    viewer, job = turn
    credit = FIRST_FRAME_CREDIT if job.urgent and job.seconds == 0 else 0.0
    # Interactive jobs take turns; a sweep finishes one run before it starts the next.
    order = -job.seconds if job.background else job.seconds
    return job.background, round(viewer.usage() - credit, 2), job.deferred, order
