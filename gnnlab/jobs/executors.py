"""Lanes: each carries one call at a time to a worker, and outlives that worker's death."""

import os
from concurrent.futures import Executor
from typing import Protocol

import loky

from gnnlab.jobs import worker

_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky would take a large run's activations for a leak, and restart the worker every second.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class Lane(Protocol):
    executor: Executor

    def recover(self) -> None:
        """Be ready again after a call was lost."""

    def close(self) -> None: ...


class LocalLane:
    """A pool of one process, because a death breaks a whole pool."""

    def __init__(self) -> None:
        self.executor: Executor = self._start()

    def recover(self) -> None:
        self.close()
        self.executor = self._start()

    def close(self) -> None:
        self.executor.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]

    @staticmethod
    def _start() -> Executor:
        pool = loky.ProcessPoolExecutor(
            1, initializer=worker.start, initargs=(os.getpid(),), env=_ENVIRONMENT
        )
        pool.submit(worker.warm_up)
        return pool
