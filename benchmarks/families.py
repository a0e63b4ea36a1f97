"""An epoch of every other model that PyG has, or that its layers compose."""

from benchmarks.epochs import HEADER, compare
from benchmarks.report import table

FASTER = (
    "resgcn", "sgc", "jknet", "jknet-concat", "gcnii-star", "gat", "gat-res", "sage-mean",
    "sage-pool", "mlp",
)  # fmt: skip
WITH_LSTM = ("jknet-lstm", "sage-lstm")


def main() -> None:
    cases = [
        (graph, model, depth, target if model in FASTER else 1)
        for model in (*FASTER, *WITH_LSTM)
        for graph in ("cora", "citeseer")
        for depth, target in ((2, 3), (16, 2))
    ]
    rows = (compare(*case, rounds=1 if case[1] in WITH_LSTM else 2) for case in cases)
    table("Epochs of the other models", HEADER, rows)
