import math

import numpy as np
import pytest

import gnnlab
from gnnlab.training.history import should_stop
from gnnlab.training.plan import resolve
from gnnlab.training.recipes import Stopping
from gnnlab.training.trainer import Trainer


def paper(graph, **settings):
    return resolve(gnnlab.load_graph(graph), gnnlab.Settings(recipe="paper", **settings))


def test_unset_settings_take_the_papers_values_and_set_ones_stay():
    settings = paper("citeseer", model="gcnii", hidden=8).settings
    assert (settings.depth, settings.hidden, settings.dropout, settings.epochs) == (
        32,
        8,
        0.7,
        1500,
    )
    assert math.expm1(settings.beta) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("graph", "model", "decays"),
    [
        ("cora", "gcn", [5e-4, 0]),
        ("cora", "gcnii", [5e-4] * 2 + [0.01] * 2 + [5e-4] * 2),
        ("pubmed", "gcnii", [5e-4] * 6),
    ],
)
def test_weight_decay_groups(graph, model, decays):
    assert Trainer(gnnlab.load_graph(graph), paper(graph, model=model, depth=2)).decays == decays


def test_a_stand_in_recipe_is_named():
    assert "Cora's is used" in paper("karate", model="gcnii").recipe.note
    assert paper("cora", model="gcnii").recipe.note == ""


def test_gcnii_keeps_the_lowest_validation_loss_and_stops_100_epochs_later():
    run = gnnlab.train("sbm", size=60, homophily=0.3, model="gcnii", depth=2, recipe="paper")
    assert run.outcome.best_epoch == run.history.val_loss.idxmin() == run.history.epoch.max() - 100


def test_gcn_stops_when_the_loss_passes_its_recent_mean_and_tests_the_last_weights():
    def history(losses):
        return np.array([[epoch, 0, 0, 0, loss, 0] for epoch, loss in enumerate(losses)])

    falling = np.linspace(2, 1, 21).tolist()
    assert not should_stop(history([*falling, 1.2]), Stopping(window=10))
    assert should_stop(history([*falling, 1.25]), Stopping(window=10))
    run = gnnlab.train("karate", model="gcn", recipe="paper")
    assert run.outcome.best_epoch == run.history.epoch.max()
