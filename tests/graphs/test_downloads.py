"""Downloads of tiny graphs in the published formats, from a loopback server."""

import hashlib
import io
import pickle
import socket
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import PurePosixPath
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.sparse as sp

import gnnlab
from gnnlab.graphs import downloads
from gnnlab.graphs.features import dense
from tests.helpers import SHARED, needs_shared

# Both formats hold this ring of ten nodes.
RING = sorted(sorted([node, (node + 1) % 10]) for node in range(10))
FEATURES = (np.arange(1, 11)[:, None] >> np.arange(4)) & 1  # no two rows are alike
LABELS = np.arange(10) % 3


def planetoid_files(protocol=4):
    test = [9, 7, 8]  # out of order, as in the real files
    neighbours = defaultdict(list, {node: [(node - 1) % 10, (node + 1) % 10] for node in range(10)})
    parts = {"graph": neighbours}
    for prefix, nodes in {"": range(3), "all": range(7), "t": test}.items():
        parts[f"{prefix}x"] = sp.csr_matrix(FEATURES[nodes], dtype=np.float32)
        parts[f"{prefix}y"] = np.eye(3, dtype=np.int32)[LABELS[nodes]]
    files = {part: pickle.dumps(value, protocol) for part, value in parts.items()}
    files["test.index"] = lines(*test)
    return {f"/{downloads.PLANETOID}/data/ind.cora.{part}": data for part, data in files.items()}


def geom_gcn_files(name):
    rows = (f"{n}\t{','.join(map(str, FEATURES[n]))}\t{LABELS[n]}" for n in range(10))
    files = {
        f"new_data/{name}/out1_node_feature_label.txt": lines("node_id\tfeature\tlabel", *rows),
        f"new_data/{name}/out1_graph_edges.txt": lines(
            "node_id\tnode_id", *(f"{u}\t{v}" for u, v in RING)
        ),
    }
    for index in range(10):
        train, val, test = (np.isin(range(10), part) for part in geom_gcn_split(index))
        np.savez(archive := io.BytesIO(), train_mask=train, val_mask=val, test_mask=test)
        files[f"splits/{name}_split_0.6_0.2_{index}.npz"] = archive.getvalue()
    return {f"/{downloads.GEOM_GCN}/{path}": data for path, data in files.items()}


def geom_gcn_split(index):
    return [sorted(part.tolist()) for part in np.split(np.roll(range(10), index), [6, 8])]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def by_name(files):
    return {PurePosixPath(path).name: data for path, data in files.items()}


FILES = {"cora-public": planetoid_files()} | {n: geom_gcn_files(n) for n in ("texas", "wisconsin")}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache and no network, unless a test starts the mirror."""
    monkeypatch.setenv("GNNLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:  # bound, so that nothing else takes the port, but not listening
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        yield tmp_path


@pytest.fixture
def _tiny_checksums(monkeypatch):
    # The list of files stays the real one, so a name missing from it or misspelt in it shows.
    sums = {
        name: {
            file: hashlib.sha256(by_name(files)[file]).hexdigest()
            for file in downloads.checksums(name)
        }
        for name, files in FILES.items()
    }
    monkeypatch.setattr(downloads, "checksums", sums.__getitem__)


@pytest.fixture
def mirror(cache, _tiny_checksums, monkeypatch):
    """Serves `files`, claims the `lengths` that a test sets, and notes what was `asked` for."""
    everything = {path: data for files in FILES.values() for path, data in files.items()}
    mirror = SimpleNamespace(files=everything, lengths={}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mirror.asked.append(self.path)
            body = mirror.files.get(self.path, b"")
            self.send_response(200 if self.path in mirror.files else 404)
            self.send_header("Content-Length", str(mirror.lengths.get(self.path, len(body))))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield mirror
        server.shutdown()


def put_by_hand(cache, name, files):
    folder = cache / "downloads" / name
    folder.mkdir(parents=True)
    for file, data in files.items():
        (folder / file).write_bytes(data)
    return folder


def split_of(graph):
    return [part.tolist() for part in graph.split]


def assert_is_the_ring(graph):
    assert sorted(graph.edges.tolist()) == RING
    np.testing.assert_array_equal(dense(graph.features), FEATURES)
    assert [graph.class_names[label] for label in graph.labels] == [f"Class {n}" for n in LABELS]


@pytest.mark.parametrize(
    ("name", "count", "split", "author"),
    [
        ("cora-public", 8, [[0, 1, 2], [3, 4, 5, 6], [7, 8, 9]], "Yang"),
        ("texas", 12, geom_gcn_split(0), "Pei"),
        ("wisconsin", 12, geom_gcn_split(0), "Pei"),
    ],
)
def test_first_use_downloads_and_the_second_needs_no_server(mirror, name, count, split, author):
    reports = []
    downloads.fetch(name, lambda *report: reports.append(report))
    assert reports == [(done, count) for done in range(1, count + 1)]
    assert sorted(mirror.asked) == sorted(FILES[name])
    mirror.files.clear()
    graph = downloads.downloaded_graph(name)
    assert len(mirror.asked) == count
    assert_is_the_ring(graph)
    assert split_of(graph) == split
    assert author in graph.credit


def test_each_published_split_can_be_chosen(mirror):
    for index in range(10):
        assert split_of(downloads.downloaded_graph("texas", index)) == geom_gcn_split(index)
    with pytest.raises(gnnlab.InputError, match="no split 10"):
        downloads.downloaded_graph("texas", 10)


@pytest.mark.usefixtures("_tiny_checksums")
@pytest.mark.parametrize(
    ("name", "file"), [("cora-public", "ind.cora.test.index"), ("texas", "out1_graph_edges.txt")]
)
def test_files_put_there_by_hand_are_used_and_checked(cache, name, file):
    folder = put_by_hand(cache, name, by_name(FILES[name]))
    assert_is_the_ring(downloads.downloaded_graph(name))
    (folder / file).write_bytes((folder / file).read_bytes() + b"\n")  # it would still be read
    with pytest.raises(gnnlab.InputError, match=f"{file} in .* is not the published file"):
        downloads.downloaded_graph(name)


def test_only_missing_files_are_downloaded(mirror, cache):
    folder = put_by_hand(cache, "texas", by_name(FILES["texas"]))
    (folder / "out1_graph_edges.txt").unlink()
    assert_is_the_ring(downloads.downloaded_graph("texas"))
    assert mirror.asked == [f"/{downloads.GEOM_GCN}/new_data/texas/out1_graph_edges.txt"]


def test_no_network_says_so_and_names_the_folder(cache):
    with pytest.raises(gnnlab.InputError, match="no network") as refusal:
        downloads.fetch("texas")
    assert str(cache / "downloads" / "texas") in str(refusal.value)
    assert not list(cache.iterdir())


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut short", "checksum"), ("hung up", ""), ("missing", "404")]
)
def test_a_broken_download_leaves_nothing_behind(mirror, cache, fault, cause):
    # The last file breaks, so that there are whole ones to clear away.
    path = f"/{downloads.PLANETOID}/data/{list(downloads.checksums('cora-public'))[-1]}"
    whole = mirror.files.pop(path)
    if fault != "missing":
        mirror.files[path] = whole[: len(whole) // 2]
    if fault == "hung up":
        mirror.lengths[path] = len(whole)
    with pytest.raises(gnnlab.InputError, match=f"was broken .*{cause}"):
        downloads.fetch("cora-public")
    assert len(mirror.asked) == 8
    assert not list(cache.iterdir())
    mirror.files[path] = whole
    assert_is_the_ring(downloads.downloaded_graph("cora-public"))


def test_a_cache_that_cannot_be_written_says_what_to_set(mirror, cache):
    (cache / "downloads").touch()  # a file where the folder belongs
    with pytest.raises(gnnlab.InputError, match=r"cannot be saved.*GNNLAB_CACHE"):
        downloads.fetch("texas")


@needs_shared
@pytest.mark.parametrize(
    ("name", "source", "counts", "split"),
    [
        ("cora-public", "planetoid", (2708, 5278, 1433, 7), (140, 500, 1000)),
        ("texas", "webkb/texas", (183, 279, 1703, 5), (87, 59, 37)),
        ("wisconsin", "webkb/wisconsin", (251, 450, 1703, 5), (120, 80, 51)),
    ],
)
def test_the_real_files_have_the_pinned_checksums_and_published_counts(
    cache, name, source, counts, split
):
    files = {file: (SHARED / source / file).read_bytes() for file in downloads.checksums(name)}
    put_by_hand(cache, name, files)
    graph = downloads.downloaded_graph(name)
    assert (graph.num_nodes, graph.num_edges, graph.num_features, graph.num_classes) == counts
    assert tuple(map(len, graph.split)) == split
