"""What the lab must show on Cora with the classroom recipe, as means over seeds 0 to 4.

Seed 0 trains here. Where a sweep ships the other four, they come from it.
"""

from functools import cache

import numpy as np
import pytest

import gnnlab
from gnnlab.experiments.precomputed import shipped
from gnnlab.experiments.studies import RESCUE


@cache
def accuracy_and_smv(model, depth, **own):
    run = gnnlab.train("cora", model=model, depth=depth, **own)
    wanted = "cora", model, depth, own.get("init", "glorot")
    others = [
        (row["test_accuracy"], row["smv"])
        for s, row in shipped("depth").values()
        if (s.graph, s.model, s.depth, s.init) == wanted and s.seed > 0
    ]
    assert len(others) == 4
    return np.mean([(run.test_accuracy, run.outcome.frame.smv), *others], axis=0)


@pytest.mark.parametrize(
    ("model", "depth", "least"),
    [("gcn", 2, 0.77), ("gcnii", 32, 0.79), ("appnp", 32, 0.79), ("jknet", 32, 0.72)],
)
@pytest.mark.slow
def test_these_learn(model, depth, least):
    assert accuracy_and_smv(model, depth)[0] >= least


def test_a_deep_gcn_collapses_and_gcnii_does_not():
    accuracy, smv = accuracy_and_smv("gcn", 32)
    assert accuracy < 0.45
    assert smv < 0.05
    assert accuracy_and_smv("gcnii", 32)[1] > 4 * 0.05


@pytest.mark.slow
def test_the_same_network_can_be_rescued():
    run = gnnlab.train("cora", model="resgcn", depth=32, pair_norm=True)
    assert run.test_accuracy >= 0.7
    assert accuracy_and_smv(depth=32, **RESCUE)[0] >= 0.7
