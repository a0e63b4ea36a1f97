import gzip
import io
import json
import pickle
import shutil
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

import gnnlab
from gnnlab import InputError
from gnnlab.graphs.features import dense
from gnnlab.graphs.readers import archives
from gnnlab.graphs.readers.files import parse_files
from gnnlab.graphs.readers.source import Source
from gnnlab.graphs.summary import summary
from tests.helpers import SHARED, needs_shared

NODES = """id,name,class,height,score
007,Zoë,red,1.5,-2
NA,"Bond, J",blue,1.75,0.25
1e3,Åsa,red,2,1000.5
d,Dee,blue,,4
e,Eve,red,1.25,5
"""
ABC = [("a", "b"), ("b", "c")]
EDGES = "source,target,weight\n007,NA,0.5\nNA,1e3,2\n1e3,d,1\nd,e,1\n007,e,3\n"


def named_edges(graph):
    return sorted(tuple(sorted(pair)) for pair in graph.node_names[graph.edges].tolist())


def assert_is_the_example(graph):
    assert graph.node_names.tolist() == ["007", "NA", "1e3", "d", "e"]
    assert graph.display_names.tolist()[::2] == ["Zoë", "Åsa", "Eve"]
    assert graph.edges.tolist() == [[0, 1], [0, 4], [1, 2], [2, 3], [3, 4]]
    assert [graph.class_names[n].lower() for n in graph.labels] == [
        "red",
        "blue",
        "red",
        "blue",
        "red",
    ]
    assert graph.features.tolist() == [[1.5, -2], [1.75, 0.25], [2, 1000.5], [1.625, 4], [1.25, 5]]
    assert "Ignored the edge weights: every edge counts as 1." in graph.notes


def resaved(text, **options):
    table = pd.read_csv(io.StringIO(text), dtype=str, na_filter=False)
    if options.pop("decimal_comma", False):
        table = table.map(lambda cell: cell.replace(".", ","))
    return table.to_csv(**{"index": False} | options)


WAYS_TO_SAVE = {
    "clean": str,
    "tabs": lambda text: resaved(text, sep="\t"),
    "semicolons and decimal commas": lambda text: resaved(text, sep=";", decimal_comma=True),
    "quoted decimal commas": lambda text: resaved(text, decimal_comma=True),
    "all quoted": lambda text: resaved(text, quoting=1),
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "upper-case header": lambda text: (
        text.split("\n", 1)[0].upper() + "\n" + text.split("\n", 1)[1]
    ),
    "mixed-case classes": lambda text: text.replace("red", "Red", 1),
    "a class with a full stop": lambda text: text.replace("Eve,red", "Eve,ｒｅｄ."),
    "a spreadsheet error": lambda text: text.replace("blue,,", "blue,#DIV/0!,"),
    "a row of totals": lambda text: text + "Total,,,6.5,1007.75" * (text == NODES),
    "a Markdown fence": lambda text: f"```csv\n{text}```\n",
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "a title": lambda text: "My class, spring term\n\n" + text,
    "a padded title": lambda text: "Export 2027,,\nBy me,,\n" + text,
    "comments": lambda text: "# made by hand\n#v2\n" + text + "# the end\n",
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "an exported index": lambda text: resaved(text, index=True),
    "Excel's separator hint": lambda text: "sep=;\n" + resaved(text, sep=";"),
    "a thousands mark": lambda text: text.replace("1000.5", '"1,000.5"'),
    "a repeated header": lambda text: text + text.split("\n", 1)[0],
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_tables_as_people_save_them(load, way):
    assert_is_the_example(
        load({"a.csv": WAYS_TO_SAVE[way](NODES), "B.CSV": WAYS_TO_SAVE[way](EDGES)})
    )


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_workbook_and_nested_archives(load):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, text in (
            ("About", "note,date\nhello,today"),
            ("People", NODES),
            ("Friends", EDGES),
        ):
            table = pd.read_csv(
                io.StringIO(text), keep_default_na=False, na_values=[""], dtype={"id": str}
            )
            table.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    assert_is_the_example(load({"book.xlsx": book.getvalue()}))
    inside = {
        "g/n.csv.gz": gzip.compress(NODES.encode()),
        "g/e.csv": EDGES,
        "g/README.md": "Hi",
        "__MACOSX/._e": "x",
    }
    assert_is_the_example(load({"g.zip": zipped(inside)}))


def test_files_of_one_name_count_once_or_are_refused(load):
    inside = {"edges.csv": EDGES, "nodes.csv": NODES, "copy/nodes.csv": NODES}
    assert_is_the_example(load({"g.zip": zipped(inside)}))
    with pytest.raises(InputError, match=r"two different files are called nodes\.csv"):
        load({"g.zip": zipped(inside | {"old/nodes.csv": NODES + "\n"})})


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("0 1\n1 0\n0 1\n1 1\n", [("0", "1")]),
        ("# FromNodeId\tToNodeId\n1\t2\n2   3 \n", [("1", "2"), ("2", "3")]),
        ("Karate club\nu v\n1 2\n2 3\n3 1\n", [("1", "2"), ("1", "3"), ("2", "3")]),
        ("a b\nb c", [("a", "b"), ("b", "c")]),
        ("a,b", [("a", "b")]),
        ("Ann Lee,Bo Li\nBo Li,Cy", [("Ann Lee", "Bo Li"), ("Bo Li", "Cy")]),
        ("from,to\n#ai,#ml\n#ml,#gnn", [("#ai", "#ml"), ("#gnn", "#ml")]),
        ("weight;Target;Source\n0,5;1;2\n", [("1", "2")]),
        ("0 1 {'weight': 4}\n1 2 {}\n", [("0", "1"), ("1", "2")]),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"', ABC),
        ('"","V1","V2"\n"1","a","b"\n"2","b","c"', ABC),
        (",u,v\n0,10,11\n5,11,12", [("10", "11"), ("11", "12")]),
        ("id,user,friend\n1,a,b\n2,b,c", ABC),
        ("No,User,Friend\n1,a,b\n2,b,c", ABC),
        ("person,friend,start,end\na,b,2001,2005\nb,c,2002,2003", ABC),
        ("source,target,tags\na,b,x;y\nb,c,x;z", ABC),
        ("a b {'weight': 4, 'kind': 'x'}\nb c {'weight': 1, 'kind': 'y'}", ABC),
        ("a -> b\nb -> c", ABC),
        ("a pp b\nb pd c", ABC),
        ("node0,node1\nnode1,node2\nnode2,node3", [(f"node{n}", f"node{n + 1}") for n in range(3)]),
        (
            "a,b\nb,c\nkey,a\nstart,end\nc,start",
            [("a", "b"), ("a", "key"), ("b", "c"), ("c", "start"), ("end", "start")],
        ),
        ("#ai\tbob\ncy\t#ai", [("#ai", "bob"), ("#ai", "cy")]),
        ("0,1,0,0\n1,0,1,0\n0,1,0,0\n0,0,0,0", [("0", "1"), ("1", "2")]),
        (",a,b,c\na,0,2,0\nb,2,0,5\nc,0,5,0", ABC),
        ("0,1,1,2,2\n1,0,2,1,2", [("0", "1"), ("1", "2")]),
        ("7,007\n7.0,7", [("007", "7"), ("7", "7.0")]),
    ],
)
def test_edge_lists(load, text, edges):
    graph = load({"edges.txt": text})
    assert named_edges(graph) == edges
    assert graph.adjacency.max() == 1


@pytest.mark.parametrize(
    ("nodes", "labels", "features"),
    [
        ('"age" "class"\n"a" 20 "x"\n"b" 21 "x"\n"c" 22 NA', [0, 0, -1], [[20], [21], [22]]),
        ("age class\na 20 x\nb 21 x\nc 22 y", [0, 0, 1], [[20], [21], [22]]),
        (",id,class\n0,a,EU\n3,b,EU\n7,c,NA", [0, 0, 1], [[], [], []]),
        ("name,2019,class\na,1.5,+\nb,2.5,+\nc,3,-", [0, 0, 1], [[1.5], [2.5], [3]]),
        (
            "id;class;pay;h\na;x;1.200;1,5\nb;x;950;2\nc;y;2.000;1",
            [0, 0, 1],
            [[1200, 1.5], [950, 2], [2000, 1]],
        ),
        (
            "id,class,born,size,color\na,x,01.02.2001,3,red\nb,x,02.03.2002,4,red\nc,y,05.06.2003,5,tan",
            [0, 0, 1],
            [[], [], []],
        ),
    ],
)
def test_node_tables_from_r_pandas_and_spreadsheets(load, nodes, labels, features):
    graph = load({"nodes.txt": nodes, "edges.txt": "source,target\na,b\nb,c"})
    assert (graph.node_names.tolist(), graph.labels.tolist()) == (list("abc"), labels)
    assert dense(graph.features).tolist() == features


@pytest.mark.parametrize("line", ["# of rooms", "#3", "% share", "plain"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_line_inside_a_quoted_cell_is_no_comment(load, line, separator):
    rows = ['# the 5" disks', "id,name,class", f'a,"Ann\n{line}",x', "b,Bo,x", 'c,"C ""C""",y']
    nodes = "\n".join(rows).replace(",", separator)
    graph = load({"nodes.csv": nodes, "edges.csv": "source,target\na,b\nb,c"})
    assert graph.display_names.tolist() == [f"Ann\n{line}", "Bo", 'C "C"']
    assert graph.labels.tolist() == [0, 0, 1]


def test_an_id_in_the_edges_only_is_kept_unlabelled_and_in_no_split(load):
    graph = load({"nodes.txt": "id class\na x\nb y\n", "edges.txt": "a b\nb c\n"})
    assert graph.node_names.tolist() == ["a", "b", "c"]
    assert graph.labels.tolist() == [0, 1, -1]
    assert 2 not in np.concatenate(graph.split)
    assert any("'c') found in edges only" in note for note in graph.notes)


def test_unusual_headers_are_told_from_data_by_the_other_table(load):
    edges = "a,b\nb,c\nc,d\nb,d\n"
    for node_header, edge_header in (("person,team\n", "person,friend\n"), ("", "")):
        graph = load(
            {"1.csv": node_header + "z,x\na,x\nb,y\nc,x\nd,y\n", "2.csv": edge_header + edges}
        )
        assert (graph.node_names.tolist(), graph.num_edges, graph.class_names) == (
            list("zabcd"),
            4,
            ("x", "y"),
        )


@pytest.mark.parametrize("rows", ["1,1\n0,0\n1,-1", "1e12,?\n-3e11,1e-9\nNA,2e-9"])
def test_signed_unscaled_and_missing_features_train(load, rows):
    lines = [f"{n},{row},{n % 2}" for n, row in enumerate(rows.split("\n"))]
    graph = load({"nodes.csv": "\n".join(["id,p,q,label", *lines]), "edges.csv": "0,1"})
    assert graph.num_features == 2
    assert np.isfinite(graph.features).all()
    assert np.isfinite(gnnlab.train(graph, epochs=5).history.to_numpy()).all()


def test_a_tiny_class_gets_a_split_and_a_note(load):
    nodes = "id,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate("0001112"))
    graph = load({"nodes.csv": nodes, "edges.csv": "0,1\n0,2"})
    assert sorted(np.concatenate(graph.split)) == list(range(7))
    assert all(map(len, graph.split))
    assert any("small a class" in note and "'2'" in note for note in graph.notes)


def test_names_ids_and_coordinates_are_neither_class_nor_feature(load):
    rows = "".join(f"{n},N{n},{n * 7},{n % 2},{n % 3},10,{n}\n" for n in range(8))
    graph = load({"nodes.csv": "Id,Label,user_id,x,y,size,index\n" + rows, "edges.csv": "0,1\n0,2"})
    assert (graph.num_classes, graph.num_features) == (0, 0)


def test_an_unobvious_class_is_asked_for_and_communities_are_called_so(load):
    files = {
        "nodes.csv": "id,year,team\n" + "".join(f"{n},{n % 2},{'ab'[n // 4]}\n" for n in range(8))
    }
    files["edges.csv"] = "".join(f"{u},{v}\n" for u, v in nx.barbell_graph(4, 0).edges)
    with pytest.raises(InputError, match="one of: 'year', 'team'"):
        gnnlab.train(load(files))
    chosen = load(files, label="TEAM")
    assert (chosen.class_names, chosen.num_features) == (("a", "b"), 1)
    detected = load(files, label="communities", feature_columns=["team"])
    assert (detected.labels.tolist(), detected.num_features) == ([0] * 4 + [1] * 4, 2)
    assert detected.class_names[0] == "Detected community 1"


PATH = [("0", "1"), ("1", "2")]


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        (
            "g.gml",
            "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] edge [ source 1 "
            "target 0 ] ]",
            PATH[:1],
        ),
        *(
            (
                "g.json",
                json.dumps(
                    {"nodes": nodes, key: [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}
                ),
                PATH,
            )
            for key in ("links", "edges")
            for nodes in ([{}, {}, {}], [{"id": n} for n in range(3)])
        ),
        ("g.graphml", "\n".join(nx.generate_graphml(nx.path_graph(3))), PATH),
        ("g.gexf", "\n".join(nx.generate_gexf(nx.path_graph(3))), PATH),
        (
            "g.net",
            '% hi\n*Vertices 3\n1 "A b"\n2 "A b"\n\n*Arcs\n1 2 5\n*Edgeslist\n2 1 3\n',
            [("1", "2"), ("2", "3")],
        ),
        (
            "g.mtx",
            "%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2",
            [("1", "2"), ("2", "3")],
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_whole_graph_formats(load, name, text, edges, encoding):
    graph = load({name: text.replace("\n", "\r\n").encode(encoding)})
    assert named_edges(graph) == edges
    assert graph.num_nodes == len(edges) + 1


def test_networkx_and_pyg_objects(karate):
    from_nx = gnnlab.load_graph(nx.karate_club_graph())
    masks = {
        f"{part}_mask": torch.arange(34) % 3 == n for n, part in enumerate(("train", "val", "test"))
    }
    data = Data(
        torch.eye(34),
        torch.tensor(np.array(karate.adjacency.nonzero())),
        y=torch.tensor(karate.labels),
        **masks,
    )
    from_pyg = gnnlab.load_graph(data)
    for graph in (from_nx, from_pyg):
        assert (graph.edges.tolist(), graph.labels.tolist()) == (
            karate.edges.tolist(),
            karate.labels.tolist(),
        )
    assert from_pyg.split.val.tolist() == list(range(1, 34, 3))
    assert gnnlab.train(nx.karate_club_graph()).history.equals(gnnlab.train(karate).history)


def npz_claiming(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return zipped({"edges.npy": header.getvalue()})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", "", "empty"),
        ("e.csv", "a\nb\nc", "one column"),
        ("e.csv", "source,target\na,b\nc,\n", "needs two ids"),
        ("e.csv", NODES, "node table"),
        ("e.txt", "from to\n1 a b\n2 b c\n3 c d\n4 d a", "one name fewer"),
        ("e.txt", "1 2 3 4 5\n2 3\n3 4 5\n4 5", "adjacency list"),
        ("e.csv", b"\x89PNG\0\0", "not a text table"),
        ("g.pkl", "x", "pickle"),
        ("g.json", '{"nodes": []}', "needs a list"),
        ("g.json", "[" * 100_000, "cannot be read"),
        ("g.gml", "graph [ node [", "cannot be read"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml/>', "entities"),
        ("g.net", "*Vertices 999999999", "200,000 nodes"),
        (
            "g.mtx",
            "%%MatrixMarket matrix coordinate real general\n9 9 99999999\n",
            "2,000,000 edges",
        ),
        ("g.npz", npz_claiming((10**6, 10**6)), "once unpacked"),
        (
            "g.gz.gz.gz.gz",
            gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"1 2")))),
            "inside one another",
        ),
        ("e.txt", "u v\n" + "".join(f"{n} -{n}\n" for n in range(100_001)), "200,000 nodes"),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "ignore").decode().replace("\0", ""),
)
def test_a_bad_file_is_named_with_the_cause(load, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load({name: content})
    assert str(refusal.value).startswith(name[:4])


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (NODES.replace("1.75", "1.7x"), "the column 'height' holds '1.7x'"),
        (NODES + "d,Di,red,1,1", "'d' is listed twice"),
        ("id\tsalary\n007\t1,234\nNA\t999", "decimals or thousands"),
        ("id,class\nq,a\nr,b", "no id in the edges"),
    ],
)
def test_a_doubtful_node_table_is_not_guessed_at(load, nodes, cause):
    with pytest.raises(InputError, match=cause):
        load({"nodes.csv": nodes, "edges.csv": EDGES})


def test_a_compressed_file_is_not_unpacked_past_the_limit(load, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 10_000)
    big = b"1 2\n" * 5_000
    for name, content in (("e.txt.gz", gzip.compress(big)), ("e.zip", zipped({"e.txt": big}))):
        with pytest.raises(InputError, match="once unpacked"):
            load({name: content})


def test_planetoid_is_never_unpickled_from_an_upload_and_only_arrays_are_from_disk(load):
    parts = ("x", "y", "tx", "ty", "allx", "ally", "graph", "test.index")
    files = {f"ind.g.{part}": pickle.dumps(print) for part in parts}
    with pytest.raises(InputError, match="uploads are never unpickled"):
        parse_files([Source("all.zip", zipped(files))], gnnlab.Settings(), [])
    with pytest.raises(InputError, match=r"asks for builtins\.print"):
        load(files)


EXPECTED = (
    json.loads((SHARED / "user-files/expected.json").read_text("utf-8")) if SHARED.is_dir() else {}
)


@needs_shared
@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_published_files_give_their_counts(tmp_path, name, windows):
    expected = EXPECTED[name]
    folder = shutil.copytree(
        SHARED / "user-files" / name, tmp_path / name, copy_function=shutil.copyfile
    )
    for path in (
        folder / file for file in expected["files"] if windows and not file.endswith("npz")
    ):
        path.write_bytes(path.read_text("utf-8-sig").replace("\n", "\r\n\r\n").encode("utf-16"))
    found = summary(gnnlab.load_graph(folder, label="value" if name == "gml_polblogs" else None))
    counts = ("nodes", "edges", "components", "classes", "features")
    assert [found[count] for count in counts] == [expected[count] for count in counts]
