"""The conditions under which a run's arithmetic is fast, and the same every time."""

import ctypes
import platform
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_lock = threading.RLock()


@contextmanager
def one_core(keep_threads: bool = False) -> Iterator[None]:
    """One thread, with denormals flushed and the random state to ourselves; all restored after.

    Sums depend on how threads share them, and one worker per core is the better use anyway.
    With `keep_threads`, torch keeps the threads that it has.
    """
    with (
        _lock,
        _thread_pools().limit(limits=1, user_api="blas"),
        torch.inference_mode(False),
        default_dtype(torch.float32),
    ):
        threads, random_state = torch.get_num_threads(), torch.get_rng_state()
        pythons, numpys = random.getstate(), np.random.get_state()
        flushing = torch.tensor(1e-40).mul(1).item() == 0
        torch.set_num_threads(threads if keep_threads else 1)
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(flushing)
            torch.set_num_threads(threads)
            torch.set_rng_state(random_state)
            random.setstate(pythons)
            np.random.set_state(numpys)


@contextmanager
def default_dtype(dtype: torch.dtype) -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


@cache
def _thread_pools() -> ThreadpoolController:
    _keep_freed_memory()
    return ThreadpoolController()


def _keep_freed_memory() -> None:
    """Stop glibc from returning activations to the kernel, to be faulted in again each epoch."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
