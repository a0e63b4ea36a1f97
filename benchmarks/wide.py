"""Every feature once, on small and large graphs, in Python and on the command line."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
from torch_geometric.nn import GCN

import gnnlab
from benchmarks.report import duration, seconds, table, within
from gnnlab.analysis.diffusion import Variant
from gnnlab.analysis.influence import receptive_fields
from gnnlab.analysis.probe import probe_by_step
from gnnlab.analysis.signals import Signal, blend
from gnnlab.compute import one_core
from gnnlab.graphs.graph import Graph
from gnnlab.graphs.layout import layout
from gnnlab.graphs.shortcuts import added_edges, check_rewirable
from gnnlab.inspection.export import embeddings_csv
from gnnlab.inspection.layers import final_tsne, layer_report
from gnnlab.models.registry import HEADLINE
from gnnlab.training.loop import Checkpoint, advance
from gnnlab.training.plan import resolve
from gnnlab.training.trainer import Trainer

# Prints the command's seconds and peak memory.
MEASURE = """import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "gnnlab", *sys.argv[1:]], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def graphs() -> dict[str, Graph]:
    named = {name.title(): gnnlab.load_graph(name) for name in ("cora", "pubmed")}
    blocks = {f"Blocks, {n:,}": gnnlab.load_graph("sbm", size=n) for n in (20_000, 200_000)}
    small = gnnlab.load_graph("sbm", size=5_000)
    mixing = np.random.default_rng(0).standard_normal((small.num_features, 512), dtype=np.float32)
    return named | blocks | {"Dense, 5,000 × 512": replace(small, features=small.features @ mixing)}


def features(graph: Graph) -> dict[str, Callable[[], object]]:
    run = gnnlab.train(graph, model="gcnii", depth=8, epochs=5)
    x, finished = run.embeddings(), (graph, run.plan, run.outcome)
    data, net = gnnlab.as_data(graph), GCN(graph.num_features, 32, 4, graph.num_classes)
    trained = gnnlab.train(graph, depth=2)  # diagnosing a run that is cut short would train it on
    return {
        "First frame, GCNII-8": lambda: advance(graph, run.plan, Checkpoint(), 0),
        "GCN-2, 100 epochs": lambda: gnnlab.train(graph, depth=2),
        "t-SNE of the drawn nodes": lambda: final_tsne(*finished),
        "Three measures": lambda: gnnlab.smoothness(x, graph),
        "… of 9 layers": lambda: layer_report(*finished),
        "Diagnosis of that GCN-2": trained.diagnose,
        "`plot` of a run's layers": lambda: gnnlab.plot(run, "layers"),
        "`examine` of a PyG GCN-4": lambda: gnnlab.examine(net, data),
        "Rewiring by 10%": lambda: (check_rewirable(graph), added_edges(graph, 0.1)),
        "Spectrum": lambda: gnnlab.spectrum(graph),
        "A signal's 1,024 steps": lambda: blend(graph, Variant(), Signal()),
        "Probe": lambda: probe_by_step(graph, Variant()),
        "Receptive fields": lambda: receptive_fields(graph, (0, 1), "plain", 0.1),
        "Layout": lambda: layout(replace(graph, positions=None)),
        "Embeddings as CSV": lambda: embeddings_csv(*finished),
    }


def timed(work: Callable[[], object]) -> str:
    try:
        return duration(seconds(work))
    except gnnlab.InputError:
        return "refused"


def epoch_seconds(graph: Graph, model: str) -> float:
    trainer = Trainer(graph, resolve(graph, gnnlab.Settings(model=model, depth=2)))
    trainer.train_epoch(1)
    return seconds(lambda: (trainer.train_epoch(2), trainer.evaluate()))


def write_files(graph: Graph, folder: Path) -> Iterator[tuple[str, list[Path]]]:
    edges = pd.DataFrame(graph.edges, columns=["source", "target"])
    nodes = pd.DataFrame(graph.features.round(3)).add_prefix("f").assign(label=graph.labels)
    edges.to_csv(folder / "edges.csv", index=False)
    nodes.to_csv(folder / "nodes.csv", index_label="id")
    yield "Edge table", [folder / "edges.csv"]
    yield "Edge and node tables", [folder / "edges.csv", folder / "nodes.csv"]
    np.savez(
        folder / "g.npz", edges=graph.edges, node_features=graph.features, node_labels=graph.labels
    )
    scipy.io.mmwrite(folder / "g.mtx", graph.adjacency, field="pattern", symmetry="symmetric")
    if graph.num_nodes <= 20_000:  # beyond, these formats near the size limit
        network = nx.from_scipy_sparse_array(graph.adjacency.astype(int))
        (folder / "g.json").write_text(
            json.dumps(nx.node_link_data(network, edges="links"), default=int)
        )
        edges.to_excel(folder / "g.xlsx", index=False)
        for suffix, write in (
            ("graphml", nx.write_graphml),
            ("gml", nx.write_gml),
            ("gexf", nx.write_gexf),
            ("net", nx.write_pajek),
        ):
            write(nx.Graph(graph.edges.tolist()), folder / f"g.{suffix}")
    yield from ((path.suffix, [path]) for path in sorted(folder.glob("g.*")))


def command_row(title: str, target: float | None, *arguments: object) -> list[str]:
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, arguments)])
    taken, kilobytes = map(float, printed.split())
    return [
        title,
        *(within(taken, target) if target else [duration(taken), ""]),
        f"{kilobytes / 1e6:.2f} GB",
    ]


def main() -> None:
    every = graphs()
    with one_core():
        for work in features(gnnlab.load_graph("karate")).values():  # imports aside
            work()
        columns = [
            {name: timed(work) for name, work in features(graph).items()}
            for graph in every.values()
        ]
        table("Features", ["", *every], ([n, *(c[n] for c in columns)] for n in columns[0]))
        epochs = (
            [model, *(duration(epoch_seconds(graph, model)) for graph in every.values())]
            for model in (*HEADLINE, "gat", "sage-mean")
        )
        table("An epoch at depth 2, classroom recipe", ["", *every], epochs)
    with tempfile.TemporaryDirectory() as name:
        read: dict[str, list[str]] = {}
        for size in (2_000, 20_000, 200_000):
            (folder := Path(name, str(size))).mkdir()
            for kind, paths in write_files(gnnlab.load_graph("sbm", size=size), folder):
                read.setdefault(kind, []).append(
                    duration(seconds(partial(gnnlab.load_graph, paths)))
                )
        table(
            "Readers",
            ["Nodes (4 edges each)", "2,000", "20,000", "200,000"],
            ([k, *[*t, ""][:3]] for k, t in read.items()),
        )
        (folder / "labels.csv").write_text(
            pd.read_csv(folder / "nodes.csv")[["id", "label"]].to_csv(index=False)
        )
        large = ["--graph", folder / "edges.csv", "--graph", folder / "labels.csv"]
        deep, out = ["--model", "gcnii", "--depth", 32], ["--out", folder / "sweep.csv"]
        os.environ["GNNLAB_CACHE"] = str(folder / "cache")
        commands = [
            ("`--help`", 0.5, "--help"),
            ("`train`, GCN-2 on Cora", None, "train"),
            ("`train`, GCNII-32 on Pubmed", None, "train", "--graph", "pubmed", *deep),
            ("`diagnose`, GCNII-32 on Cora", None, "diagnose", *deep),
            ("`diagnose`, the same on Pubmed", None, "diagnose", "--graph", "pubmed", *deep),
            ("`sweep`, 3 runs of GCN-2", None, "sweep", "--seed", "0,1,2", *out),
            ("`sweep`, 30 runs", None, "sweep", "--seed", ",".join(map(str, range(3, 33))), *out),
            ("`homework`", None, "homework", "--seed", 1),
            ("`publish --quick`", None, "publish", folder / "site", "--quick"),
            ("`inspect`, a 200,000-node edge table", 10, "inspect", folder / "edges.csv"),
            ("`train`, GCN-2 on that table with labels", None, "train", *large),
        ]
        table(
            "Commands",
            ["gnnlab", "Measured", "Target", "Peak memory"],
            (command_row(*c) for c in commands),
        )
