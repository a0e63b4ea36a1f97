"""Any graph, written in any layout, comes back as itself or as a question; never as another."""

import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gnnlab import InputError, Settings
from gnnlab.graphs.features import dense
from gnnlab.graphs.readers.files import read_graph
from gnnlab.graphs.readers.source import Source

SPELLINGS = [
    str,
    lambda n: str(n + 1),
    lambda n: str(1000 + 7 * n),
    lambda n: f"n{n}",
    lambda n: f"Ann{n} Lee",
]


class Case:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        size = rng.randint(12, 40)
        self.graph = nx.gnm_random_graph(size, rng.randint(size, 3 * size), seed)
        self.graph.add_edges_from((n, (n + 1) % size) for n in list(nx.isolates(self.graph)))
        self.ids = list(map(rng.choice(SPELLINGS), range(size)))
        classes = rng.choice([["red", "blue", "tan"], ["0", "1"], ["-1", "1"]])
        self.classes = rng.sample((classes * size)[:size], size)
        self.x = np.round(np.random.default_rng(seed).normal(size=(size, 2)) * 3 + 0.005, 3)
        pairs = [rng.sample(edge, 2) for edge in self.graph.edges]
        self.pairs = rng.sample(pairs, len(pairs)) if rng.random() < 0.5 else list(self.graph.edges)

    def table(self, columns, header=True, shuffle=True):
        rng, frame = self.rng, pd.DataFrame(columns)
        frame = frame[rng.sample(list(frame), frame.shape[1])] if shuffle else frame
        separator = rng.choice(",;\t" if " " in self.ids[0] else ",;\t ")
        options = {"decimal": "," if separator == ";" else ".", "header": header}
        text = frame.to_csv(
            sep=separator, index=header and separator == "," and rng.random() < 0.3, **options
        )
        return rng.choice(["", "", "# made today\n", "Export\n\n"]) + text

    def edges(self):
        rng = self.rng
        names = rng.choice([("source", "target"), ("From", "To"), ("who", "whom"), ("a", "b")])
        columns = {name: [self.ids[pair[i]] for pair in self.pairs] for i, name in enumerate(names)}
        extras = {
            "weight": lambda n: rng.randint(1, 5),
            "strength": lambda n: rng.random(),
            "times": lambda n: rng.randint(1, 9),
            "kind": lambda n: rng.choice(["knows", "likes"]),
            "year": lambda n: rng.randint(2000, 2020),
            "serial": lambda n: n,
        }
        for name in rng.sample(list(extras), rng.randint(0, 2)):
            columns[name] = list(map(extras[name], range(len(self.pairs))))
        return self.table(columns, header=rng.random() < 0.7)

    def edge_list(self):
        return {"data.txt": self.edges()}, False

    def two_tables(self):
        columns = {self.rng.choice(["id", "person", "Node"]): self.ids, "class": self.classes}
        if self.rng.random() < 0.3:
            columns["feat"] = [
                self.rng.choice([str(row), " ".join(map(str, row))]) for row in self.x.tolist()
            ]
        else:
            columns |= {"f": self.x[:, 0], "g": self.x[:, 1]}
        frame = pd.DataFrame(columns).sample(frac=1, random_state=0)
        names = self.rng.choice(
            [("nodes.csv", "edges.csv"), ("1.csv", "2.csv"), ("2.csv", "1.csv")]
        )
        return dict(zip(names, (self.table(frame), self.edges()), strict=True)), True

    def by_row(self):
        self.ids = list(map(self.rng.choice(SPELLINGS[:2]), range(len(self.ids))))
        features = self.table(self.x, header=False, shuffle=False)
        return {
            "edge.csv": self.edges(),
            "node-feat.csv": features,
            "node-label.csv": "\n".join(self.classes),
        }, True

    def matrix(self):
        matrix = nx.to_numpy_array(self.graph, range(len(self.ids))).astype(
            self.rng.choice([int, float])
        )
        if labelled := self.rng.random() < 0.5:
            frame = pd.DataFrame(matrix, self.ids, self.ids).sample(frac=1, axis=1, random_state=0)
        else:
            frame, self.ids = pd.DataFrame(matrix), list(map(str, range(len(matrix))))
        return {
            "m.csv": frame.to_csv(index=labelled, header=labelled or self.rng.random() < 0.5)
        }, False

    def whole(self):
        graph = nx.relabel_nodes(self.graph, dict(enumerate(self.ids)))
        for name, label, (f, g) in zip(self.ids, self.classes, self.x.tolist(), strict=True):
            graph.nodes[name].update(category=label, f=f, g=g)
        return self.rng.choice(
            [
                {"g.graphml": "\n".join(nx.generate_graphml(graph))},
                {"g.gexf": "\n".join(nx.generate_gexf(graph))},
                {"g.json": json.dumps(nx.node_link_data(graph))},
            ]
        ), True


def differences(case, graph, has_nodes):
    edges = {frozenset(pair) for pair in graph.node_names[graph.edges].tolist()}
    if sorted(graph.node_names) != sorted(case.ids):
        yield "nodes"
    elif edges != {frozenset(case.ids[n] for n in pair) for pair in case.pairs}:
        yield "edges"
    elif has_nodes:
        order = pd.Index(graph.node_names).get_indexer(case.ids)
        if [[*graph.class_names, None][n] for n in graph.labels[order]] != case.classes:
            yield "classes"
        x = np.sort(dense(graph.features)[order])
        if x.shape != case.x.shape or not np.allclose(x, np.sort(case.x), atol=1e-4):
            yield "features"


def outcomes(layout, seeds):
    for seed in seeds:
        case = Case(seed)
        files, has_nodes = getattr(case, layout)()
        try:
            graph = read_graph([Source(n, text.encode()) for n, text in files.items()], Settings())
        except InputError as error:
            yield seed, "asked" if " Set " in str(error) else str(error)
        else:
            yield seed, ", ".join(differences(case, graph, has_nodes)) or "same"


@pytest.mark.parametrize("layout", ["edge_list", "two_tables", "by_row", "matrix", "whole"])
def test_a_random_layout_gives_the_same_graph_or_a_question(layout):
    found = dict(outcomes(layout, range(100)))
    assert {seed: one for seed, one in found.items() if one not in ("same", "asked")} == {}
    assert list(found.values()).count("same") >= 60
