"""Make a model of a user's module, or of the class or function that builds one."""

import inspect
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

from torch import nn

from gnnlab.compute import one_core
from gnnlab.errors import InputError
from gnnlab.fingerprints import code_digest, digest_of, digest_of_object
from gnnlab.graphs.graph import Graph
from gnnlab.inspection.walks import measured_propagation
from gnnlab.models.base import OWN, Model
from gnnlab.models.registry import model_class, models
from gnnlab.models.wrapped.copying import cpu_copy
from gnnlab.models.wrapped.wrapper import KEYWORDS, Wrapper
from gnnlab.settings import COMMON_SETTINGS, NORMS, SETTINGS, Settings
from gnnlab.training.network import Network
from gnnlab.training.plan import resolve
from gnnlab.users_code import parameters_of

SIZES = ("in_channels", "hidden_channels", "num_layers", "out_channels")
_SHAPING = ("depth", "hidden", "init", "activation", *NORMS)  # only a module can apply them
LEARNING_RATE = 0.01  # the usual one of PyG's users; the classroom's suits gnnlab's own models
TRIAL_DEPTH = 6  # deep enough for a skip over two hidden layers to show


def is_foreign(model: Any) -> bool:
    """Whether it needs adopting."""
    is_ours = isinstance(model, type) and issubclass(model, Model)
    return not (model is None or isinstance(model, str) or is_ours)


def model_for(
    model: Any, graph: Graph, layers: Any = None, asked: Collection[str] = (), title: str = ""
) -> type[Model]:
    """For anything that `model=` takes. `asked` are the settings that the user gave."""
    if is_foreign(model):
        return _adopted(model, graph, _layer_names(model, layers), asked, title)
    if layers is not None:
        raise InputError("layers= is for a torch module of your own: gnnlab's models mark theirs.")
    if not isinstance(model, type):
        return model_class(model or "gcn")
    if "name" not in vars(model):
        raise InputError(f"{model.__name__} needs a `name`, as every gnnlab.Model does.")
    return model


def own_keywords(model: Any, names: Iterable[str]) -> list[str]:
    """Those that its constructor takes, unless they are gnnlab's to apply, or typos of such."""
    if not is_foreign(model) or isinstance(model, nn.Module):
        return []
    named, takes_any = _parameters(model)
    return [
        name
        for name in names
        if (name in named and (name in _SHAPING or name not in COMMON_SETTINGS))
        or (takes_any and not get_close_matches(name, SETTINGS, cutoff=0.8))
    ]


def takes_pygs_keywords(thing: Any) -> bool:
    """Whether it is a class or function that takes PyG's keywords."""
    is_maker = inspect.isfunction(thing) or isinstance(thing, partial)
    if not (is_maker or (isinstance(thing, type) and issubclass(thing, nn.Module))):
        return False
    taken = _parameters(thing)[0].keys() & SIZES
    return len(taken) > 2 and {"in_channels", "out_channels"} <= taken


def _adopted(
    source: Any, graph: Graph, layers: tuple[str, ...], asked: Collection[str], title: str
) -> type[Model]:
    if isinstance(source, Model):
        raise InputError(
            "That is one of gnnlab's own models: name it, or use the Run that made it."
        )
    if not callable(source):
        raise InputError(
            "model must be a name, a torch module, or a class or function that builds one, not "
            f"{str(source)[:40]!r}."
        )
    model: Any = type("Wrapper", (Wrapper,), {})  # without a name it stays out of the registry
    model.name, model.title = _names(source, title)
    model.idea = (inspect.getdoc(_maker(source)) or "").split("\n\n")[0][:200]
    model.named_layers, model.defaults = layers, {"lr": LEARNING_RATE}
    with one_core():
        if isinstance(source, nn.Module):
            source = _copied(source, model.title)
        else:
            _read_constructor(model, source, asked)
        taken = {KEYWORDS[keyword] for keyword in model.keywords if keyword in KEYWORDS}
        model.source, model.uses = (source,), tuple(sorted(taken))
        model.ignores = tuple(sorted({"depth", "hidden", "dropout"} - taken))
        _survey(model, graph)
    facts = model.keywords, layers, model.walk, model.fixed
    model.fingerprint = digest_of(code_digest(__name__), digest_of_object(source), facts)
    return model


def _read_constructor(model: Any, source: Any, asked: Collection[str]) -> None:
    """A keyword that a `partial` has bound stays bound, and a default stays the default."""
    named, takes_any = _parameters(source)
    keywords = [
        keyword
        for keyword in dict.fromkeys((*SIZES, *KEYWORDS))
        if keyword not in getattr(source, "keywords", {})
        and (keyword in named or (takes_any and keyword in SIZES))
    ]
    if takes_any and "dropout" in asked and "dropout" not in named:
        keywords.append("dropout")
    model.keywords = tuple(keywords)
    plain = (one for one in named.values() if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL))
    if needed := [
        one.name for one in plain if one.default is one.empty and one.name not in keywords
    ]:
        raise InputError(
            f"{model.title} needs {', '.join(needed)}, but gnnlab passes {', '.join(SIZES)}. Use "
            "those names, or pass a module that is built already."
        )
    for keyword in named.keys() & KEYWORDS.keys() & set(keywords):
        if isinstance(named[keyword].default, int | float):
            model.defaults[KEYWORDS[keyword]] = named[keyword].default


def _survey(model: Any, graph: Graph) -> None:
    """Build it once, to see that it works and how it propagates."""
    plan = resolve(graph, Settings(depth=TRIAL_DEPTH), model)
    network = Network(graph, plan)
    assert isinstance(network.model, Wrapper)
    if network.model.drew_at_random:  # which lazy weights do too, but only once
        model.is_random = not network.evaluate().logits.equal(network.evaluate().logits)
    found = measured_propagation(network.model, graph, network.full.x, network.full.adj)
    follows_depth = "depth" not in model.ignores
    model.fixed = {} if follows_depth else {"depth": found.depth}
    if found.alpha is not None and "alpha" not in model.uses:
        model.fixed["alpha"] = found.alpha
    as_asked = found.depth == TRIAL_DEPTH or found.walk == "none" or not follows_depth
    if as_asked and found.alpha in (None, model.fixed.get("alpha", plan.settings.alpha)):
        model.walk = found.walk


def _copied(module: nn.Module, title: str) -> nn.Module:
    try:
        return cpu_copy(module)
    except Exception as error:
        raise InputError(
            f"{title} cannot be copied, and gnnlab works on a copy: {error}"
        ) from error


def _maker(source: Any) -> Any:
    """The class or function that the user wrote or imported."""
    source = getattr(source, "_orig_mod", getattr(source, "func", source))
    return source if inspect.isclass(source) or inspect.isroutine(source) else type(source)


def _names(source: Any, title: str) -> tuple[str, str]:
    """Its name, which is never a built-in model's, and its title."""
    maker = _maker(source)
    is_pygs = not title and maker.__module__.startswith("torch_geometric")
    bound = {} if title else getattr(source, "keywords", {})
    title = title or maker.__name__.replace("<lambda>", "Model")
    name = title.lower()
    clashes = name in models() and models()[name].family != OWN
    if clashes:
        name = f"{'pyg' if is_pygs else 'my'}-{name}"
    title = f"PyG {title}" if is_pygs else f"Your {title}" if clashes else title
    if options := " ".join(f"{keyword}={_brief(value)}" for keyword, value in bound.items()):
        return f"{name} {options}".lower(), f"{title} ({options})"
    return name, title


def _brief(value: Any) -> str:
    return str(value)[:30] if not callable(value) else _maker(value).__name__


def _parameters(source: Any) -> tuple[Mapping[str, inspect.Parameter], bool]:
    """Its named parameters, and whether it takes any other keyword."""
    try:
        listed = parameters_of(source)
    except TypeError, ValueError:
        return {}, False
    takes_any = any(one.kind is one.VAR_KEYWORD for one in listed.values())
    return listed, takes_any and getattr(source, "__init__", None) is not nn.Module.__init__


def _layer_names(source: Any, layers: Any) -> tuple[str, ...]:
    """`layers` holds names, or the submodules themselves."""
    listed = [] if layers is None else [layers] if isinstance(layers, str) else layers
    if not isinstance(listed, Iterable):
        listed = [listed]
    parts = source.named_modules() if isinstance(source, nn.Module) else ()
    names = {id(part): name for name, part in parts}
    found = [layer if isinstance(layer, str) else names.get(id(layer)) for layer in listed]
    if not all(found):
        raise InputError('layers must list submodules of the model, or their names: ["conv1"].')
    return tuple(filter(None, found))
