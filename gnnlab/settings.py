"""Every setting, once. Keywords, flags, URL parameters, sliders and cache keys follow from it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, Literal, Self

from pydantic import TypeAdapter

from gnnlab.errors import InputError

MAX_NODES = 200_000
MAX_DEPTH = 64
MAX_TEXT = 1_000
SAMPLERS = {"neighbor": "GraphSAGE", "fastgcn": "FastGCN", "vrgcn": "VR-GCN"}
NORMS = ("batch_norm", "layer_norm", "pair_norm")  # in the order in which they apply
WORDS = tuple[str, ...]  # given as a list, or as text with commas

type Group = Literal["graph", "file", "model", "training", "variation", "other"]


@dataclass
class Setting[Value]:
    """A value that a user may choose: a number within bounds, a switch, or one of some words.

    As an attribute of a `gnnlab.Model`, it is a hyper-parameter of that model's own.
    """

    default: Value
    title: str = ""
    help: str = ""
    _: KW_ONLY
    low: float | None = None
    high: float | None = None
    step: float | None = None
    # The words, perhaps each with its label; or, if they can grow, what gives those.
    choices: Mapping[str, str] | Iterable[str] | Callable[[], Mapping[str, str]] = ()
    kind: Any = None  # its type, where the default does not show that
    group: Group = "model"
    typed: bool = False  # a box to type in, and not a slider
    optional: bool = False  # it has an effect only on the models that list it in `uses`
    name: str = field(default="", init=False)

    def __post_init__(self) -> None:
        fractions = any(isinstance(n, float) for n in (self.default, self.low, self.high))
        self.kind = self.kind or (float if fractions else type(self.default))
        if self.kind in (int, float) and (self.low is None or self.high is None):
            raise InputError("a Setting that is a number needs the bounds low and high.")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.title = name, self.title or name.replace("_", " ").capitalize()

    def __get__(self, holder: object, owner: type) -> Value:
        """Only asked while the setting is unset: a holder's own value hides its class's."""
        return self.default

    @property
    def labels(self) -> Mapping[str, str]:
        if callable(self.choices):
            return self.choices()
        if isinstance(self.choices, Mapping):
            return self.choices
        return {word: word.capitalize() for word in self.choices}

    def parse(self, given: Any) -> Value:
        """The value that a user means, also by text."""
        if self.kind == WORDS:
            parts = (
                given
                if isinstance(given, Iterable) and not isinstance(given, str)
                else re.split(",(?! sheet )", str(given))
            )
            given = [str(part).strip() for part in parts if str(part).strip()]
        try:
            value = _adapter(self.kind).validate_python(given)
        except ValueError:
            value = None
        if self.labels:
            value = {word.lower(): word for word in self.labels}.get(str(given).strip().lower())
        elif isinstance(value, str) and len(value) > MAX_TEXT:
            raise InputError(f"{self.name} must be at most {MAX_TEXT:,} characters long.")
        if value is None or (self.low is not None and not self.low <= value <= self.high):
            raise InputError(f"{self.name} must be {self._wanted()}, not {str(given)[:40]!r}.")
        return value

    def _wanted(self) -> str:
        if self.labels:
            return f"one of {', '.join(self.labels)}"
        if self.kind is int:
            return f"a whole number from {self.low} to {self.high}"
        if self.kind is float:
            return f"a number from {self.low:g} to {self.high:g}"
        return "true or false" if self.kind is bool else "text"


_adapter = cache(TypeAdapter)


def share(default: float, title: str, help_text: str, **more: Any) -> Setting[float]:
    return Setting(default, title, help_text, **{"low": 0.0, "high": 1.0, **more})


def _words(title: str, help_text: str) -> Setting[tuple[str, ...] | None]:
    return Setting(None, title, help_text, kind=WORDS, group="file")


class Values:
    """Some settings' values: checked, frozen, and aware of which were set. None means unset."""

    declared: ClassVar[dict[str, Setting[Any]]]

    def __init_subclass__(cls) -> None:
        cls.declared = {n: one for n, one in vars(cls).items() if isinstance(one, Setting)}

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            if name not in self.declared:
                raise InputError(unknown("setting", name, self.declared))
            if value is not None:
                vars(self)[name] = self.declared[name].parse(value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{name} cannot be changed. Make a copy with but({name}=…).")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(frozenset(vars(self).items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(vars(self).items())})"

    def given(self) -> dict[str, Any]:
        """The settings that were set, in their declared order."""
        own = vars(self)
        return {name: own[name] for name in self.declared if name in own} | own

    def but(self, **changes: Any) -> Self:
        """A copy with some settings changed; None unsets one."""
        copy = type(self)(**changes)
        vars(copy).update({n: value for n, value in vars(self).items() if n not in changes})
        return copy

    def only(self, names: Iterable[str]) -> Self:
        """A copy in which all other settings are unset."""
        copy = type(self)()
        vars(copy).update({name: vars(self)[name] for name in names if name in vars(self)})
        return copy


class Settings(Values):
    """One run. A setting left unset takes its recipe's value; see `training.plan.resolve`."""

    graph: Setting[str | tuple[str, ...]] = Setting(
        "cora", "Graph", "The graph to learn on.", kind=str | tuple[str, ...], group="other"
    )
    homophily = share(
        0.8, "Homophily", "Share of the block model's edges that stay in a class.", group="graph"
    )
    bridge = Setting(1, "Bridge", "Edges between two cliques.", low=0, high=100, group="graph")
    distance = Setting(
        6,
        "Distance",
        "Hops from a chain's labelled end to its source.",
        low=1,
        high=32,
        group="graph",
    )
    size = Setting(
        600, "Nodes", "Nodes in a generated graph.",
        low=3, high=MAX_NODES, step=50, typed=True, group="graph",
    )  # fmt: skip
    split = Setting(
        0, "Split", "Which of a graph's published splits to use.", low=0, high=99, group="graph"
    )
    label: Setting[str | None] = Setting(
        None, "Class column", "A file's class column, 'communities' to detect them, or 'none'.",
        kind=str, group="file",
    )  # fmt: skip
    id_column: Setting[str | None] = Setting(
        None,
        "Id column",
        "The node table's id column, or row0 or row1 if each row is a node.",
        kind=str,
        group="file",
    )
    feature_columns = _words("Feature columns", "The node table's feature columns.")
    ends = _words("Ends", "The edge table's two id columns, by name or number; or matrix or lists.")
    edge_table: Setting[str | None] = Setting(
        None, "Edge table", "The file or sheet that holds the edges.", kind=str, group="file"
    )
    header = _words("Header row", "Its number, or 0 for none. For one table: FILE=0.")
    separator = _words(
        "Separator", "comma, semicolon, tab, pipe or space. For one table: FILE=tab."
    )
    decimal = _words("Decimal mark", "point or comma. For one table: FILE=comma.")

    model = Setting("gcn", "Model", "The model to train.", group="other")
    depth = Setting(2, "Depth", "Graph layers, or propagation steps.", low=1, high=MAX_DEPTH)
    alpha = share(
        0.1, "α", "Initial residual or teleport: the share of layer 0 mixed into every layer.",
        optional=True,
    )  # fmt: skip
    beta = share(
        0.405, "β", "Identity mapping: the share of layer 1's weights that is learned, not I.",
        step=0.005, optional=True,
    )  # fmt: skip
    beta_decay = Setting(
        True, "β decays", "Let β fall with the layer l, as ln(λ/l + 1). Otherwise it is constant.",
        group="training", optional=True,
    )  # fmt: skip

    recipe = Setting(
        "classroom", "Recipe", "One quick budget for all models, or each model's published one.",
        choices=("classroom", "paper"), group="training",
    )  # fmt: skip
    seed = Setting(
        0, "Seed", "Fixes the first weights and all noise.",
        low=0, high=2**32 - 1, typed=True, group="other",
    )  # fmt: skip
    hidden = Setting(
        32, "Hidden width", "Channels in a hidden layer.",
        low=1, high=512, step=8, typed=True, group="training",
    )  # fmt: skip
    dropout = share(
        0.3, "Dropout", "Share of inputs zeroed in training.", high=0.95, group="training"
    )
    lr = Setting(
        0.03, "Learning rate", "Adam's step size.",
        low=1e-30, high=1e6, step=0.005, typed=True, group="training",
    )  # fmt: skip
    weight_decay = share(
        5e-4, "Weight decay", "L2 penalty on the weights.", step=1e-4, typed=True, group="training"
    )
    epochs = Setting(
        100, "Epochs", "At most. Each is one step, or with a sampler one step for each batch.",
        low=1, high=10_000, step=50, typed=True, group="training",
    )  # fmt: skip
    eval_every = Setting(
        5, "Evaluate every", "Epochs between evaluations.",
        low=1, high=10_000, typed=True, group="training",
    )  # fmt: skip

    init = Setting(
        "glorot", "Initialisation", "How the square hidden weights start.",
        choices=("glorot", "he", "orthogonal", "identity"), group="variation", optional=True,
    )  # fmt: skip
    activation = Setting(
        "relu", "Activation", "The function between layers.",
        choices={"relu": "ReLU", "tanh": "tanh", "none": "None"}, group="variation", optional=True,
    )  # fmt: skip
    batch_norm = Setting(
        False, "BatchNorm", "Standardise each channel over the nodes.", group="variation"
    )
    layer_norm = Setting(
        False, "LayerNorm", "Standardise each node over its channels.", group="variation"
    )
    pair_norm = Setting(
        False, "PairNorm", "Centre and rescale each layer, so that nodes stay apart.",
        group="variation",
    )  # fmt: skip
    rewire = share(
        0.0, "Rewire", "Edges added to widen the spectral gap, as a share of the graph's own.",
        group="variation",
    )  # fmt: skip
    virtual_node = Setting(
        False, "Virtual node", "One more node for each component, joined to all of it.",
        group="variation",
    )  # fmt: skip
    drop_edge = share(
        0.0, "DropEdge", "Share of edges dropped in each training epoch.", group="variation"
    )
    edge_noise = share(
        0.0, "Edge noise", "Share of edges moved at random, for training and testing alike.",
        group="variation",
    )  # fmt: skip
    feature_noise = share(
        0.0, "Feature noise", "Share of nodes whose features become noise of the same size.",
        group="variation",
    )  # fmt: skip
    sampler = Setting(
        "full", "Sampler", "Train on the full graph, or on sampled neighbours.",
        choices={"full": "Full graph", **SAMPLERS}, group="variation",
    )  # fmt: skip
    objective = Setting(
        "supervised", "Objective", "Learn from labels, or from random walks with a linear probe.",
        choices=("supervised", "unsupervised"), group="variation",
    )  # fmt: skip
    inductive = Setting(
        False,
        "Inductive",
        "Hide the validation and test nodes in training. A small graph keeps few edges.",
        group="variation",
    )


SETTINGS = Settings.declared  # a model adds its own hyper-parameters as it is defined
COMMON_SETTINGS = tuple(SETTINGS)


def in_group(*groups: Group) -> tuple[str, ...]:
    return tuple(name for name, setting in SETTINGS.items() if setting.group in groups)


GRAPH_SETTINGS = ("graph", *in_group("graph", "file"))


def with_recipe(settings: Settings, recipe: str) -> Settings:
    """Another recipe brings its own values, so those chosen under the last one are unset."""
    chosen = {name: None for name in in_group("model", "training") if name in COMMON_SETTINGS}
    return settings.but(**chosen | {"recipe": recipe})


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not in a list."""
    close = get_close_matches(name, known := list(known), n=2)
    advice = f"Choose from {', '.join(known)}."
    if close:
        advice = f"Did you mean {' or '.join(map(repr, close))}?"
    return f"There is no {kind} called {name[:60]!r}. {advice}"
