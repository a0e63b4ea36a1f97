"""Hashes of source code, so that a result is kept for exactly as long as the code that made it."""

import hashlib
import re
import sys
import uuid
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from types import CodeType, FunctionType, ModuleType
from typing import Any

from gnnlab.errors import is_users_code
from gnnlab.machine import PACKAGE

_LIBRARIES = ("torch", "numpy", "scipy", "scikit-learn", "openTSNE")
_IMPORT = re.compile(r"^\s*from (gnnlab[\w.]*) import (\([^)]*|.*)", re.M)

# Read once, as near as can be to when it is imported: a later edit is not what runs.
SOURCES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path.read_text("utf-8")
    for path in sorted(PACKAGE.rglob("*.py"))
}


def imported_by(*modules: str) -> set[str]:
    """Those of gnnlab's modules, and all of its others that they import, however indirectly."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) in SOURCES and module not in found:
            found.add(module)
            for package, names in _IMPORT.findall(SOURCES[module]):
                waiting += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return found


@cache
def code_digest(*modules: str) -> str:
    """Changes with the modules' code and the numerical libraries; given none, with any module."""
    names = sorted(imported_by(*modules) if modules else SOURCES)
    return digest_of(_versions(), *(SOURCES[name] for name in names))


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def digest_of_object(value: object) -> str:
    """Changes with its state, and with all of the user's code that it can reach.

    Unlike a pickle's hash, it is the same after a notebook cell is run again.
    """
    try:
        return digest_of(*_described(value, {}))
    except Exception:  # what cannot be told apart from a changed one is never found again
        return uuid.uuid4().hex


def _described(value: Any, seen: dict[int, tuple[int, Any]]) -> Iterator[object]:
    if value is None or isinstance(value, str | bytes | int | float):
        yield value
    elif id(value) in seen:
        yield seen[id(value)][0]
    else:
        if not isinstance(value, tuple | frozenset):  # Python may or may not share equal ones
            seen[id(value)] = len(seen), value  # kept alive, so that its id is not used again
        parts = _parts(value)
        yield type(value).__name__, len(parts)
        for part in parts:
            yield from _described(part, seen)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if type(value) is dict:
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
    if isinstance(value, property | staticmethod | classmethod):
        return [getattr(value, "fget", None) or value.__func__]  # type: ignore[union-attr]
    if hasattr(type(value), "to_dense"):
        return tensor_parts(value)
    if isinstance(value, ModuleType | type) or hasattr(value, "__qualname__"):
        return _parts_of_code(value)
    reduced = value.__reduce_ex__(4)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _parts_of_code(code: Any) -> list[Any]:
    """A library's code is known by its name and version, and a user's by what it says."""
    module = code.__name__ if isinstance(code, ModuleType) else str(getattr(code, "__module__", ""))
    home = sys.modules.get(module)
    name = [module, getattr(code, "__qualname__", "")]
    cells = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
    if home and module != "__main__" and not is_users_code(str(getattr(home, "__file__", ""))):
        package = sys.modules.get(module.split(".")[0])
        owner = getattr(code, "__self__", None)
        return [*name, str(getattr(package, "__version__", "")), owner, *cells]
    if isinstance(code, FunctionType):
        used = {n: code.__globals__[n] for n in _names_in(code.__code__) if n in code.__globals__}
        return [code.__code__, code.__defaults__, code.__kwdefaults__, cells, used]
    if hasattr(code, "__func__"):
        return [code.__func__, code.__self__]
    # Annotations are a function that closes over the whole class, line number and all.
    members = [(n, one) for n, one in vars(code).items() if n != "__annotate_func__"]
    own = {n: one for n, one in members if callable(one) or not n.startswith(("__", "_abc_"))}
    return [*name, getattr(code, "__bases__", ()), own]


def _names_in(code: CodeType) -> list[str]:
    inner = [n for part in code.co_consts if isinstance(part, CodeType) for n in _names_in(part)]
    return [*code.co_names, *inner]


def tensor_parts(tensor: Any) -> list[Any]:
    """All that a torch tensor holds, as plain values."""
    if type(tensor).__name__.startswith("Uninitialized"):
        return []
    stored = [tensor := tensor.detach().cpu()]
    if "sparse" in str(tensor.layout):
        entries = tensor.to_sparse_coo().coalesce()
        stored = [entries.indices(), entries.values()]
    arrays = [one.float() if str(one.dtype).endswith("bfloat16") else one for one in stored]
    hashes = [hashlib.sha256(one.contiguous().numpy().reshape(-1)).digest() for one in arrays]
    return [tuple(tensor.shape), str(tensor.dtype), *hashes]


@cache
def _versions() -> list[str]:
    """Without a build's suffix, such as +cpu, which only Linux has."""
    return [version(library).partition("+")[0] for library in _LIBRARIES]
