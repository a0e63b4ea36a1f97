"""From the keywords of a call in Python to a graph, settings and a model."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from gnnlab.errors import InputError
from gnnlab.graphs.changed import named_apart
from gnnlab.graphs.given import load_as_given
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.loading import load_graph
from gnnlab.inspection.adoption import is_foreign, model_for, own_keywords
from gnnlab.models.base import Model
from gnnlab.models.registry import model_class, models
from gnnlab.settings import GRAPH_SETTINGS, SETTINGS, Settings
from gnnlab.training.plan import Plan, uses


class Request(NamedTuple):
    """Checked before any graph is loaded, which can be slow."""

    model: Any
    keywords: dict[str, Any]  # for its constructor
    settings: Settings

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Request:
        models()  # their own settings count too
        others = dict(values)
        if isinstance(model := others.pop("model", None), str):
            model_class(model)
        keywords = {name: others.pop(name) for name in own_keywords(model, others)}
        for name, value in others.items():
            if value is None and name in SETTINGS and "none" in SETTINGS[name].labels:
                raise InputError(f'{name}=None would mean its default. For none, write "none".')
        return cls(model, keywords, Settings(**others))


class Chooser:
    """It loads each graph once and adopts each module once, however many runs share them."""

    def __init__(self, source: Any, layers: Any = None) -> None:
        self.source, self.layers = source, layers
        self._graphs: dict[object, Graph] = {}
        self._models: dict[object, type[Model]] = {}
        self._namesakes: dict[str, list[object]] = {}

    def chosen(self, request: Request) -> tuple[Graph, Settings, type[Model]]:
        options, foreign = request.settings.only(GRAPH_SETTINGS), is_foreign(request.model)
        if (options, foreign) not in self._graphs:
            load = load_as_given if foreign else load_graph
            self._graphs[options, foreign] = named_apart(load(self.source, **options.given()))
        graph, which = self._graphs[options, foreign], (id(request.model), repr(request.keywords))
        if (which, options) not in self._models:
            source = (
                partial(request.model, **request.keywords) if request.keywords else request.model
            )
            model = model_for(source, graph, self.layers, request.settings.given())
            if foreign:
                self._tell_apart(model, which)
            self._models[which, options] = model
        model = self._models[which, options]
        return graph, request.settings.but(model=model.name), model

    def _tell_apart(self, model: type[Model], which: object) -> None:
        """Two modules of one class would share a name in a sweep's table."""
        namesakes = self._namesakes.setdefault(model.name, [])
        namesakes += [] if which in namesakes else [which]
        if number := namesakes.index(which):
            model.name, model.title = f"{model.name} {number + 1}", f"{model.title} {number + 1}"


def refuse_unused(runs: Sequence[tuple[Plan, Settings]]) -> None:
    """Whoever asks a module for another depth must not be given the same one in silence.

    `runs` have what each was asked for. A setting may stay if it takes effect in any of them.
    """

    def is_unused(name: str, plan: Plan, asked: Settings) -> bool:
        model = plan.model
        is_its_own = model.fixed.get(name) == getattr(asked, name)
        return model.wrapped and not (uses(model, name) or is_its_own)

    for plan, asked in runs[:1]:
        for name in asked.given():
            if all(is_unused(name, *run) for run in runs):
                raise InputError(
                    f"{name} cannot be set for {plan.model.title}. To vary it, pass a class or "
                    "function whose constructor takes it, as PyG's models do."
                )
