"""Layouts that were once read as another graph."""

import io
import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch

import gnnlab
from gnnlab import InputError
from gnnlab.graphs.features import dense
from tests.graphs.test_readers import named_edges
from tests.helpers import command

PAIRS = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3), (3, 4), (4, 5), (4, 7), (5, 6), (6, 7)]
NAMED = [(str(u), str(v)) for u, v in PAIRS]
PARTS = ("train", "val", "test")
CLASSES = [0] * 4 + [1] * 4
X = [[n + 0.5, n * n % 5 + 0.25] for n in range(8)]
A = nx.to_numpy_array(nx.Graph(PAIRS), range(8))


def lines(form, rows, head=""):
    return head + "".join(
        form.format(*np.atleast_1d(row), n=n) + "\n" for n, row in enumerate(rows)
    )


def nodes(**columns):
    return pd.DataFrame({"id": range(8), **columns}).to_csv(index=False)


def saved(write):
    write(packed := io.BytesIO())
    return packed.getvalue()


EDGES = lines("{},{}", PAIRS, "source,target\n")
GEXF = """<gexf xmlns="http://www.gexf.net/1.3" version="1.3"><graph><attributes class="node">
<attribute id="m" title="Modularity Class" type="integer"/></attributes><nodes>{}</nodes>
<edges>{}</edges></graph></gexf>""".format(
    lines('<node id="{n}"><attvalues><attvalue for="m" value="{}"/></attvalues></node>', CLASSES),
    lines('<edge source="{}" target="{}"/>', PAIRS),
)
PAJEK = "*Vertices 8\n*Edges\n" + lines("{} {}", np.array(PAIRS) + 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.adjlist", "\n".join(nx.generate_adjlist(nx.Graph(PAIRS)))),
        ("g.sif", "0 pp 1 2 3\n1 pp 2\n2 pp 3\n3 pp 4\n4 pp 5 7\n5 pp 6\n6 pp 7\n"),
        ("g.txt", lines("{} {}", PAIRS, "8 10\n")),
        ("g.txt", lines("{} {} 0,5", PAIRS)),
        ("g.csv", lines("{},{}.0", PAIRS, "source,target\n")),
        ("g.csv", lines("{},knows,{}", PAIRS, "subject,predicate,object\n")),
        ("g.csv", lines("{},{},1", PAIRS, "source,target,weight\n") + "Total,,10"),
        (
            "g.tab",
            lines("90{n}\t{}\t|\t{}", PAIRS, "DIRECTED\tcites\nNO_FEATURES\n").replace(
                "\t|", "\t->"
            ),
        ),
        ("m.csv", saved(lambda file: np.savetxt(file, A, delimiter=","))),
        ("m.csv", pd.DataFrame(A).to_csv()),
        ("m.csv", pd.crosstab(*np.array(PAIRS).T).rename_axis(None).to_csv()),
        (
            "g.csv",
            "from,to,weight\n" + "".join(f"{u},{v},{w}\n" for (u, v), w in np.ndenumerate(A)),
        ),
        ("g.npz", saved(lambda file: sp.save_npz(file, sp.coo_matrix(A)))),
        ("e.parquet", saved(pd.DataFrame(PAIRS, columns=["src", "dst"]).to_parquet)),
        ("g.npz", saved(lambda file: np.savez(file, edge_index=np.array(PAIRS).T))),
        ("g.npz", saved(lambda file: sp.save_npz(file, sp.csr_array(A)))),
    ],
    ids=lambda value: str(value)[:10],
)
def test_edges(load, name, content):
    options = {"ends": "2,4"} if name == "g.tab" else {}  # numbers alone cannot show which they are
    graph = load({name: content}, **options)
    assert (named_edges(graph), graph.num_nodes) == (NAMED, 8)


@pytest.mark.parametrize(
    "files",
    [
        {"n.csv": nodes(label=CLASSES, feat=[f"{p}, {q}" for p, q in X])},
        {"n.csv": nodes(label=CLASSES, anything=[f"{p} {q}" for p, q in X])},
        {"n.csv": nodes(y=CLASSES, x=list(map(str, X)))},
        {
            "n.csv": nodes(
                group=list("aaaabbbb"), class_id=CLASSES, is_b=CLASSES, v=list(map(str, X))
            )
        },
        {"n.csv": nodes(label=CLASSES, shape=np.array(X)[:, 0], color=np.array(X)[:, 1])},
        {"n.csv": lines("90{n},{},{},{:.0f},{n}", np.c_[X, CLASSES], "id,p,q,class,new_id\n")},
        {
            "n.csv": nodes(
                label_a=np.subtract(1, CLASSES), label_b=CLASSES, v=[list(np.array(x)) for x in X]
            )
        },
        {
            "n.csv": nodes(
                label=np.eye(2, dtype=int)[np.subtract(1, CLASSES)].tolist(),
                v=X,
                neighbours=[[1, 2]] * 8,
            )
        },
        {"n.csv": nodes(label=CLASSES, known=[0, 0, 0, -1, 1, 1, 1, -1], v=X)},
        {"labels.csv": pd.Series(CLASSES).to_csv(), "g.emb": lines("{n} {} {}", X, "8 2\n")},
        {"node-feat.csv": lines("{},{}", X), "node-label.csv": lines("{}", CLASSES)},
        {"f.json": json.dumps(dict(enumerate(X))), "target.csv": nodes(target=CLASSES)},
        {"n.parquet": saved(pd.DataFrame({"id": range(8), "label": CLASSES, "e": X}).to_parquet)},
    ],
)
def test_classes_and_features(load, files):
    graph = load(files | {"edge.csv": EDGES})
    assert (named_edges(graph), graph.labels.tolist()) == (NAMED, CLASSES)
    assert dense(graph.features).tolist() == X


def test_rows_are_never_matched_by_position_against_their_own_order(load):
    shuffled = pd.DataFrame({"label": CLASSES}).iloc[[4, 0, 5, 1, 6, 2, 7, 3]]
    graph = load({"n.parquet": saved(shuffled.to_parquet), "e.csv": EDGES})
    assert graph.labels.tolist() == [CLASSES[int(name)] for name in graph.node_names]
    with pytest.raises(InputError, match="an order of its own"):
        load({"n.csv": shuffled.to_csv(), "features.csv": lines("{},{}", X), "e.csv": EDGES})


def test_tu_files_count_from_one(load):
    files = {"DS_A.txt": lines("{}, {}", np.array(PAIRS) + 1), "DS_graph_labels.txt": "1\n"}
    files |= {"DS_node_labels.txt": lines("{}", CLASSES), "DS_graph_indicator.txt": "1\n" * 8}
    graph = load(files | {"DS_node_attributes.txt": lines("{}, {}", X)})
    assert (graph.edges.tolist(), graph.labels.tolist()) == ([*map(list, PAIRS)], CLASSES)
    assert graph.features.tolist() == X


@pytest.mark.parametrize(
    ("file", "row"),
    [
        ({"n.csv": nodes(feat=["1 0 0 1"] + ["0 1 1 1"] * 7)}, [1, 0, 0, 1]),
        ({"f.json": json.dumps({n: [0, 3] if n < 4 else [1, 2] for n in range(8)})}, [1, 0, 0, 1]),
        ({"f.json": json.dumps({n: [3, 0, 2][: 2 + n % 2] for n in range(8)})}, [1, 0, 0, 1]),
        ({"n.csv": nodes(bits=["1001"] + ["0111"] * 7)}, [1, 0, 0, 1]),
        ({"f.json": json.dumps({n: [20 + n, 900] for n in range(8)})}, [20, 900]),
        ({"n.csv": nodes(pay=["1 200"] + [str(900 + n) for n in range(7)])}, [1200]),
    ],
)
def test_vectors_index_lists_and_numbers_are_told_apart(load, file, row):
    assert dense(load(file | {"e.csv": EDGES}).features)[0].tolist() == row


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("0 0 0 -1 -1 1 1 1", [0, 0, 0, -1, -1, 1, 1, 1]),
        ("1 1 1 unknown Unknown 2 2 2", [0, 0, 0, -1, -1, 1, 1, 1]),
        ("-1 -1 -1 -1 1 1 1 1", CLASSES),
        ("a a a a unknown unknown unknown unknown", CLASSES),
    ],
)
def test_what_marks_the_unlabelled(load, typed, labels):
    assert load({"n.csv": nodes(label=typed.split()), "e.csv": EDGES}).labels.tolist() == labels


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"value": [2, 2, 3, 3, 5, 5, 9, 9]}, "perhaps the class"),
        ({"children": [0, 1, 0, 2, 1, 0, 2, 1]}, "perhaps the class"),
        ({"degree": A.sum(1).astype(int)}, "perhaps the class"),
        ({"shape": ["box"] * 4 + ["oval"] * 4}, "drawing data"),
        ({"target": np.array(X)[:, 0]}, "measurements, and gnnlab only classifies"),
    ],
)
def test_what_is_no_class_is_named_as_left_out(load, columns, reason):
    graph = load({"n.csv": nodes(**columns), "e.csv": EDGES})
    assert (graph.num_classes, graph.reading.left_out) == (0, dict.fromkeys(columns, reason))


def test_one_class_or_no_edges_cannot_be_trained_on(load):
    with pytest.raises(InputError, match="same class"):
        gnnlab.train(load({"n.csv": nodes(label=[1] * 7 + [""]), "e.csv": EDGES}))
    with pytest.raises(InputError, match="no communities"):
        gnnlab.load_graph(nx.empty_graph(5), label="communities")


PARTS = {"train": [0, 1, 4, 5], "val": [2, 6], "test": [3, 7]}
MASKS = {f"{part}_mask": np.isin(range(8), members) for part, members in PARTS.items()}


@pytest.mark.parametrize(
    ("columns", "files"),
    [
        (MASKS, {}),
        ({"set": ["Train", "train", "valid", "test"] * 2}, {}),
        ({"split": ["train", "train", "", "test"] * 2}, {}),
        ({}, {f"{part}.csv": lines("{}", members) for part, members in PARTS.items()}),
        ({}, {f"{name}.txt": lines("{:d}", mask.astype(int)) for name, mask in MASKS.items()}),
        ({}, {f"{part}.csv": pd.Series(ids).to_csv(index=False) for part, ids in PARTS.items()}),
        ({}, {"split.json": json.dumps(PARTS)}),
        ({}, {"split.npz": saved(lambda file: np.savez(file, **MASKS))}),
    ],
)
def test_the_users_split_is_kept_and_is_no_feature(load, columns, files):
    graph = load({"n.csv": nodes(label=CLASSES, **columns), "e.csv": EDGES} | files)
    assert ([part.tolist() for part in graph.split], graph.num_features) == ([*PARTS.values()], 0)


@pytest.mark.parametrize(
    "edges",
    [
        {"edge_index": np.array(PAIRS)},
        {"edge_index": torch.tensor(PAIRS).T},
        {"adj_t": torch.tensor(A).to_sparse_csr()},
    ],
)
def test_the_forms_of_a_data(edges):
    split = {"train_mask": torch.tensor(PARTS["train"]), "test_idx": PARTS["test"]}
    y = 2 * torch.tensor(CLASSES) - 1
    graph = gnnlab.load_graph(SimpleNamespace(x=np.array(X), y=y, **edges, **split))
    assert (named_edges(graph), graph.labels.tolist()) == (NAMED, CLASSES)
    assert [part.tolist() for part in graph.split] == [*PARTS.values()]


def test_a_vector_under_any_name_and_one_columns_name_for_a_list():
    graph = nx.Graph(PAIRS)
    for node in graph:
        graph.nodes[node].update(emb=torch.tensor(X[node]), other=X[node], age=node + 0.5)
    assert gnnlab.load_graph(graph).num_features == 5
    assert gnnlab.load_graph(graph, feature_columns="age").num_features == 1


@pytest.mark.parametrize(
    "files",
    [
        {"g.gexf": GEXF},
        {"g.paj": PAJEK + lines("{}", CLASSES, "*Partition soil\n*Vertices 8\n")},
        {"g.net": PAJEK, "a.clu": lines("{}", CLASSES, "*Vertices 8\n")},
    ],
)
def test_gephis_and_pajeks_classes(load, files):
    graph = load(files)
    assert (graph.edges.tolist(), graph.labels.tolist()) == ([*map(list, PAIRS)], CLASSES)


@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml", "net", "json", "object"])
@pytest.mark.parametrize("zero", [0, 0.0])
def test_a_graph_from_networkx_is_the_same_in_every_format(load, kind, zero):
    given = nx.Graph()
    given.add_nodes_from((n, {"soil": ["wet clay", "sand"][c]}) for n, c in enumerate(CLASSES))
    given.add_edges_from(PAIRS, weight=type(zero)(2))
    given.add_edge(0, 7, weight=zero)
    if kind == "object":
        graph = gnnlab.load_graph(given)
    elif kind == "json":
        graph = load({"g.json": json.dumps(nx.node_link_data(given))})
    else:
        write = getattr(nx, f"write_{'pajek' if kind == 'net' else kind}")
        graph = load({f"g.{kind}": saved(lambda file: write(given, file))})
    assert graph.edges.tolist() == [*map(list, PAIRS)]
    assert [graph.class_names[label] for label in graph.labels] == ["wet clay"] * 4 + ["sand"] * 4
    assert "Left out 1 edge whose weight is 0." in graph.notes


@pytest.mark.parametrize(
    "rest",
    [
        '"v{n}" 0.1 0.{n} 0.5 box x_fact {n} ic Red bc Black',
        '"v{n}" 0.1 0.2 0.5 "circle" ic "red" bc "black"',
        '"v{n}" 0.1 0.2 0.5 ic RGB(1,0.8,0) bc RGB(1, 0, 1)',
        '"v{n}" 0.1 0.2 0.5 [{c}-5,7]',
        '"v{n}" [{c}-*]',
        "John Smith{n} 0.1 0.2 0.5",
    ],
)
def test_how_and_when_pajek_draws_a_vertex_is_neither_class_nor_feature(load, rest):
    drawn = "".join(f"{n + 1} {rest.format(n=n, c=c)}\n" for n, c in enumerate(CLASSES))
    graph = load({"g.net": PAJEK.replace("*Edges", f"{drawn}*Edges")})
    assert (graph.num_features, graph.num_classes, graph.num_edges) == (0, 0, len(PAIRS))
    assert set(graph.reading.left_out) <= {"name"}


@pytest.mark.parametrize("key", ["age (years)", "income/yr", "2020"])
def test_a_pajek_attribute_may_have_any_name(load, key):
    rows = (
        f'{n + 1} v{n} 0 0 box club {"ab"[c]} "{key}" {n * n}.5\n' for n, c in enumerate(CLASSES)
    )
    graph = load({"g.net": PAJEK.replace("*Edges", f"{''.join(rows)}*Edges")})
    assert (graph.reading.label, graph.reading.features) == ("club", (key,))


@pytest.mark.parametrize("attributes", [{"count": 0, "weight": 2.5}, {"value": 0}])
def test_only_an_edges_weight_can_remove_it(attributes):
    graph = gnnlab.load_graph(nx.Graph([(u, v, attributes) for u, v in PAIRS]))
    assert graph.num_edges == len(PAIRS)


def test_gml_two_mode_pajek_and_nested_graphml(load):
    gml = "graph [ Creator Gephi node [ id 0 rate 2e-07 ] node [ id 1 rate 3.5 ] ]"
    assert load({"g.gml": gml}).features.ravel().tolist() == [2e-07, 3.5]
    two_mode = load({"g.net": "*Vertices 4 2\n*Matrix\n1 1\n0 1\n"})
    assert named_edges(two_mode) == [("1", "3"), ("1", "4"), ("2", "4")]
    inner = '<graph><node id="c"/><node id="d"/><edge source="c" target="d"/></graph>'
    nested = load({"g.graphml": f'<graphml><graph><node id="a">{inner}</node></graph></graphml>'})
    assert (nested.num_nodes, named_edges(nested)) == (3, [("c", "d")])


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["松树", "柏树", "杨树"]),
        ("shift_jis", ["田中", "佐藤", "鈴木"]),
        ("cp1251", ["дуб", "сосна", "берёза"]),
    ],
)
def test_encodings(load, encoding, names):
    text = "source,target\n{0},{1}\n{1},{2}\n{2},{0}\n".format(*names)
    assert load({"e.csv": text.encode(encoding)}).node_names.tolist() == names
    xml = f'<?xml version="1.0" encoding="{encoding}"?><graphml><node id="{names[0]}"/></graphml>'
    assert load({"g.graphml": xml.encode(encoding)}).node_names.tolist() == names[:1]


def test_accents_are_one_and_letter_case_is_noted(load):
    graph = load({"e.csv": "source,target\nCafé,Elm\nCafe\u0301,ELM\n"})
    assert graph.num_nodes == 3
    assert "'Elm' and 'ELM' differ only in letter case, and are two nodes." in graph.notes


@pytest.mark.parametrize(
    ("files", "doubt", "answer"),
    [
        (
            {"g.csv": lines("{},{}", PAIRS), "h.csv": lines("{},{}", PAIRS[::-1])},
            "edge_table",
            {"edge_table": "g.csv"},
        ),
        ({"m.csv": pd.crosstab(*np.array(PAIRS).T).to_csv()}, "to matrix", {"ends": "matrix"}),
        ({"g.csv": lines("{n},{},{}", PAIRS)}, "Set ends", {"ends": [2, 3]}),
        (
            {"g.txt": "0 1 2 3\n1 2\n2 3\n3 4\n4 5 7\n5 6\n6 7\n"},
            "Set ends to lists",
            {"ends": "lists"},
        ),
        (
            {"g.csv": lines("n{},n{}", PAIRS, "who,whom\n")},
            "Set header to g.csv=1",
            {"header": "g.csv=1"},
        ),
        (
            {"e.csv": EDGES, "n.csv": lines("{},{}.5", np.c_[1:9, 1:9], "id,f\n")},
            "start at 1",
            {"id_column": "row0"},
        ),
        (
            {"e.csv": EDGES, "n.tsv": lines("{n}\t1,20{n}", X, "id\tf\n")},
            "Set decimal",
            {"decimal": "comma"},
        ),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(load, files, doubt, answer):
    with pytest.raises(InputError, match=doubt):
        load(files)
    assert load(files, **answer).num_edges == len(PAIRS)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *((f"g.{kind}", "x", "not read") for kind in ("dot", "gdf", "tgf", "cyjs", "mat")),
        ("p.csv", lines("tree{n};north;3{n}", X, "Name;Department;Age\n"), "node table"),
        ("r.csv", "userId,movieId,rating\n1,1,4.5\n1,2,3.5\n2,2,5.0\n", "which two columns"),
        ("out.g", "% bip unweighted\n1 1\n1 2\n", "two kinds of node"),
        (
            "g.adjlist",
            "\n".join(nx.generate_multiline_adjlist(nx.Graph(PAIRS))),
            "no plain adjacency",
        ),
        ("a.csv", "_id,_start,_end\n0,,\n1,,\n,0,1\n", "split it"),
        ("g.gexf", GEXF[:300], "damaged or cut short"),
        ("g.json", '{"nodes": [{"id"', "damaged or cut short"),
        ("g.csv", lines("{},{},1", PAIRS, "source,target,weight\n")[:-3], "cut short"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_refusals(load, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load({name: content})


def test_inspect_names_the_reading_the_features_and_what_is_left_out(tmp_path):
    (tmp_path / "n.csv").write_text(
        nodes(label=CLASSES, height=np.array(X)[:, 0], note=list("abcdefgh"))
    )
    (tmp_path / "e.csv").write_text(lines("{n};{};{}", PAIRS, "k;a;b\n"))
    printed = command("inspect", tmp_path, "--ends", "a,b").stdout
    for line in (
        "e.csv holds edges: semicolon-separated, header in row 1, decimal point",
        "ends from 'a' and 'b', left out k.",
        "Features: height.",
        "Left out: note (words).",
    ):
        assert line in printed


@pytest.mark.parametrize("wrap", [np.array, torch.tensor])
@pytest.mark.parametrize("form", [lambda c: [c], lambda c: [1.0 - c, 1.0 * c]])
def test_a_class_in_an_array_is_no_feature(wrap, form):
    graph = nx.Graph()
    graph.add_nodes_from((n, {"x": wrap(X[n]), "y": wrap(form(CLASSES[n]))}) for n in range(8))
    graph.add_edges_from(PAIRS)
    assert len(set(zip(gnnlab.load_graph(graph, label="y").labels, CLASSES, strict=True))) == 2
    nx.set_node_attributes(graph, dict(enumerate(CLASSES)), "label")
    read = gnnlab.load_graph(graph)
    assert (dense(read.features).tolist(), read.num_classes) == (X, 2)


@pytest.mark.parametrize(
    "how", [{}, {"sep": ";", "decimal": ","}, {"float_format": "%.4f"}, {"float_format": "%e"}]
)
def test_zero_and_one_are_known_however_they_are_saved(tmp_path, how):
    edges = pd.DataFrame(PAIRS, columns=["source", "target"]).assign(weight=[0, 0.5] * 5)
    masks = {f"{part}_mask": 1.0 * (np.arange(8) % 3 == n) for n, part in enumerate(PARTS)}
    edges.to_csv(tmp_path / "edges.csv", index=False, **how)
    table = pd.DataFrame({"id": range(8), "class": CLASSES, **masks})
    table.to_csv(tmp_path / "nodes.csv", index=False, **how)
    graph = gnnlab.load_graph(tmp_path)
    assert graph.edges.tolist() == list(map(list, PAIRS[1::2]))
    assert [part.tolist() for part in graph.split] == [[0, 3, 6], [1, 4, 7], [2, 5]]


def test_none_is_a_word_among_words_and_a_dropped_class_is_named(tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    words = {"region": ["NA", "EU", "APAC", "EU"] * 2, "smoker": ["none", "light"] * 4}
    (tmp_path / "nodes.csv").write_text(nodes(**words))
    graph = gnnlab.load_graph(tmp_path, label="region", feature_columns="smoker")
    assert dense(graph.features).tolist() == [[1, 0], [0, 1]] * 4
    assert "Taken to mean no class: 'NA'." in graph.notes
