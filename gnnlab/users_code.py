"""A user's own Python code: which it is, what it takes, and how it reaches the workers."""

import inspect
import sys
import types
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import cloudpickle

from gnnlab.errors import is_generated, is_users_code


def users_modules() -> dict[str, types.ModuleType]:
    """With those that PyG has generated for their layers."""
    files = {
        name: str(getattr(m, "__dict__", {}).get("__file__"))
        for name, m in sys.modules.copy().items()
    }
    return {
        name: sys.modules[name]
        for name, file in files.items()
        if is_generated(file) or (is_users_code(file) and not name.startswith("__"))
    }


def parameters_of(code: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Annotations may name what only a type checker imports, so they stay unresolved."""
    return inspect.signature(code, annotation_format=Format.FORWARDREF).parameters


@contextmanager
def sent_by_value() -> Iterator[None]:
    """Within it, workers get the code that is loaded here, and not what its file says by now."""
    known = cloudpickle.list_registry_pickle_by_value()
    added = {m.__name__: m for name, m in users_modules().items() if name == m.__name__}
    modules = [module for name, module in added.items() if name not in known]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
