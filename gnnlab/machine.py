"""Where things are on this machine, and how much of it gnnlab may use."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from gnnlab.errors import InputError

PACKAGE = Path(__file__).parent
# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
DATA = ROOT / "data"

CGROUP, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# On Linux, PyPI's torch loads CUDA's libraries into every process, with or without a GPU.
CUDA_BYTES = 200_000_000 if find_spec("nvidia") else 0
SERVER_BYTES = 600_000_000 + CUDA_BYTES
IDLE_WORKER_BYTES = 400_000_000 + CUDA_BYTES
BUSY_WORKER_BYTES = 900_000_000 + CUDA_BYTES


def cache_folder() -> Path:
    """The folder for downloads and cached runs."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("GNNLAB_CACHE") or user_cache_path("gnnlab"))


def memory_bytes() -> int:
    """The lowest of physical memory, any container's limit, and GNNLAB_MEMORY."""
    import psutil

    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    try:
        told = float(os.environ.get("GNNLAB_MEMORY") or "inf") * 1e9
    except ValueError as error:
        raise InputError("GNNLAB_MEMORY must be a number of gigabytes, such as 2.7.") from error
    return int(min([psutil.virtual_memory().total, told, *(words[0] for words in limits)]))


def worker_count(most: int = 64) -> int:
    """One worker per core that the container grants, as far as its memory holds them."""
    from loky import cpu_count

    granted = (-(-quota // period) for quota, period in _limits("", "cpu.max"))
    fitting = (memory_bytes() - SERVER_BYTES) // BUSY_WORKER_BYTES
    return max(1, min(most, cpu_count(), fitting, *granted))


def run_budget_bytes(workers: int = 1) -> int:
    """The memory that one run may take while the other workers take as much."""
    share = (memory_bytes() - SERVER_BYTES) // workers - IDLE_WORKER_BYTES
    return max(share, 100_000_000)


def give_back_memory() -> None:
    """glibc keeps what is freed, and Python what is in a cycle."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _limits(controller: str, name: str) -> Iterator[list[int]]:
    """The numbers in that file, for this process's control group and each one above it."""
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.is_file() else []
    groups = [line.split(":", 2) for line in lines]
    own = next((path for _, kinds, path in groups if controller in kinds.split(",")), "/")
    for folder in (inner := Path(own.lstrip("/")), *inner.parents):
        file = CGROUP / controller / folder / name
        if file.is_file() and (words := file.read_text().split())[0].isdigit():
            yield list(map(int, words))
