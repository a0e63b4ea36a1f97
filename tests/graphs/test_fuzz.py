"""Whatever the bytes, a reader gives a sound graph or a message that names the file."""

import io
import unicodedata

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnlab import InputError, Settings
from gnnlab.graphs.features import dense, scaled
from gnnlab.graphs.readers.files import read_graph
from gnnlab.graphs.readers.source import Source
from tests.graphs.test_readers import EDGES, NODES, named_edges


def npz():
    packed = io.BytesIO()
    np.savez(packed, edges=[[0, 1], [1, 2]], node_features=np.eye(3), node_labels=[0, 1, 0])
    return packed.getvalue()


SEEDS = {
    "edges.csv": (EDGES, {"nodes.csv": NODES}),
    "nodes.csv": (NODES, {"edges.csv": EDGES}),
    "g.content": ("a 1 0 x\nb 0 1 y\nc 1 1 x\n", {"g.cites": "a b\nb c\n"}),
    "out1_node_feature_label.txt": (
        "node_id\tfeature\tlabel\n0\t1,0\t1\n1\t0,1\t0\n",
        {"e.txt": "0\t1"},
    ),
    "g.json": (
        '{"nodes":[{"id":1,"x":[1,2],"y":0},{"id":2}],"links":[{"source":1,"target":2}]}',
        {},
    ),
    "g.net": ('*Vertices 3\n1 "a"\n*Edges\n1 2\n*Arcslist\n2 3 1\n', {}),
    "g.mtx": ("%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 1.5\n3 2 1\n", {}),
    "g.gml": ("\n".join(nx.generate_gml(nx.path_graph(3))), {}),
    "g.npz": (npz(), {}),
}
PIECES = st.sampled_from([b"", *map(str.encode, ',;\t\n "#-.09e[]{}\0'), b"\xff", b"NaN", b"inf"])


@pytest.mark.parametrize("name", SEEDS)
@settings(max_examples=120)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), min_size=1, max_size=4))
def test_damaged_files(name, edits):
    seed, others = SEEDS[name]
    data = seed if isinstance(seed, bytes) else seed.encode()
    for share, length, piece in edits:
        place = int(share * len(data))
        data = data[:place] + piece + data[place + length :]
    sources = [Source(name, data), *(Source(n, text.encode()) for n, text in others.items())]
    try:
        graph = read_graph(sources, Settings())
    except InputError as error:
        message = str(error)
    else:
        assert (graph.edges[:, 0] < graph.edges[:, 1]).all()
        assert len(set(graph.node_names)) == graph.num_nodes == graph.features.shape[0]
        assert np.isfinite(dense(scaled(graph.features))).all()
        return
    assert any(source.name in message for source in sources)
    assert "\n" not in message


NAMES = (
    st.text(
        st.characters(categories=["L", "N"]) | st.sampled_from("=<>&',;\" .+-"),
        min_size=1,
        max_size=6,
    )
    .map(lambda name: unicodedata.normalize("NFC", name.strip()))
    .filter(bool)
)


@settings(max_examples=200)
@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_ids_survive_a_csv_writer(pairs, separator):
    import csv

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("source", "target"), *pairs])
    graph = read_graph([Source("e.csv", text.getvalue().encode())], Settings())
    assert named_edges(graph) == sorted(
        {tuple(sorted(pair)) for pair in pairs if pair[0] != pair[1]}
    )
