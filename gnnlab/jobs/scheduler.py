"""Give each free worker the next slice of the job whose viewer has had the least."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import cloudpickle
import psutil
from cachetools import LRUCache
from loky import cpu_count

from gnnlab.errors import InputError, one_line
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.cluster import cluster_lanes
from gnnlab.jobs.codec import size_in_bytes
from gnnlab.jobs.executors import Lane, LocalLane
from gnnlab.jobs.job import Job, Priority, Snapshot, with_results
from gnnlab.jobs.viewer import Viewer
from gnnlab.jobs.watch import FULL, Call, Ending, endings
from gnnlab.jobs.worker import Reply, perform
from gnnlab.machine import (
    IDLE_WORKER_BYTES,
    give_back_memory,
    memory_bytes,
    run_budget_bytes,
    worker_count,
)

MOST_DEATHS = 3
FIRST_FRAME_CREDIT = 2.0  # seconds of usage that an empty screen outweighs
UNWATCHED_BYTES = 200_000_000  # at most, and a twentieth of the memory
UNTRIMMED_BYTES = 150_000_000  # at least, and a twentieth of the memory
LARGE_BYTES = 30_000_000
LOOK_SECONDS = 0.05
SPARE_SECONDS = 8.0  # longer than the server takes to start
SLOW_SECONDS = 4.0  # a job is heavy once a call of it has taken as long
RETRY_AFTER = 30.0  # seconds for which a failure is remembered


@dataclass
class _Entry:
    snapshot: Snapshot[Any]
    running: bool = False
    deaths: int = 0
    heavy: bool = False
    failed_at: float = math.inf

    def held(self) -> int:
        return size_in_bytes([self.snapshot.result, self.snapshot.progress])

    def weight(self) -> int:
        return 100_000 + self.held() + self.snapshot.job.data.size_in_bytes


class Scheduler:
    """If it is `shared`, its first lane takes no heavy job, so a newcomer never waits for one."""

    def __init__(
        self, lanes: Sequence[Lane], cache: Cache | None = None, shared: bool = False
    ) -> None:
        self.lanes, self.cache, self.shared = lanes, cache or Cache(), shared
        self.budget_bytes, self.memory_bytes = run_budget_bytes(len(lanes)), memory_bytes()
        self._calls = {lane: Call() for lane in lanes}
        kept = min(UNWATCHED_BYTES, self.memory_bytes // 20)
        self._watched: dict[str, _Entry] = {}
        self._unwatched: LRUCache[str, _Entry] = LRUCache(kept, _Entry.weight)
        self._viewers: dict[Viewer, None] = {}
        self._changed = threading.Condition()
        self._closed = False
        # A server imports torch too, and the first picture needs only one worker.
        self._preparing = threading.Semaphore(max(cpu_count() - 1, 1) if shared else len(lanes))
        self._serving = [
            threading.Thread(target=self._serve, args=(one,), daemon=True) for one in lanes
        ]
        for thread in self._serving:
            thread.start()
        threading.Thread(target=self._watch, daemon=True).start()

    @classmethod
    def start(
        cls,
        workers: int | None = None,
        cluster: str | None = None,
        most: int = 64,
        shared: bool = False,
    ) -> Self:
        """On a Dask cluster at that address; else on `workers` processes, or one per core."""
        if workers is not None and workers < 1:
            raise InputError(f"workers must be 1 or more, not {workers}.")
        if cluster is None:
            return cls([LocalLane() for _ in range(workers or worker_count(most))], shared=shared)
        lanes, memory = cluster_lanes(cluster)
        started = cls(lanes, shared=shared)
        started.budget_bytes = (
            max(memory - IDLE_WORKER_BYTES, 10**8) if memory else run_budget_bytes()
        )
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
        for thread in self._serving:  # cut off by Python's exit, it would leave a semaphore behind
            thread.join(1)

    def want[Result](self, viewer: Viewer, job: Job[Result]) -> Snapshot[Result]:
        """Ask for a job, which may already be under way or done."""
        first = self.peek(job) or self._first_snapshot(job)
        with self._changed:
            entry = self._watched.setdefault(job.key, self._unwatched.pop(job.key, _Entry(first)))
            self._viewers[viewer] = None
            if job.key not in viewer.wants:  # a mere redraw tries nothing again
                viewer.wants[job.key] = job
                if time.monotonic() - entry.failed_at > RETRY_AFTER:  # the cause may have passed
                    entry.snapshot = replace(entry.snapshot, error=None)
                    entry.failed_at, entry.deaths = math.inf, 0
                if not entry.snapshot.done:
                    self._changed.notify_all()
        for other in () if entry.snapshot.done else job.inputs:
            self.want(viewer, other)
        return entry.snapshot

    def peek[Result](self, job: Job[Result]) -> Snapshot[Result] | None:
        """How a job stands, if anyone has asked for it lately."""
        with self._changed:
            entry = self._watched.get(job.key) or self._unwatched.get(job.key)
        return entry.snapshot if entry else None

    def forget(self, viewer: Viewer) -> None:
        """Drop all that the viewer asked for. A job that is wanted again goes on where it was."""
        with self._changed:
            viewer.wanted_before, viewer.wants = viewer.wants or viewer.wanted_before, {}

    def wait(self, until: Callable[[], object], timeout: float | None = None) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(until, timeout))

    def are_done(self, jobs: Sequence[Job[Any]]) -> bool:
        return all((snapshot := self.peek(job)) and snapshot.done for job in jobs)

    def follow[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[list[Snapshot[Result]]]:
        """Ask for some jobs, and tell how they stand now and then, and at their end."""
        present = True
        viewer = Viewer(lambda: present)
        try:
            for job in jobs:
                self.want(viewer, job)
            while present:
                ended = self.wait(lambda: self.are_done(jobs), timeout=0.4)
                yield [self._watched[job.key].snapshot for job in jobs]
                present = not ended
        finally:
            present = False

    def place(self, viewer: Viewer) -> int:
        """How many other viewers' turns come first."""
        with self._changed:
            queue = list(dict.fromkeys(who for who, _ in sorted(self._ready(), key=self._rank)))
        return queue.index(viewer) if viewer in queue else 0

    def others_waiting(self, viewer: Viewer) -> bool:
        """Whether an interactive job that this viewer does not share is waiting for a worker."""
        with self._changed:
            waiting = (job for _, job in self._ready() if job.priority < Priority.BACKGROUND)
            return any(job.key not in viewer.wants for job in waiting)

    def viewers(self) -> int:
        return len(self._viewers)

    def audience(self) -> int:
        """How many viewers are waiting for something."""
        with self._changed:
            wanted = (map(self._watched.__getitem__, viewer.wants) for viewer in self._viewers)
            return sum(any(not entry.snapshot.done for entry in entries) for entries in wanted)

    def _first_snapshot[Result](self, job: Job[Result]) -> Snapshot[Result]:
        result = self.cache.get(job.key) if job.stored else None
        snapshot = Snapshot(job, time.monotonic(), result=result, cached=result is not None)
        try:
            if result is None:
                job.check(self.budget_bytes)
        except InputError as error:
            return replace(snapshot, error=str(error))
        return snapshot

    def _ready(self) -> Iterator[tuple[Viewer, Job[Any]]]:
        for viewer in self._viewers:
            for key, job in viewer.wants.items():
                entry = self._watched[key]
                if not (entry.running or entry.snapshot.done) and self.are_done(job.inputs):
                    yield viewer, job

    def _rank(self, turn: tuple[Viewer, Job[Any]]) -> tuple[bool, float, bool, float]:
        viewer, job = turn
        seconds = self._watched[job.key].snapshot.seconds
        usage = viewer.usage()
        if job.priority == Priority.URGENT and seconds == 0:
            usage -= FIRST_FRAME_CREDIT
        if job.priority == Priority.BACKGROUND:  # a sweep finishes one run before the next
            return True, round(usage, 2), False, -seconds
        return False, round(usage, 2), job.priority == Priority.LATER, seconds

    def _serve(self, lane: Lane) -> None:
        with self._preparing:
            lane.prepare()
        while (turn := self._next_turn(lane)) is not None:
            viewer, entry, inputs = turn
            started = time.monotonic()
            try:
                snapshot = self._take_turn(lane, entry, inputs)
            except Exception as error:  # the lane must outlive anything that one job does
                snapshot = replace(entry.snapshot, error=f"The job failed: {one_line(error)}")
            with self._changed:
                spent = time.monotonic() - started
                viewer.charge(spent)
                entry.snapshot = replace(snapshot, seconds=snapshot.seconds + spent)
                entry.running, call = False, self._calls[lane]
                entry.heavy |= call.cpu_seconds > SLOW_SECONDS or bool(
                    call.ending and call.ending.heavy
                )
                self._calls[lane] = Call(ending=call.ending)
                if snapshot.error is not None:
                    entry.failed_at = time.monotonic()
                self._changed.notify_all()

    def _next_turn(self, lane: Lane) -> tuple[Viewer, _Entry, dict[str, Any]] | None:
        is_for_newcomers = self.shared and lane is self.lanes[0] and len(self.lanes) > 1
        while not self._closed:
            if self._calls[lane].ending is not None:
                lane.recover()
                self._calls[lane] = Call()  # the others are watched again while this one imports
                lane.prepare()
            with self._changed:
                self._set_aside_the_unwatched()
                turns = [
                    t for t in self._ready() if not (is_for_newcomers and self._is_heavy(t[1]))
                ]
                if self._closed or self._calls[lane].ending is not None:
                    continue
                if turns:
                    viewer, job = min(turns, key=self._rank)
                    entry, self._calls[lane] = self._watched[job.key], Call(job.key)
                    entry.running = True
                    return viewer, entry, {other.key: self.peek(other) for other in job.inputs}
                if not self._changed.wait(SPARE_SECONDS):
                    lane.use_spare_time()
        lane.close()  # it may have been started anew while the others closed
        return None

    def _is_heavy(self, job: Job[Any]) -> bool:
        return job.heavy or self._watched[job.key].heavy

    def _watch(self) -> None:
        """Time is counted in looks, so that a laptop's sleep is no long call."""
        server = psutil.Process()
        trimmed, untrimmed = server.memory_info().rss, max(UNTRIMMED_BYTES, self.memory_bytes // 20)
        while not self._closed:
            time.sleep(
                passed := LOOK_SECONDS * (1 if any(c.key for c in self._calls.values()) else 4)
            )
            usages = [lane.usage() for lane in self.lanes]
            held = server.memory_info().rss
            if self.shared and held > trimmed + untrimmed:  # garbage must end no call
                give_back_memory()
                held = trimmed = server.memory_info().rss
            spare, trimmed = FULL * self.memory_bytes - held, min(trimmed, held)
            with self._changed:
                calls, present = (
                    list(self._calls.values()),
                    [v for v in self._viewers if v.is_present()],
                )
                for call, usage in zip(calls, usages, strict=True):
                    call.note(passed, usage, any(call.key in viewer.wants for viewer in present))
                is_crowded = (
                    self.shared
                    and calls[0].seconds > 1
                    and not all(self._is_heavy(j) for _, j in self._ready())
                )
                found = endings(calls, spare, self.budget_bytes, is_crowded, self.shared)
                call, ending = next((one for one in found if one[0].usage), (calls[0], None))
                if ending is not None:
                    call.ending = ending
                    self.lanes[calls.index(call)].interrupt()
                    self._changed.notify_all()
                elif (
                    self.shared
                    and not any(c.ending for c in calls)
                    and sum(c.memory for c in calls) > spare
                ):
                    self._let_go()

    def _let_go(self) -> None:
        """It is the server itself that holds too much: first spare results go, then the largest."""
        largest = max(self._watched.values(), key=_Entry.held, default=None)
        if self._unwatched:
            self._unwatched.clear()
        elif largest is not None and largest.held() > LARGE_BYTES:
            error = "It was dropped, because this server has too little memory to keep it."
            largest.snapshot = replace(largest.snapshot, progress=None, result=None, error=error)
            largest.failed_at = time.monotonic()
        else:
            return
        give_back_memory()

    def _take_turn(self, lane: Lane, entry: _Entry, inputs: dict[str, Any]) -> Snapshot[Any]:
        before = entry.snapshot
        job = before.job
        if failed := next((other for other in inputs.values() if other.error), None):
            return replace(before, error=failed.error)
        arguments = with_results(
            job.next_arguments(before.progress), lambda one: one.as_argument(inputs[one.key].result)
        )
        reply = self._perform(lane, entry, arguments)
        if reply.value is None:
            return replace(before, error=reply.error)
        progress, result = job.outcome_of(before.progress, reply.value)
        if result is not None and job.stored:
            self.cache.put(job.key, result)
        return replace(before, progress=progress, result=result)

    def _perform(self, lane: Lane, entry: _Entry, arguments: tuple[Any, ...]) -> Reply:
        """An empty reply means that the worker died, and the slice will be tried again."""
        job = entry.snapshot.job
        try:
            packed = cloudpickle.dumps((job.function, arguments)), job.data.digest
        except Exception as error:
            return Reply(error=f"It cannot be pickled, to be sent to a worker: {one_line(error)}")
        try:
            reply: Reply = lane.executor.submit(perform, *packed).result()
            if reply.needs_data:
                reply = lane.executor.submit(perform, *packed, job.data).result()
        except InputError as refusal:
            return Reply(error=str(refusal))
        except BaseException:  # each executor has its own ways to report a lost call
            call = self._calls[lane]
            call.ending = call.ending or Ending(lost=True)
            entry.deaths += call.ending.lost
            if call.ending.error or entry.deaths < MOST_DEATHS:
                return Reply(error=call.ending.error)
            return Reply(error="Its worker was lost three times running, perhaps out of memory.")
        entry.deaths = 0
        return reply

    def _set_aside_the_unwatched(self) -> None:
        """Only the most recent of the jobs that nobody watches are kept, for going back to."""
        for viewer in [viewer for viewer in self._viewers if not viewer.is_present()]:
            del self._viewers[viewer]
            viewer.wants, viewer.wanted_before = {}, {}
        wanted = {key for v in self._viewers for key in (*v.wants, *v.wanted_before)}
        for key in [k for k, entry in self._watched.items() if not (k in wanted or entry.running)]:
            if (entry := self._watched.pop(key)).weight() <= self._unwatched.maxsize:
                self._unwatched[key] = entry
