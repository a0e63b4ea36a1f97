"""A model as a student reads it: its equation with today's numbers, and the code that runs."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from gnnlab.models.base import Model
from gnnlab.models.wrapped.wrapper import Wrapper
from gnnlab.settings import NORMS, SETTINGS, Settings

_NOT_THE_IDEA = re.compile(
    r"gnnlab\.(?!models)|gnnlab\.models\.(adjacency|base|layers|pyg|trace|kernels)"
)
_STARTS = {"he": "He's", "orthogonal": "orthogonal", "identity": "the identity"}


def equation(model: type[Model], settings: Settings) -> str:
    """The activation and the normalisations are those that ran, and so are the numbers."""
    text, depth = model.equation, settings.depth
    if model.last_layer:
        earlier = rf"{text} \quad (l \lt {depth}) \\ " if depth > 1 else ""
        text = rf"\begin{{gathered}} {earlier}{model.last_layer} \end{{gathered}}"
    if settings.init != "glorot" and depth > 2:
        start = rf"\\ W_l \text{{ starts as {_STARTS[settings.init]} for }} 1 \lt l \lt {depth}"
        text = text.replace(r"\end{gathered}", rf"{start} \end{{gathered}}")
    for name, value in settings.given().items():
        if isinstance(value, int | float):
            for form, number in ((name, value), (f"1-{name}", 1 - value), (f"{name}-1", value - 1)):
                text = text.replace(f"<{form}>", np.format_float_positional(number, 8, trim="-"))
    functions = {"norm": [SETTINGS[name].title for name in NORMS if getattr(settings, name)]}
    sigma = SETTINGS["activation"].labels[settings.activation]
    functions["sigma"] = [] if settings.activation == "none" else [sigma]
    while found := re.search(r"<(norm|sigma): ([^<>]*)>", text):
        inner = found[2]
        for function in functions[found[1]]:
            inner = rf"\mathrm{{{function}}}\big({inner}\big)"
        text = text[: found.start()] + inner + text[found.end() :]
    return text


def source(model: type[Model]) -> str:
    """The model's methods, `forward` first, and then the helpers that they use."""
    if issubclass(model, Wrapper):
        used = [maker := getattr(model.source[0], "func", model.source[0])]
        _add_helpers(maker, used, maker)
        return "\n\n".join(map(_source_of, used))
    members = {
        name: member
        for parent in reversed(model.__mro__[: model.__mro__.index(Model)])
        for name, member in vars(parent).items()
        if name not in ("layer_use", "gains")  # they measure the model, and are no part of it
    }
    order = sorted(members, key=lambda name: (name != "forward", name == "build"))
    methods = [members[name] for name in order if inspect.isfunction(members[name])]
    helpers: list[Any] = [one for one in members.values() if inspect.isclass(one)]
    for code in (*methods, *helpers):
        _add_helpers(code, helpers, model)
    own = f"class {model.__name__}:\n" + "\n".join(map(_source_of, methods))
    return "\n\n".join([own, *(_source_of(one) for one in helpers)])


def _add_helpers(code: Any, helpers: list[Any], model: Any) -> None:
    for used in _used_by(code):
        module = getattr(used, "__module__", "") or ""
        is_ours = module.startswith("gnnlab.") or module == model.__module__
        is_code = inspect.isfunction(used) or inspect.isclass(used)
        if is_code and is_ours and not _NOT_THE_IDEA.match(module) and used not in helpers:
            helpers.append(used)
            _add_helpers(used, helpers, model)


def _used_by(code: Any) -> Iterator[Any]:
    if inspect.isclass(code):
        yield from code.__bases__
        members = (getattr(member, "__func__", member) for member in vars(code).values())
        for method in filter(inspect.isfunction, members):
            yield from _used_by(method)
    elif inspect.isfunction(code):
        inner = [part for part in code.__code__.co_consts if isinstance(part, CodeType)]
        yield from (
            code.__globals__.get(n) for part in (code.__code__, *inner) for n in part.co_names
        )


@cache
def _source_of(code: Any) -> str:
    try:
        return inspect.getsource(code)
    except OSError, TypeError:  # a class from a user's file, which is no importable module
        methods = [_source_of(m) for m in vars(code).values() if inspect.isfunction(m)]
        return f"class {code.__name__}:\n" + "\n".join(methods)
