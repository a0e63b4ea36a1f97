"""`dataclasses.replace` is the documented way to change a graph."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import gnnlab
from gnnlab.experiments.sweep import crossed
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.graphs.downloads import CREDITS

BLOCKS = gnnlab.load_graph("sbm", size=60)


@pytest.mark.parametrize("form", [torch.tensor, pd.DataFrame, np.ndarray.tolist])
def test_features_may_be_anything_like_an_array(form):
    changed = replace(BLOCKS, features=form(BLOCKS.features.copy()))
    np.testing.assert_array_equal(gnnlab.load_graph(changed).features, BLOCKS.features)


def test_one_column_and_a_tensor_of_labels_train():
    changed = replace(BLOCKS, features=BLOCKS.degrees, labels=torch.tensor(BLOCKS.labels))
    assert gnnlab.train(changed, epochs=1).graph.num_features == 1


def test_an_edge_listed_both_ways_counts_once(karate):
    doubled = replace(karate, edges=np.vstack([karate.edges, karate.edges[:, ::-1]]))
    assert gnnlab.resistance(doubled, 0, 33) == pytest.approx(gnnlab.resistance(karate, 0, 33))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": np.where(np.eye(60), np.nan, 1)}, "NaN or infinite"),
        ({"features": np.ones((30, 2))}, r"shape \(30, 2\), for 60 nodes"),
        ({"features": [["tall"]] * 60}, "'tall'"),
        ({"labels": BLOCKS.labels + 1}, "from 0 to 3"),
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


def test_a_split_that_a_named_graph_lacks_is_refused():
    with pytest.raises(gnnlab.InputError, match="karate has no split 3"):
        gnnlab.train("karate", split=3)
