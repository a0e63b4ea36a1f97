"""What the pages show, as opposed to what is trained. Options travel in the link like settings."""

from typing import Annotated, Literal

from pydantic import Field

from gnnlab.settings import MAX_NODES, Checked, setting

NodeId = Annotated[str, Field(max_length=200)] | None


class Options(Checked):
    self_loops: bool = setting(True, "Self-loops", "Average each node with itself too: A + I.")
    norm: Literal["symmetric", "walk"] = setting(
        "symmetric",
        "Normalisation",
        "D^(-1/2) A D^(-1/2), or D^(-1) A. Their eigenvalues are equal.",
    )
    largest: bool = setting(False, "Largest component only", "Leave out the other components.")
    axis: Literal["eigenvalue", "frequency"] = setting(
        "eigenvalue", "Axis", "Â's eigenvalue λ, or the Laplacian's frequency 1 − λ."
    )
    signal: Literal["classes", "impulse", "eigenvector"] = setting(
        "classes", "Signal", "Or click a node for its impulse, or an eigenvalue for its vector."
    )
    eigenvector: int = setting(
        0, "Rank", "Counted from the largest; 0 is the slowest to fade.", ge=0, le=MAX_NODES
    )

    node: NodeId = None
    other: NodeId = None
    walk: Literal["plain", "lazy", "teleport", "mixture"] = setting(
        "plain", "Influence under", "How a model weighs walks of different lengths."
    )
    layers: int = setting(4, "Layers", "The depth of the model trained here.", ge=1, le=16)
    jump: Literal["jknet", "jknet-concat", "jknet-lstm"] = setting(
        "jknet", "Aggregator", "How JKNet combines its layers."
    )
