"""What runs inside a worker process."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import psutil
from cachetools import LRUCache

from gnnlab.errors import InputError, one_line

NEEDED_AT_ONCE, NEEDED_LATER = "gnnlab.experiments.run_jobs", "openTSNE"
NICENESS = 5
KEPT_BYTES = 60_000_000  # or one piece of data, however large
_data: LRUCache[str, Any] = LRUCache(KEPT_BYTES, lambda one: min(one.size_in_bytes + 1, KEPT_BYTES))


@dataclass(frozen=True)
class Reply:
    value: Any = None
    error: str | None = None
    needs_data: bool = False


def perform(call: bytes, digest: str, data: Any = None) -> Reply:
    """function(data, *arguments). The data travels only when the worker asks for it.

    `call` is the function and its arguments as the scheduler pickled them, so that a failure
    to unpack them is an error like any other, and not a lost worker.
    """
    from gnnlab.compute import one_core

    with one_core():
        if (data := _data.get(digest, data)) is None:
            return Reply(needs_data=True)
        _data[digest] = data
        try:
            function, arguments = pickle.loads(call)
            return Reply(function(data, *arguments))
        except InputError as error:
            return Reply(error=one_line(error))
        except Exception as error:  # one bad job must not take the worker down
            return Reply(error=f"The computation failed: {one_line(error)}")


def start(server: int) -> None:
    """Leave Ctrl-C to the server, give way to it and to a browser, and never outlive it."""
    process = psutil.Process()
    with suppress(psutil.Error):
        process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", process.nice() + NICENESS))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", FutureWarning)  # the user's own imports have said these once
    threading.Thread(target=_exit_with, args=(server,), daemon=True).start()


def load(module: str) -> None:
    """Import heavy libraries before anyone waits for them. The first are there for good."""
    is_first = "torch" not in sys.modules
    gc.disable()  # a fifth of the time would go on searching their objects for garbage
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 20)  # else each file call of another thread waits that long
    try:
        import_module(module)
        if is_first:
            gc.freeze()  # else every full search would stop the process for most of a second
    finally:
        sys.setswitchinterval(usual)
        gc.enable()


def _exit_with(server: int) -> None:
    try:
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(0)
