"""What a published training recipe consists of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Stopping:
    """When training ends early, and which epoch's weights are tested."""

    keep: Literal["accuracy", "loss", "both", "last"] = "accuracy"
    patience: int | None = None  # epochs without a lower validation loss …
    accuracy_counts: bool = False  # … or, if set, a higher accuracy either
    window: int | None = None  # or: stop once the loss exceeds its mean over this many epochs
    penalised: bool = False  # whether that loss includes the L2 term


@dataclass(frozen=True)
class Recipe:
    settings: Mapping[str, Any] = field(default_factory=dict)
    stopping: Stopping = Stopping()
    extras: Mapping[str, float] = field(default_factory=dict)  # read by this model alone
    note: str = ""  # says so where the recipe is not the model's own paper's


def recipes(
    stopping: Stopping, common: Mapping[str, Any], note: str = "", **by_graph: Mapping[str, Any]
) -> dict[str, Recipe]:
    """One Recipe per graph, from what they share and how each differs."""
    merged = {graph: {**common, **own} for graph, own in by_graph.items()}
    return {
        graph: Recipe(
            {name: value for name, value in values.items() if name != "extras"},
            stopping,
            values.get("extras", {}),
            note,
        )
        for graph, values in merged.items()
    }
