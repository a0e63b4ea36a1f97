"""Lanes that lead to a Dask cluster."""

import logging
import warnings
from concurrent.futures import Executor
from typing import Any

from gnnlab.errors import InputError
from gnnlab.fingerprints import code_digest

CONNECT_SECONDS = 3
USABLE = 0.7  # of a worker's memory: Dask pauses it at 0.8, and kills it at 0.95


class ClusterLane:
    """Dask itself runs a dead worker's call again elsewhere."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.executor: Executor = client.get_executor(pure=False)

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
        self.client.close()


def cluster_lanes(address: str) -> tuple[list[ClusterLane], int]:
    """One lane per worker process, and the least memory that one may use (0 if unlimited)."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In the checkout: pip install ".[cluster]"'
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", message="Sending large graph")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    try:
        client.wait_for_workers(1, timeout=2 * CONNECT_SECONDS)
        # Results are cached under this code's digest, so they must come from this code.
        if set(client.run(code_digest).values()) != {code_digest()}:
            raise ValueError("another version of gnnlab or its libraries is installed")
    except Exception as error:
        client.close()
        cause = "there are none" if isinstance(error, TimeoutError) else error
        raise InputError(f"The workers at {address} cannot be used: {cause}.") from error
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return [ClusterLane(client) for _ in workers], int(
        USABLE * min(w["memory_limit"] or 0 for w in workers)
    )
