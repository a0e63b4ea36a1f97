"""What every model shares. A subclass with a `name` joins the registry by being defined."""

import uuid
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor, nn

from gnnlab.errors import InputError
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.kernels.dropout import dropout
from gnnlab.models.kernels.sparse import Features
from gnnlab.models.layers import Linear
from gnnlab.models.pyg import feed_tensors, homes_for_layers
from gnnlab.models.trace import show_layer, show_representation
from gnnlab.settings import COMMON_SETTINGS, SETTINGS, Setting, Settings

type Reads = Literal["nothing", "a_hat", "edges", "everything"]
type Walk = Literal["none", "plain", "teleport", "skips", "unknown"]
OWN = "Your own"
DEFINED: dict[str, type[Model]] = {}


class Model(nn.Module):
    """Subclasses write `build` and `forward`, and pass each layer's output through `keep`."""

    name: ClassVar[str]
    title: ClassVar[str]
    family: ClassVar[str] = OWN
    idea: ClassVar[str] = ""
    paper: ClassVar[str] = ""
    equation: ClassVar[str] = ""  # LaTeX; <alpha>, <1-alpha> and any other setting are filled in
    last_layer: ClassVar[str] = ""  # its equation, where that differs from the others'
    uses: ClassVar[tuple[str, ...]] = ()  # of the settings that not every model has
    ignores: ClassVar[tuple[str, ...]] = ()  # of "depth", "hidden" and "dropout"
    least_depth: ClassVar[Mapping[str, int]] = {}  # below which a setting has no effect
    plots: ClassVar[tuple[str, ...]] = ()  # of "energy", "gate" and "attention"
    # How it reads the graph, which decides the samplers and remedies that apply.
    reads: ClassVar[Reads] = "edges"
    # How its layers weigh walks of each length, which a diagnosis repeats without the weights.
    walk: ClassVar[Walk] = "unknown"
    jumps: ClassVar[bool] = False  # its classifier reads every layer
    hyperparameters: ClassVar[dict[str, Setting[Any]]] = {}  # its attributes that are Settings
    # For a user's model: where it came from, and what changes whenever its code may have.
    file: ClassVar[str | None] = None
    fingerprint: ClassVar[str] = ""
    # For a wrapped module: its own defaults, and the settings that are built into it.
    wrapped: ClassVar[bool] = False
    is_random: ClassVar[bool] = False  # even in evaluation mode
    defaults: ClassVar[Mapping[str, Any]] = {}
    fixed: ClassVar[Mapping[str, Any]] = {}

    output: Linear

    def __init_subclass__(cls) -> None:
        own = {name: one for name, one in vars(cls).items() if isinstance(one, Setting)}
        inherited = {
            name: one for name, one in cls.hyperparameters.items() if name not in vars(cls)
        }
        cls.hyperparameters = inherited | own
        if "name" in vars(cls):
            register(cls)

    def __init__(self, features: int, classes: int, settings: Settings) -> None:
        super().__init__()
        self.settings, self.depth, self.alpha = settings, settings.depth, settings.alpha
        vars(self).update(settings.only(self.hyperparameters).given())
        with homes_for_layers():
            self.build(features, settings.hidden, classes)

    def build(self, features: int, hidden: int, classes: int) -> None:
        """Create the weights."""
        raise NotImplementedError("the model has no build method")

    def prepare(self, x: Features, adj: Adjacency) -> None:
        """Before its weights are read or filled in: make any PyG layers inside it work."""
        feed_tensors(self)
        if any(map(nn.parameter.is_lazy, self.parameters())):
            with torch.no_grad():
                self.eval()(x, adj)

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        """The logits, one row per node."""
        raise NotImplementedError("the model has no forward method")

    def keep[H: Features](self, h: H) -> H:
        """Mark h as the next layer's embeddings. The first call is layer 0."""
        show_layer(h)
        return h

    def drop[H: Features](self, h: H) -> H:
        return dropout(h, self.settings.dropout) if self.training else h

    def classify(self, h: Tensor) -> Tensor:
        """Dropout and the output layer. What they read counts as the last representation."""
        show_representation(h)
        return self.output(self.drop(h))

    @staticmethod
    def chance_to_stay(settings: Settings) -> float:
        """The chance that a step of its teleporting walk stays where it is."""
        return 0.0

    def gains(self) -> list[float] | None:
        """Each layer's largest singular value, where Oono and Suzuki's bound covers the model."""
        return None

    def penalty(self) -> Tensor | None:
        """A further term of the training loss."""
        return None


def register(model: type[Model]) -> None:
    model.name = model.name.strip().lower()
    model.title = vars(model).get("title", model.__name__)
    if model.wrapped or not model.__module__.startswith("gnnlab.models."):
        from gnnlab.models.registry import models

        if model.name in models() and DEFINED[model.name].family != OWN:
            raise InputError(f"the name {model.name!r} belongs to a built-in model.")
        model.family, model.file, model.fingerprint = OWN, None, uuid.uuid4().hex
    others = [other for other in DEFINED.values() if other.name != model.name]
    if model.title in (other.title for other in others):  # legends tell models apart by title
        model.title = f"{model.title} ({model.name})"
    for name, setting in model.hyperparameters.items():
        rivals = [o.title for o in others if o.hyperparameters.get(name, setting) != setting]
        if rivals or name in COMMON_SETTINGS:
            owner = rivals[0] if rivals else "gnnlab"
            raise InputError(f"{owner} has another setting called {name!r}. Rename yours.")
    SETTINGS.update(model.hyperparameters)
    DEFINED[model.name] = model
