"""What runs inside a worker process."""

import logging
import os
import signal
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gnnlab.errors import InputError
from gnnlab.graphs.graph import Graph

GRAPHS_KEPT = 4
_graphs: OrderedDict[str, Graph] = OrderedDict()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    """function(graph, *arguments). The graph travels only when the worker asks for it."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    digest: str
    own_models: tuple[Any, ...] = ()  # classes, which travel by value
    graph: Graph | None = None


@dataclass(frozen=True)
class Reply:
    value: Any = None
    error: str | None = None
    needs_graph: bool = False


def perform(call: Call) -> Reply:
    from gnnlab.models.base import DEFINED
    from gnnlab.training.compute import one_core

    with one_core():
        DEFINED.update({model.name: model for model in call.own_models})
        graph = _graphs.pop(call.digest, call.graph)
        if graph is None:
            return Reply(needs_graph=True)
        _graphs[call.digest] = graph
        if len(_graphs) > GRAPHS_KEPT:
            _graphs.popitem(last=False)
        try:
            return Reply(call.function(graph, *call.arguments))
        except InputError as error:
            return Reply(error=str(error))
        except Exception as error:  # one bad job must not take the worker down
            _log.debug("A job failed", exc_info=True)
            return Reply(error=f"The computation failed: {type(error).__name__}: {error}")


def start(server: int) -> None:
    """Leave Ctrl-C to the server, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(server,), daemon=True).start()


def warm_up() -> None:
    """Import the heavy libraries before anyone waits for them."""
    import openTSNE  # noqa: F401

    from gnnlab.training.run import train

    train("sbm", size=20, epochs=1)


def _exit_with(server: int) -> None:
    import psutil

    try:
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(0)
