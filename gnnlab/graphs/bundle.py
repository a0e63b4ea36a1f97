"""The compact, pickle-free files in data/graphs."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gnnlab.graphs.graph import Graph, Split
from gnnlab.machine import DATA


def bundle_path(name: str) -> Path:
    return DATA / "graphs" / f"{name}.npz"


def save_bundle(graph: Graph, path: Path) -> None:
    features = sp.csr_array(graph.features)
    np.savez_compressed(
        path,
        edges=graph.edges,
        feature_shape=np.array(features.shape),
        feature_counts=np.diff(features.indptr).astype(np.uint16),
        feature_columns=features.indices.astype(np.uint16),
        feature_values=features.data.astype(np.float32),
        labels=graph.labels.astype(np.int8),
        class_names=np.array(graph.class_names),
        node_names=graph.node_names.astype(str),
        train=graph.split.train,
        val=graph.split.val,
        test=graph.split.test,
        positions=np.asarray(graph.positions, dtype=np.float32),
        credit=np.array(graph.credit),
    )


def load_bundle(name: str) -> Graph:
    with np.load(bundle_path(name)) as file:
        starts = np.concatenate([[0], np.cumsum(file["feature_counts"])]).astype(np.int32)
        parts = file["feature_values"], file["feature_columns"].astype(np.int32), starts
        return Graph(
            name=name,
            edges=file["edges"],
            features=sp.csr_array(parts, shape=tuple(file["feature_shape"].tolist())),
            labels=file["labels"].astype(np.int64),
            class_names=tuple(file["class_names"].tolist()),
            node_names=file["node_names"].astype(object),
            split=Split(file["train"], file["val"], file["test"]),
            credit=str(file["credit"]),
            positions=file["positions"],
        )
