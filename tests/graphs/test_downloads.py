"""Downloads, from a loopback server that holds the shared copies."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import gnnlab
from gnnlab.graphs import downloads
from tests.helpers import SHARED, needs_shared
from tests.servers import free_port


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GNNLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{free_port()}")  # nothing listens


@pytest.fixture
def mirror(monkeypatch):
    files = {
        f"/{downloads.PLANETOID}/data/{p.name}": p.read_bytes() for p in SHARED.glob("planetoid/*")
    }
    for path in SHARED.glob("webkb/*/*"):
        folder = "splits" if path.suffix == ".npz" else f"new_data/{path.parent.name}"
        files[f"/{downloads.GEOM_GCN}/{folder}/{path.name}"] = path.read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield files
        server.shutdown()


@needs_shared
@pytest.mark.parametrize(
    ("name", "counts", "split"),
    [
        ("cora-public", (2708, 5278, 1433, 7), (140, 500, 1000)),
        ("texas", (183, 279, 1703, 5), (87, 59, 37)),
        ("wisconsin", (251, 450, 1703, 5), (120, 80, 51)),
    ],
)
def test_first_use_downloads_and_the_second_needs_no_server(mirror, name, counts, split):
    reports = []
    downloads.fetch(name, lambda done, total: reports.append(done / total))
    assert reports == sorted(reports)
    assert reports[-1] == 1
    mirror.clear()
    graph = downloads.downloaded_graph(name)
    assert (graph.num_nodes, graph.num_edges, graph.num_features, graph.num_classes) == counts
    assert tuple(map(len, graph.split)) == split


@needs_shared
def test_files_put_there_by_hand_are_used_and_checked(tmp_path):
    folder = shutil.copytree(
        SHARED / "webkb" / "texas", tmp_path / "downloads" / "texas", copy_function=shutil.copyfile
    )
    published = np.load(folder / "texas_split_0.6_0.2_7.npz")["test_mask"]
    assert (
        downloads.downloaded_graph("texas", 7).split.test.tolist()
        == np.flatnonzero(published).tolist()
    )
    with pytest.raises(gnnlab.InputError, match="no split 10"):
        downloads.downloaded_graph("texas", 10)
    (folder / "out1_graph_edges.txt").write_text("0\t1")
    with pytest.raises(gnnlab.InputError, match="not the published file"):
        downloads.downloaded_graph("texas")


def test_no_network_says_so_and_names_the_folder(tmp_path):
    with pytest.raises(gnnlab.InputError, match="no network") as refusal:
        downloads.fetch("texas")
    assert str(tmp_path / "downloads" / "texas") in str(refusal.value)


@needs_shared
@pytest.mark.parametrize("fault", ["cut short", "missing"])
def test_a_broken_download_leaves_nothing_behind(mirror, tmp_path, fault):
    path = f"/{downloads.PLANETOID}/data/ind.cora.tx"
    whole = mirror.pop(path)
    if fault == "cut short":
        mirror[path] = whole[:1000]
    with pytest.raises(gnnlab.InputError, match="was broken"):
        downloads.fetch("cora-public")
    assert not list(tmp_path.iterdir())
