"""What every model shares. A subclass with a `name` joins the registry by being defined."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal

from torch import Tensor, nn

from gnnlab.errors import InputError
from gnnlab.models.adjacency import Adjacency
from gnnlab.models.operators import Features, Input, Linear, dropout, pair_norm, relu_dropout
from gnnlab.models.recipe import Recipe
from gnnlab.settings import Settings

Reads = Literal["nothing", "a_hat", "edges", "everything"]
DEFINED: dict[str, type["Model"]] = {}


class Model(nn.Module):
    """Subclasses write `build` and `forward`, and pass each layer's output through `keep`."""

    name: ClassVar[str]
    title: ClassVar[str]
    family: ClassVar[str] = "Your own"
    idea: ClassVar[str] = ""
    paper: ClassVar[str] = ""
    equation: ClassVar[str] = ""  # LaTeX; <alpha>, <1-alpha> and <depth> are filled in
    uses: ClassVar[tuple[str, ...]] = ()  # of "alpha", "beta" and "pair_norm"
    ignores: ClassVar[tuple[str, ...]] = ()  # of "depth" and "hidden"
    plots: ClassVar[tuple[str, ...]] = ()  # of "energy", "gate" and "attention"
    parts: ClassVar[tuple[Any, ...]] = ()  # its building blocks, whose source is shown with it
    # How it reads the graph, which decides the samplers and remedies that apply.
    reads: ClassVar[Reads] = "edges"
    clip: ClassVar[float | None] = None  # the largest size of a gradient's entry
    classroom: ClassVar[Mapping[str, Any]] = {}  # settings for when the user gives none
    # Hidden-width arrays that a layer holds for the backward pass: per node, and per edge.
    footprint: ClassVar[tuple[float, float]] = (4, 0)
    published: ClassVar[Mapping[str, Recipe]] = {}
    # For a user's model: where it came from, and what changes whenever its code may have.
    file: ClassVar[str | None] = None
    fingerprint: ClassVar[str] = ""

    output: Linear

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            cls.name = cls.name.strip().lower()
            cls.title = vars(cls).get("title", cls.__name__)
            if not cls.__module__.startswith("gnnlab.models."):
                if cls.name in DEFINED and not DEFINED[cls.name].fingerprint:
                    raise InputError(f"the name {cls.name!r} belongs to a built-in model.")
                cls.family, cls.file, cls.fingerprint = Model.family, None, uuid.uuid4().hex
            DEFINED[cls.name] = cls

    def __init__(
        self, features: int, classes: int, settings: Settings, extras: Mapping[str, float] = {}
    ) -> None:
        super().__init__()
        self.settings, self.extras = settings, extras
        self.depth, self.alpha = settings.depth, settings.alpha
        self.watcher: Callable[[str, Any], None] | None = None
        self.build(features, settings.hidden, classes)

    def build(self, features: int, hidden: int, classes: int) -> None:
        """Create the weights."""
        raise NotImplementedError("the model has no build method")

    def forward(self, x: Features, adj: Adjacency) -> Tensor:
        """The logits, one row per node."""
        raise NotImplementedError("the model has no forward method")

    def keep(self, h: Input) -> Input:
        """Mark h as the next layer's embeddings. The first call is layer 0."""
        self.show("layer", h)
        return h

    def show(self, name: str, value: Any) -> None:
        """Offer a value, such as attention weights, to whoever is inspecting the model."""
        if self.watcher is not None:
            self.watcher(name, value)

    def drop(self, h: Input) -> Input:
        return dropout(h, self.settings.dropout) if self.training else h

    def relu_drop(self, h: Tensor) -> Tensor:
        """ReLU, and the next layer's dropout with it: faster than one after the other."""
        return relu_dropout(h, self.settings.dropout) if self.training else h.relu_()

    def norm(self, h: Tensor) -> Tensor:
        return pair_norm(h) if self.settings.pair_norm else h

    def classify(self, h: Tensor, drop: bool = True) -> Tensor:
        """The output layer. What it reads counts as the last representation."""
        self.show("representation", h)
        return self.output(self.drop(h) if drop else h)

    def weight_decay(self, parameter: str) -> float:
        """The L2 penalty on the parameter of that name."""
        return self.settings.weight_decay

    def gains(self) -> list[float] | None:
        """Each layer's largest singular value, where Oono and Suzuki's bound covers the model."""
        return None

    def penalty(self) -> Tensor | None:
        """A further term of the training loss."""
        return None


def widths(features: int, hidden: int, classes: int, depth: int) -> list[tuple[int, int]]:
    """Inputs and outputs of each layer in a stack that ends at the logits."""
    sizes = [features, *[hidden] * (depth - 1), classes]
    return list(zip(sizes, sizes[1:], strict=False))  # noqa: RUF007
