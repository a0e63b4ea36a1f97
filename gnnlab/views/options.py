"""What the pages show, as opposed to what is trained. Options travel in the link like settings."""

from typing import Any

from gnnlab.analysis.filters import WALKS
from gnnlab.experiments.scoring import SCORES
from gnnlab.experiments.studies import STUDIES
from gnnlab.settings import MAX_NODES, SAMPLERS, SETTINGS, Setting, Values, in_group

OWN_SWEEP = "own"
VALUES_OF = {"along": "values", "by": "by_values"}  # the option that holds an axis's values
STUDY_TITLES = {name: study.title for name, study in STUDIES.items()} | {
    OWN_SWEEP: "Your own sweep"
}


def _sweepable() -> dict[str, str]:
    names = [*in_group("model", "training"), *in_group("graph", "variation")]
    return {name: SETTINGS[name].title for name in names}


def suggested_values(setting: Setting[Any]) -> str:
    """A few to sweep it over."""
    if setting.labels or setting.kind is bool:
        return ", ".join(setting.labels or ("false", "true"))
    usual, low, high = setting.default, setting.low, setting.high
    if low is None or high is None:  # text
        return str(usual)
    if setting.typed and usual:  # its range spans orders of magnitude
        values = [usual / 2, usual, 2 * usual]
    else:
        values = [0.1, 0.5, 0.9] if setting.kind is float else [2, 4, 8]
    if not all(low <= value <= high for value in values):
        values = [low, usual, high]
    return ", ".join(dict.fromkeys(f"{setting.kind(value):g}" for value in values))


def _text(title: str, help_text: str = "") -> Setting[Any]:
    return Setting(None, title, help_text, kind=str)


def _position(title: str, most: int, help_text: str = "") -> Setting[Any]:
    """Where a chart's scrubber stands. Unset, each chart has a start of its own."""
    return Setting(None, title, help_text, low=0, high=most, kind=int, typed=True)


class Options(Values):
    present = Setting(False, "Presenter mode", "Large type, for the back row.")
    lesson = Setting(1, low=1, high=99)
    step = Setting(1, low=1, high=99)

    versus = _text("Compare with")  # a model, "none" or "pinned"
    pinned = _text("The pinned run")  # its settings, as a query
    pinned_on = _text("The pinned run's upload")  # the start of its digest
    below = Setting(
        "layers",
        "Look closer",
        choices={
            "layers": "Through the layers",
            "diagnosis": "Why did it fail?",
            "export": "Take it home",
        },
    )
    verdict = Setting(True, "Show the verdict", "Switch it off to diagnose a run yourself.")
    layer = _position("Layer", 1_000)
    tsne = Setting(False, "As t-SNE", "Drawn at layers 0, 1, 2, 4, 8, … and the last.")

    k = _position("Steps k", 1_024, "Any k, also between the scrubber's stops.")
    self_loops = Setting(True, "Self-loops", "Average each node with itself too: A + I.")
    norm = Setting(
        "symmetric", "Normalisation", "D^(-1/2) A D^(-1/2), or D^(-1) A: the same eigenvalues.",
        choices={"symmetric": "Symmetric", "walk": "Random walk"},
    )  # fmt: skip
    largest = Setting(False, "Largest component only", "Leave out the other components.")
    axis = Setting(
        "eigenvalue", "Axis", "Â's eigenvalue λ, or the Laplacian's frequency 1 − λ.",
        choices={"eigenvalue": "Eigenvalue λ", "frequency": "Frequency 1 − λ"},
    )  # fmt: skip
    signal = Setting(
        "classes", "Signal", "Or click a node for its impulse, or an eigenvalue for its vector.",
        choices={
            "classes": "Class colours", "impulse": "One node's impulse",
            "eigenvector": "An eigenvector",
        },
    )  # fmt: skip
    eigenvector = Setting(
        0, "Rank", "Counted from the largest; 0 is the largest below 1.",
        low=0, high=MAX_NODES, typed=True,
    )  # fmt: skip
    learned = Setting(False, "Train GPR-GNN, and draw its filter")

    node = _text("Node")
    other = _text("Other node")
    walk = Setting(
        "plain", "Influence under", "How a model weighs walks of different lengths.", choices=WALKS
    )
    layers = Setting(4, "Layers", "The depth of the model trained here.", low=1, high=16)
    jacobian = Setting(False, "The upper node's measured influence, beside its theory")
    layer_use = Setting(False, "Which layers each node draws on in a JKNet")
    jump = Setting(
        "jknet", "Aggregator", "How JKNet combines its layers.",
        choices={"jknet": "Max", "jknet-concat": "Concat", "jknet-lstm": "LSTM attention"},
    )  # fmt: skip
    sampling = Setting(False, "The upper node's sampled field, beside the full one")
    sampled = Setting("neighbor", "Sampler", "Whose sample to draw.", choices=SAMPLERS)
    sample = _position("Sample size", 1_000)

    part = Setting(
        "reach", "Part", choices={"reach": "Reach", "squashing": "Squashing", "trade": "The trade"}
    )
    added = _position("Edges added, in percent", 100)

    view = Setting("depth", "View", "What to vary.", choices=STUDY_TITLES)
    measure = Setting(
        "test_accuracy", "Measure", "Taken at the epoch chosen on validation.",
        choices={name: score.title for name, score in SCORES.items()},
    )  # fmt: skip
    models = _text("Models")
    seeds = Setting(3, "Seeds", "Runs per point.", low=1, high=10)
    along = Setting("depth", "Along", "The setting on the horizontal axis.", choices=_sweepable)
    values = Setting("2, 4, 8", "Its values", "Separated by commas.")
    by = Setting(
        "nothing", "One line per", "A second setting.",
        choices=lambda: {"nothing": "Nothing"} | _sweepable(),
    )  # fmt: skip
    by_values = Setting("0, 0.5", "Its values", "Separated by commas.")


def setting_named(name: str) -> Setting[Any]:
    """An option, or a run's setting."""
    return Options.declared.get(name) or SETTINGS[name]
