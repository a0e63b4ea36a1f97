"""A user's own models, from a Python file on this machine. No page can reach this."""

import hashlib
import sys
import traceback
import types
from os import PathLike
from pathlib import Path

from gnnlab.errors import InputError
from gnnlab.models.registry import models
from gnnlab.training.run import train


def load_models(path: str | PathLike[str]) -> list[str]:
    """Run the file, try each model that it defines on a small graph, and return their names."""
    file, before = Path(path), models()
    module = types.ModuleType("gnnlab_own_models")
    module.__file__ = str(file.resolve())
    try:
        source = file.read_bytes()
        sys.modules[module.__name__] = module
        exec(compile(source, module.__file__, "exec"), vars(module))
        new = [model for name, model in models().items() if before.get(name) is not model]
        if not new:
            raise InputError("it defines no subclass of gnnlab.Model with a name.")
        for model in new:
            model.file, model.fingerprint = str(path), hashlib.sha256(source).hexdigest()
            run = train("karate", model=model.name, depth=2, epochs=1)
            if run.layers.empty:
                raise InputError(f"{model.name} never calls self.keep, so it shows no layers.")
    except Exception as error:
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename == module.__file__
        ]
        line = f", line {frames[-1].lineno}" if frames else ""
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{line}: {kind}{error}") from error
    finally:
        # Out of sys.modules, its classes travel to the workers by value: they need no file there.
        sys.modules.pop(module.__name__, None)
    return [model.name for model in new]
