"""An epoch of every other model that PyG has, or that its layers compose."""

from benchmarks.epochs import HEADER, compare
from benchmarks.report import table

OTHERS = (
    "resgcn", "sgc", "jknet", "jknet-concat", "jknet-lstm", "gcnii-star", "gat", "gat-res",
    "sage-mean", "sage-pool", "sage-lstm", "mlp",
)  # fmt: skip


def main() -> None:
    rows = (compare("cora", model, depth, rounds=2) for model in OTHERS for depth in (2, 16))
    table("Epochs of the other models", HEADER, rows)
