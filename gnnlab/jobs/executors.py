"""Lanes: each carries one call at a time to a worker, and outlives that worker's death."""

import os
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from typing import Protocol

import loky
import psutil

from gnnlab.jobs import worker
from gnnlab.jobs.watch import Usage

ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky would take a large run's activations for a leak, and restart the worker every second.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
    # Before 2.38, glibc caches the offcuts of aligned blocks, and so cannot use a freed tensor's
    # room for the next: a deep run took ten times its size.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
}


class Lane(Protocol):
    executor: Executor

    def prepare(self) -> None:
        """Return once it can answer a first call at once."""

    def recover(self) -> None:
        """Have a worker again after a call was lost."""

    def use_spare_time(self) -> None:
        """Prepare for later calls, without waiting for that."""

    def usage(self) -> Usage | None:
        """Its worker's, where that can be seen."""

    def interrupt(self) -> None:
        """End its worker, and with that its call."""

    def close(self) -> None: ...


class LocalLane:
    """A pool of one process, because a death breaks a whole pool."""

    _process: psutil.Process | None

    def __init__(self) -> None:
        self.executor: Executor = self._start()

    def prepare(self) -> None:
        wait(self._load(worker.NEEDED_AT_ONCE))  # meanwhile, the other lanes take the calls

    def recover(self) -> None:
        self.close()
        self.executor = self._start()

    def use_spare_time(self) -> None:
        self._load(worker.NEEDED_LATER)

    def close(self) -> None:
        self.executor.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]

    def usage(self) -> Usage | None:
        with suppress(psutil.Error):
            if self._process is not None:
                memory = self._process.memory_info()
                # The libraries' pages are shared, and counted with the server's.
                own = memory.rss - getattr(memory, "shared", 0)
                return Usage(own, sum(self._process.cpu_times()[:2]))
        return None

    def interrupt(self) -> None:
        with suppress(psutil.Error):
            if self._process is not None:
                self._process.kill()

    def _load(self, module: str) -> list[Future[None]]:
        with suppress(RuntimeError):  # it is closed, or dead until the next call finds that out
            return [self.executor.submit(worker.load, module)]
        return []

    def _start(self) -> Executor:
        def started(reply: Future[int]) -> None:
            with suppress(Exception):  # it may have been closed or killed since
                self._process = psutil.Process(reply.result())

        self._process = None
        pool = loky.ProcessPoolExecutor(
            1, initializer=worker.start, initargs=(os.getpid(),), env=ENVIRONMENT
        )
        pool.submit(os.getpid).add_done_callback(started)
        return pool
