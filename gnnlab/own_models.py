"""A user's own models, from a Python file on this machine. No page can reach this."""

import _thread
import signal
import sys
import threading
import time
import types
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from os import PathLike
from pathlib import Path

import cloudpickle

from gnnlab.errors import InputError, is_users_code, one_line
from gnnlab.fingerprints import code_digest, digest_of, digest_of_object
from gnnlab.graphs.loading import load_graph
from gnnlab.inspection.adoption import model_for, takes_pygs_keywords
from gnnlab.models.base import register
from gnnlab.models.registry import models
from gnnlab.models.wrapped.wrapper import Wrapper
from gnnlab.run import train
from gnnlab.users_code import users_modules

TRIAL_SECONDS = 20


def load_models(path: str | PathLike[str]) -> list[str]:
    """Run the file, try each model in it on a small graph, and return their names.

    A model is a subclass of `gnnlab.Model` with a name, or a class or function that takes PyG's
    `in_channels`, `hidden_channels`, `num_layers` and `out_channels`.
    """
    file, before = Path(path).resolve(), models()
    module = types.ModuleType("gnnlab_own_models")
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # for the modules beside it
    try:
        with _fresh_imports():
            sys.modules[module.__name__] = module
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
            with _within(TRIAL_SECONDS):
                _adopt_from(module)
            new = [model for name, model in models().items() if before.get(name) is not model]
            if not new:
                raise InputError(
                    "it defines no subclass of gnnlab.Model with a name, and no class or function "
                    "that takes in_channels, hidden_channels, num_layers and out_channels."
                )
            for model in new:
                with _within(TRIAL_SECONDS):
                    layers = train("karate", model=model.name, depth=2, epochs=1).layers
                if layers.empty:
                    raise InputError(f"{model.name} never calls self.keep, so it shows no layers.")
            files = [str(one.__file__) for _, one in sorted(users_modules().items())]
            sources = [Path(one).read_bytes() for one in files if is_users_code(one)]
    except Exception as error:
        cause = one_line(error).removeprefix(file.name)
        raise InputError(f"{path}{cause if cause.startswith(',') else f': {cause}'}") from error
    built_in = code_digest(model_for.__module__, *(one.__module__ for one in models().values()))
    for model in new:
        library = digest_of_object(model.source) if issubclass(model, Wrapper) else ""
        model.file, model.fingerprint = str(path), digest_of(built_in, sources, library)
    return [model.name for model in new]


def _adopt_from(module: types.ModuleType) -> None:
    """What the file only imports may be a part of its own models, and need not work alone."""
    for name, thing in list(vars(module).items()):
        if takes_pygs_keywords(thing) and not name.startswith("_"):
            is_own = isinstance(thing, partial) or thing.__module__ == module.__name__
            title = "" if getattr(thing, "__name__", "") == name else name
            with nullcontext() if is_own else suppress(InputError):
                register(model_for(thing, load_graph("karate"), title=title))


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """A model that loops must not hang the start. Only the main thread can be interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A program started in the background ignores interrupts.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    (timer := threading.Timer(seconds, _thread.interrupt_main)).start()
    began = time.monotonic()
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if time.monotonic() - began < seconds:
            raise
        error = InputError(
            f"a model took over {seconds} s for one epoch on 34 nodes. Does it loop?"
        )
        raise error.with_traceback(interrupt.__traceback__) from None
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _fresh_imports() -> Iterator[None]:
    """Within it, the user's modules are read anew, so that what is hashed is what runs.

    Afterwards they travel to the workers by value, which need no file and can see no later edit.
    """
    earlier, caching = users_modules(), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # it would hide an edit made within the same second
    for name in earlier:
        del sys.modules[name]
    try:
        yield
    finally:
        for name, module in users_modules().items():
            cloudpickle.register_pickle_by_value(module)
            del sys.modules[name]
        sys.modules.update(earlier)
        sys.dont_write_bytecode = caching
