"""Lanes that lead to a Dask cluster."""

import logging
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from gnnlab.errors import InputError
from gnnlab.fingerprints import code_digest

CONNECT_SECONDS = 3
USABLE = 0.7  # of a worker's memory: Dask pauses it at 0.8, and kills it at 0.95


class Connection(Executor):
    """To a scheduler, which may restart. A call raises InputError if the cluster cannot take it."""

    def __init__(self, address: str) -> None:
        self.address, self.client = address, _client_at(address)
        self._lock, self._is_open = threading.Lock(), True

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        with self._lock:
            if self._is_open and self.client.status != "running":
                self.client.close()
                self.client = _client_at(self.address)
        executor = self.client.get_executor(pure=False)
        return executor.submit(_on_the_same_code, code_digest(), function, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._is_open = False
            self.client.close()


class ClusterLane:
    """Dask itself runs a dead worker's call again elsewhere."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    def prepare(self) -> None:
        pass

    def recover(self) -> None:
        pass

    def use_spare_time(self) -> None:
        pass

    def usage(self) -> None:
        """Dask watches its workers' memory itself."""

    def interrupt(self) -> None:
        pass

    def close(self) -> None:
        self.executor.shutdown()


def cluster_lanes(address: str) -> tuple[list[ClusterLane], int]:
    """One lane per worker process, and the least memory that one may use (0 if unlimited)."""
    connection = Connection(address)
    client = connection.client
    try:
        client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        client.run(_on_the_same_code, code_digest(), bool)
    except Exception as error:
        client.close()
        cause = "There are none." if isinstance(error, TimeoutError) else error
        raise InputError(f"The workers at {address} cannot be used. {cause}") from error
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return [ClusterLane(connection) for _ in workers], int(
        USABLE * min(w["memory_limit"] or 0 for w in workers)
    )


def _client_at(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In the checkout: pip install ".[cluster]"'
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", message="Sending large graph")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error


def _on_the_same_code(digest: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Results are cached under the caller's digest, and a worker may join at any time."""
    if digest != code_digest():
        raise InputError("A Dask worker has another version of gnnlab or its libraries.")
    return function(*arguments)
