"""The estimate of a run's memory, against the peak that it really reaches."""

import os
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import psutil

import gnnlab
from benchmarks.report import table
from gnnlab.jobs.executors import ENVIRONMENT
from gnnlab.training.memory import estimated_bytes

DEPTH, HIDDEN = 16, 128
CASES: list[dict[str, Any]] = [
    *({"model": "appnp", "objective": one, "depth": 64} for one in ("supervised", "unsupervised")),
    *({"model": model, "objective": "unsupervised"} for model in ("sgc", "gcn", "gcnii")),
    *({"model": "gcn", "sampler": one} for one in ("full", "neighbor", "fastgcn", "vrgcn")),
    *(
        {"model": "gcnii", "sampler": one, "objective": "unsupervised"}
        for one in ("neighbor", "fastgcn", "vrgcn")
    ),
    {"model": "appnp", "sampler": "vrgcn", "objective": "unsupervised"},
    {"model": "gat", "depth": 4},
]


def row(case: dict[str, Any]) -> list[str]:
    """In a process set up like a worker, from after its libraries are loaded."""
    graph, process, ended = gnnlab.load_graph("pubmed"), psutil.Process(), threading.Event()
    gnnlab.train("karate", epochs=1, objective="unsupervised")
    sizes = [process.memory_info().rss]

    def measure() -> None:
        while not ended.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=measure).start()
    run = gnnlab.train(graph, **{"depth": DEPTH, "hidden": HIDDEN, "epochs": 6} | case)
    ended.set()
    peak = max(sizes) - sizes[0]
    estimate = estimated_bytes(graph, run.plan, run.settings.depth, run.settings.hidden)
    return [", ".join(map(str, case.values())), f"{estimate / 1e6:.0f} MB", f"{peak / 1e6:.0f} MB"]


def main() -> None:
    os.environ.update(ENVIRONMENT)
    with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
        table(f"Pubmed, width {HIDDEN}", ["Run", "Estimate", "Peak"], pool.map(row, CASES))
