"""What the pages show, as opposed to what is trained. Options travel in the link like settings."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from gnnlab.settings import MAX_NODES, Checked, setting

Sweepable = Literal[
    "depth", "alpha", "beta", "beta_decay", "hidden", "dropout", "lr", "weight_decay", "epochs",
    "homophily", "bridge", "size", "split", "drop_edge", "pair_norm", "edge_noise",
    "feature_noise", "sampler", "objective", "inductive", "recipe",
]  # fmt: skip
SWEEPABLE = get_args(Sweepable)


class Options(Checked):
    present: bool = setting(False, "Presenter mode", "Large type, for the back row.")
    lesson: int = setting(1, "Lesson", "", ge=1, le=99)
    step: int = setting(1, "Step", "", ge=1, le=99)

    below: Literal["layers", "diagnosis", "export"] = setting("layers", "Look closer", "")
    controls: bool = setting(
        False,
        "Run two controls",
        "SGC (graph, no deep weights) and an MLP (deep weights, no graph).",
    )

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

    node: str | None = None
    other: str | None = None
    walk: Literal["plain", "lazy", "teleport", "mixture"] = setting(
        "plain", "Influence under", "How a model weighs walks of different lengths."
    )
    layers: int = setting(4, "Layers", "The depth of the model trained here.", ge=1, le=16)
    jump: Literal["jknet", "jknet-concat", "jknet-lstm"] = setting(
        "jknet", "Aggregator", "How JKNet combines its layers."
    )

    sampled: Literal["neighbor", "fastgcn", "vrgcn"] = setting(
        "neighbor", "Sampler", "Whose sample to draw."
    )

    view: Literal[
        "depth",
        "alpha",
        "beta",
        "heat",
        "ablation",
        "homophily",
        "degree",
        "gates",
        "edge-noise",
        "feature-noise",
        "published",
        "own",
    ] = setting("depth", "View", "What to vary.")
    measure: Literal["test_accuracy", "train_accuracy", "smv", "dirichlet", "rank"] = setting(
        "test_accuracy", "Measure", "Taken at the epoch chosen on validation."
    )
    models: Annotated[str, Field(max_length=400)] | None = None
    seeds: int = setting(3, "Seeds", "Runs per point.", ge=1, le=10)
    along: Sweepable = setting("depth", "Along", "The setting on the horizontal axis.")
    values: str = setting("2, 4, 8", "Its values", "Separated by commas.", max_length=200)
    by: Literal["nothing", Sweepable] = setting("nothing", "One line per", "A second setting.")
    by_values: str = setting("0, 0.5", "Its values", "Separated by commas.", max_length=200)
