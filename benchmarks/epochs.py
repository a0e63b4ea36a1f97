"""An epoch (a training step and an evaluation pass) at hidden width 64, beside PyG's."""

from itertools import count

import gnnlab
from benchmarks.peers import PeerRun
from benchmarks.report import ratio, side_by_side, table
from gnnlab.compute import one_core
from gnnlab.training.plan import resolve
from gnnlab.training.trainer import Trainer

HIDDEN, DROPOUT = 64, 0.5
HEADER = ["Graph", "Model", "Depth", "PyG", "gnnlab", "Faster", "Target"]
TARGET = 4
CASES = [
    ("cora", "gcn", 2),
    ("cora", "appnp", 10),
    ("cora", "gcnii", 16),
    ("cora", "gcnii", 64),
    ("citeseer", "gcn", 2),
    ("citeseer", "appnp", 10),
    *[("pubmed", model, 16) for model in ("gcn", "jknet", "appnp", "gcnii")],
]


def compare(graph_name: str, model: str, depth: int, rounds: int = 6) -> list[str]:
    graph = gnnlab.load_graph(graph_name)
    dropout = 0.0 if model == "sgc" else DROPOUT  # PyG's SGC caches Â^K X, so it has none
    settings = gnnlab.Settings(model=model, depth=depth, hidden=HIDDEN, dropout=dropout, lr=0.01)
    with one_core():  # PyG too gets one thread, flushed denormals and the tuned allocator
        peer = PeerRun(model, graph, HIDDEN, depth, dropout)
        trainer, epochs = Trainer(graph, resolve(graph, settings)), count(1)

        def epoch() -> None:
            trainer.train_epoch(next(epochs))
            trainer.score(trainer.evaluate(), trainer.full.val)

        theirs, ours = side_by_side(peer.epoch, epoch, rounds=rounds)
    return [graph_name, model, str(depth), *ratio(theirs, ours, TARGET)]


def main() -> None:
    table("Epochs of the headline models", HEADER, (compare(*case) for case in CASES))
