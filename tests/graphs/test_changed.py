"""`dataclasses.replace` is the documented way to change a graph."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

import gnnlab
from gnnlab.experiments.sweep import crossed
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.graphs.downloads import CREDITS
from gnnlab.graphs.features import dense

BLOCKS = gnnlab.load_graph("sbm", size=60)


def sparse(x):
    return torch.tensor(x).to_sparse()


def mask(part):
    return np.isin(np.arange(60), part)


def learned(x):
    return torch.tensor(x, requires_grad=True)


@pytest.mark.parametrize(
    "form", [torch.tensor, pd.DataFrame, np.ndarray.tolist, np.asmatrix, sparse, learned]
)
def test_features_may_be_anything_like_an_array(form):
    changed = replace(BLOCKS, features=form(BLOCKS.features.copy()))
    np.testing.assert_array_equal(dense(gnnlab.load_graph(changed).features), BLOCKS.features)
    assert gnnlab.smoothness(changed.features, BLOCKS).smv == pytest.approx(
        gnnlab.smoothness(BLOCKS.features, BLOCKS).smv, abs=1e-5
    )


def test_one_column_and_a_tensor_of_labels_train():
    changed = replace(BLOCKS, features=BLOCKS.degrees, labels=torch.tensor(BLOCKS.labels))
    assert gnnlab.train(changed, epochs=1).graph.num_features == 1


@pytest.mark.parametrize("form", [list, torch.tensor, mask, lambda part: mask(part) * 1])
def test_a_split_may_be_positions_or_masks(form):
    changed = replace(BLOCKS, split=tuple(map(form, BLOCKS.split)), class_names=range(4))
    assert gnnlab.load_graph(changed).digest == replace(BLOCKS, class_names=tuple("0123")).digest


def test_gaps_are_filled_and_hidden_labels_leave_the_split():
    x, hidden = BLOCKS.features.copy(), BLOCKS.split.train[0]
    x[0] = np.nan
    labels = np.where(np.arange(60) == hidden, -1, BLOCKS.labels)
    graph = gnnlab.train(replace(BLOCKS, features=x, labels=labels), epochs=1).graph
    np.testing.assert_allclose(graph.features[0], x[1:].mean(axis=0), atol=1e-6)
    assert graph.notes[-1] == "Filled 16 missing feature values."
    assert graph.split.train.tolist() == BLOCKS.split.train[1:].tolist()
    with pytest.raises(gnnlab.InputError, match="already changed"):
        gnnlab.train(graph, homophily=0.1)


def test_an_edge_listed_both_ways_counts_once(karate):
    doubled = replace(karate, edges=np.vstack([karate.edges, karate.edges[:, ::-1]]))
    assert gnnlab.resistance(doubled, 0, 33) == pytest.approx(gnnlab.resistance(karate, 0, 33))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"split": (np.arange(40), [40, 41], [39])}, "overlap"),
        ({"split": ([0, 1], [2], [60])}, "positions from 0 to 59"),
        ({"node_names": ["a", "b"]}, "2 node_names, for 60"),
        ({"features": np.ones((30, 2))}, r"shape \(30, 2\), for 60 labels"),
        ({"features": [["tall"]] * 60}, "'tall'"),
        ({"labels": BLOCKS.labels + 1}, "0 to 3"),
        ({"edges": BLOCKS.edges.T}, "rows of two positions"),
        ({"edges": [[0, 60]]}, "from 0 to 59"),
    ],
)
def test_an_unsound_change_is_named(change, message):
    with pytest.raises(gnnlab.InputError, match=message):
        gnnlab.train(replace(BLOCKS, **change))


@pytest.mark.parametrize("name", sorted(CATALOGUE.keys() - CREDITS.keys()))
def test_an_unchanged_graph_is_left_as_it_is(name):
    assert gnnlab.load_graph(graph := gnnlab.load_graph(name)) is graph


def test_a_changed_graph_does_not_pass_for_the_one_it_came_from():
    changed = replace(BLOCKS, features=-BLOCKS.features)
    points = crossed([BLOCKS, changed, replace(changed, name="negated"), "karate"], {})
    assert [one.applied.graph for one in points] == ["sbm", "sbm (changed)", "negated", "karate"]
    points = crossed([nx.karate_club_graph(), nx.karate_club_graph()], {})
    assert [one.applied.graph for one in points] == ["NetworkX graph", "NetworkX graph 2"]


def test_a_split_that_a_named_graph_lacks_is_refused():
    with pytest.raises(gnnlab.InputError, match="karate has no split 3"):
        gnnlab.train("karate", split=3)
