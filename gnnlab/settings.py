"""Every setting, once: its name, bounds, default and help text.

Python keywords, CLI flags, URL parameters, sliders and the cache key all derive from `Settings`.
"""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo

from gnnlab.errors import InputError

MAX_NODES = 200_000
MAX_DEPTH = 64


def setting(default: Any, title: str, help_text: str, **bounds: Any) -> Any:
    return Field(default, title=title, description=help_text, **bounds)


def _share(default: float, title: str, help_text: str, most: float = 1.0) -> Any:
    return setting(default, title, help_text, ge=0.0, le=most)


class Checked(BaseModel):
    """Frozen values that know which of them were set, and complain in plain words."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From what a user gave. None means unset; a bad value raises InputError."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problems = {str(problem["loc"][0]): problem["input"] for problem in error.errors()}
            raise InputError(
                " ".join(_complaint(cls.model_fields, *item) for item in problems.items())
            ) from None

    def given(self) -> dict[str, Any]:
        """The settings that were set, in their declared order."""
        return self.model_dump(exclude_unset=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some settings changed; None unsets one."""
        return self.of(**(self.given() | changes))


class Settings(Checked):
    """One run. A field left unset takes its recipe's value; see `training.plan.resolve`."""

    graph: str | tuple[str, ...] = setting("cora", "Graph", "The graph to learn on.")
    homophily: float = _share(
        0.8, "Homophily", "Share of the block model's edges that join nodes of one class."
    )
    bridge: int = setting(1, "Bridge", "Edges between the two halves of the barbell.", ge=0, le=100)
    size: int = setting(600, "Nodes", "Nodes in a generated graph.", ge=3, le=MAX_NODES)
    split: int = setting(0, "Split", "Which of a graph's published splits to use.", ge=0, le=99)
    label: str | None = setting(
        None, "Class column", "A file's class column, 'communities' to detect them, or 'none'."
    )
    id_column: str | None = setting(None, "Id column", "The node table's id column.")
    feature_columns: tuple[str, ...] | None = setting(
        None, "Feature columns", "The node table's feature columns."
    )

    model: str = setting("gcn", "Model", "The model to train.")
    depth: int = setting(2, "Depth", "Graph layers, or propagation steps.", ge=1, le=MAX_DEPTH)
    alpha: float = _share(
        0.1, "α", "Initial residual or teleport: the share of layer 0 mixed into every layer."
    )
    beta: float = _share(
        0.405, "β", "Identity mapping: the share of layer 1's weights that is learned, not I."
    )
    beta_decay: bool = setting(
        True, "β decays", "Let β fall with the layer l, as ln(λ/l + 1). Otherwise it is constant."
    )

    recipe: Literal["classroom", "paper"] = setting(
        "classroom", "Recipe", "One quick budget for all models, or each model's published one."
    )
    seed: int = setting(0, "Seed", "Fixes the first weights and all noise.", ge=0, le=2**32 - 1)
    hidden: int = setting(32, "Hidden width", "Channels in a hidden layer.", ge=1, le=512)
    dropout: float = _share(0.3, "Dropout", "Share of inputs zeroed in training.", most=0.95)
    lr: float = setting(0.03, "Learning rate", "Adam's step size.", gt=0.0, le=1e6)
    weight_decay: float = _share(5e-4, "Weight decay", "L2 penalty on the weights.")
    epochs: int = setting(100, "Epochs", "Training steps, at most.", ge=1, le=10_000)
    eval_every: int = setting(5, "Evaluate every", "Epochs between evaluations.", ge=1, le=10_000)

    drop_edge: float = _share(0.0, "DropEdge", "Share of edges dropped in each training epoch.")
    pair_norm: bool = setting(
        False, "PairNorm", "Centre and rescale each layer, so that nodes stay apart."
    )
    edge_noise: float = _share(
        0.0, "Edge noise", "Share of edges rewired at random, for training and testing alike."
    )
    feature_noise: float = _share(
        0.0, "Feature noise", "Share of nodes whose features become noise of the same size."
    )
    sampler: Literal["full", "neighbor", "fastgcn", "vrgcn"] = setting(
        "full", "Sampler", "Train on the full graph, or on sampled neighbours."
    )
    objective: Literal["supervised", "unsupervised"] = setting(
        "supervised", "Objective", "Learn from labels, or from random walks with a linear probe."
    )
    inductive: bool = setting(
        False, "Inductive", "Hide the validation and test nodes during training."
    )

    @field_validator("model", "recipe", "sampler", "objective", mode="before")
    @classmethod
    def _any_letter_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


FIELDS = Settings.model_fields
GRAPH_SETTINGS = (
    "graph", "homophily", "bridge", "size", "split", "label", "id_column", "feature_columns",
)  # fmt: skip
RECIPE_SETTINGS = (
    "depth", "alpha", "beta", "hidden", "dropout", "lr", "weight_decay", "epochs", "eval_every",
)  # fmt: skip


def bounds(field: FieldInfo) -> tuple[Any, Any]:
    """The lowest and highest value of a numeric setting."""
    low, high = field.metadata
    return getattr(low, "ge", getattr(low, "gt", None)), high.le


def choices(field: FieldInfo) -> tuple[str, ...]:
    """The words that a setting accepts; empty if it is not a choice among words."""
    return tuple(word for word in get_args(field.annotation) if isinstance(word, str))


def unknown(kind: str, name: str, known: list[str]) -> str:
    """The message for a name that is not in a list."""
    close = get_close_matches(name, known, n=2)
    advice = f"Choose from {', '.join(known)}."
    if close:
        advice = f"Did you mean {' or '.join(map(repr, close))}?"
    return f"There is no {kind} called {name[:60]!r}. {advice}"


def _complaint(fields: Mapping[str, FieldInfo], name: str, value: Any) -> str:
    if name not in fields:
        return unknown("setting", name, list(fields))
    field = fields[name]
    kind = field.annotation
    if kind is str and field.metadata:
        wanted = f"text of at most {field.metadata[0].max_length} characters"
    elif kind is int:
        wanted = "a whole number from {} to {}".format(*bounds(field))
    elif kind is float:
        strict = hasattr(field.metadata[0], "gt")
        wanted = (
            "a number above {:g}, up to {:g}" if strict else "a number from {:g} to {:g}"
        ).format(*bounds(field))
    elif kind is bool:
        wanted = "true or false"
    else:
        wanted = f"one of {', '.join(choices(field))}" if choices(field) else "text"
    return f"{name} must be {wanted}, not {str(value)[:40]!r}."
