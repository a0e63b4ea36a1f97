"""Folders and archives that hold more than one graph's files."""

import gzip
import io
import tarfile
from pathlib import Path

import pytest

import gnnlab
from gnnlab import InputError
from tests.graphs.test_downloads import LABELS, RING, planetoid_files
from tests.graphs.test_readers import EDGES, NODES, assert_is_the_example, zipped

EXAMPLE = {"edges.csv": EDGES, "nodes.csv": NODES}
OTHER_NODES = NODES.replace("Eve,red,1.25", "Eve,blue,9")


@pytest.fixture(params=["folder", "zip"])
def load_all(request, tmp_path):
    def from_files(files, **options):
        (tmp_path / "g.zip").write_bytes(zipped(files))
        for name, content in files.items():
            (path := tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        name = "g.zip" if request.param == "zip" else "folder"
        return gnnlab.load_graph(tmp_path / name, **options)

    return from_files


def test_hidden_files_are_skipped_and_other_clutter_is_named(load_all):
    hidden = {f"__MACOSX/{n}": "x" for n in range(101)} | {"Thumbs.db": "x", ".git/HEAD": "x"}
    hidden[".ipynb_checkpoints/nodes-checkpoint.csv"] = OTHER_NODES
    named = ["DS_label_readme.txt", "RELEASE_v1.txt", "load.py", "paper.pdf", "source.txt"]
    graph = load_all(EXAMPLE | hidden | dict.fromkeys(named, "d\t1\nz\t2\n"))
    assert_is_the_example(graph)
    assert graph.notes[0] == f"Left out, unless given by name: {', '.join(named)}."


@pytest.mark.parametrize("folder", ["Split", "split/time"])
def test_a_split_in_a_subfolder(load_all, folder):
    parts = {"train": "007\nNA\n1e3\n", "valid": "d\n", "test": "e\n"}
    graph = load_all(EXAMPLE | {f"{folder}/{n}.csv": f"id\n{ids}" for n, ids in parts.items()})
    assert [part.tolist() for part in graph.split] == [[0, 1, 2], [3], [4]]


def test_a_hidden_folder_around_everything_hides_nothing(load):
    inside = {f"me/.cache/{name}": text for name, text in EXAMPLE.items()}
    assert_is_the_example(load({"g.zip": zipped(inside | {"me/.cache/.old/nodes.csv": "x"})}))


def test_what_is_not_read_is_named_also_where_nothing_is_left(tmp_path, load):
    (tmp_path / "inner").mkdir()
    with pytest.raises(InputError, match="unless given by name: inner/"):
        gnnlab.load_graph(tmp_path)
    with pytest.raises(InputError, match=r"unless given by name: citation\.txt"):
        load({"g.zip": zipped({"citation.txt": EDGES})})
    assert load({"citation.txt.gz": gzip.compress(EDGES.encode())}).num_edges == 5


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("FR_{}", "DE_{}"), ("{}2020", "{}2019"), ("{} (1)", "{}"), ("{}", "{} (1)")],
)
def test_choosing_one_graphs_edges_leaves_out_the_others_nodes(load_all, ours, theirs):
    other = {"edges": EDGES + "NA,e,1\n", "nodes": OTHER_NODES}
    files = {f"{ours.format(Path(name).stem)}.csv": text for name, text in EXAMPLE.items()}
    files |= {f"{theirs.format(name)}.csv": text for name, text in other.items()}
    with pytest.raises(InputError, match="Set edge_table"):
        load_all(files)
    assert_is_the_example(load_all(files, edge_table=f"{ours.format('edges')}.csv"))


def test_a_table_without_a_twin_belongs_to_both_graphs(load_all):
    files = {f"{kind}_{year}.csv": EDGES for kind in ("friends", "advice") for year in (2019, 2020)}
    files["students_2019.csv"] = NODES
    assert_is_the_example(load_all(files, edge_table="friends_2020.csv"))


def test_a_second_column_of_names_called_label_is_no_class(load):
    names = "id,label\n007,a\nNA,b\n1e3,c\nd,d\ne,e\n"
    graph = load(EXAMPLE | {"more.csv": names, "other.csv": names.replace(",c", ",cc")})
    assert graph.reading.label == "class"


def test_two_tables_that_disagree_on_the_class_are_a_question(load):
    files = EXAMPLE | {"old.csv": "id,class\n007,red\nNA,red\n1e3,blue\nd,blue\ne,red\n"}
    assert "'class', 'class of old.csv'" in load(files).reading.question
    assert_is_the_example(load(files, label="class"))


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_planetoid_is_one_graph_in_any_protocol(load_all, protocol):
    files = {Path(path).name: data for path, data in planetoid_files(protocol).items()}
    graph = load_all(files)
    assert (graph.edges.tolist(), graph.labels.tolist()) == (RING, LABELS.tolist())
    with pytest.raises(InputError, match=r"several graphs: ind\.cora, ind\.pubmed"):
        load_all(files | {"ind.pubmed.graph": files["ind.cora.graph"]})


@pytest.mark.parametrize(("place", "value", "cause"), [(8, 1, "password"), (10, 9, "Deflate64")])
def test_a_sound_zip_that_cannot_be_opened_is_not_called_damaged(load, place, value, cause):
    data = bytearray(zipped(EXAMPLE))
    data[data.index(b"PK\1\2") + place] = value
    with pytest.raises(InputError, match=cause):
        load({"g.zip": bytes(data)})


def test_a_tar_is_read_past_its_hidden_files_but_not_listed_without_end(load, monkeypatch):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in (*(f"g/.git/{n}" for n in range(150)), "g/edges.csv"):
            member, content = tarfile.TarInfo(name), b"source,target\na,b\nb,c\n"
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    assert load({"g.tgz": packed.getvalue()}).num_edges == 2
    monkeypatch.setattr("gnnlab.graphs.readers.archives.MAX_ENTRIES", 120)
    with pytest.raises(InputError, match="120 entries"):
        load({"h.tgz": packed.getvalue()})
