import csv
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import gnnlab
from gnnlab.experiments.precomputed import shipped
from gnnlab.experiments.published import REPRODUCTIONS
from gnnlab.experiments.studies import STUDIES
from gnnlab.figures.sweeps import degree_figure
from gnnlab.settings import COMMON_SETTINGS
from tests.helpers import ROOT, command


def test_a_sweep_is_its_single_runs_and_a_failure_loses_nothing():
    table = gnnlab.sweep(
        "karate", model=["gcn", "mlp"], depth=range(2, 4), drop_edge=[0, 0.5], workers=1
    )
    assert set(COMMON_SETTINGS) < set(table)
    assert table[["model", "depth"]].drop_duplicates().to_numpy().tolist() == [
        ["gcn", 2], ["gcn", 3], ["mlp", 2], ["mlp", 3],
    ]  # fmt: skip
    assert table.error.notna().tolist() == [False] * 5 + [True, False, True]
    run = gnnlab.train("karate", model="gcn", depth=3, drop_edge=0.5)
    assert (table.test_accuracy[3], table.smv[3]) == pytest.approx(
        (run.test_accuracy, run.layers.smv[3])
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"depth": [2, 99]}, "depth must be"),
        ({"seed": range(10**9)}, "10,000 runs"),
        ({"model": []}, "has 0"),
        ({"homophily": [0.2, 0.8]}, "homophily has no effect on karate"),
        ({"split": [0, 1], "seed": [0, 1]}, "karate has no split 1"),
        ({"init": ["glorot", "he"]}, "no effect on GCN below depth 3"),
        ({"model": ["gcn", "mlp"], "alpha": [0, 1]}, "alpha has no effect on GCN or MLP"),
    ],
)
def test_a_bad_sweep_is_refused_before_it_starts(values, message):
    with pytest.raises(gnnlab.InputError, match=message):
        gnnlab.sweep("karate", **values)


@pytest.mark.slow
def test_a_row_has_no_value_that_its_run_did_not_apply():
    table = gnnlab.sweep(
        ["karate", "sbm"], homophily=[0.2, 0.8], model=["gcn", "appnp"], alpha=0.3, epochs=1
    )
    assert table.homophily.isna().tolist() == (table.graph == "karate").tolist()
    assert table.alpha.isna().tolist() == (table.model == "gcn").tolist()


def test_the_command_refuses_a_sweep_along_nothing():
    done = command("sweep", "--homophily", "0.2,0.8")
    assert (done.returncode, done.stdout) == (1, "")
    assert "homophily has no effect on cora" in done.stderr


@pytest.mark.slow
def test_the_command_resumes_after_a_kill_and_keeps_an_older_file(tmp_path):
    out = tmp_path / "results.csv"
    out.write_text("last week's results")
    arguments = ["sweep", "--model", "gcnii", "--depth", "6", "--seed", "0,1,2,3,4,5", "--out", out]
    arguments += ["--workers", "1"]
    environment = os.environ | {"GNNLAB_CACHE": str(tmp_path)}
    first = subprocess.Popen(
        [sys.executable, "-m", "gnnlab", *arguments], env=environment, cwd=ROOT
    )
    while not out.exists() or not out.read_text().startswith("graph"):
        assert first.poll() is None
        time.sleep(0.02)
    first.send_signal(signal.SIGKILL)
    first.wait()
    saved = len(pd.read_csv(out))
    done = command(*arguments, env=environment)
    assert int(done.stderr.split("runs; ")[1].split()[0]) >= saved >= 1
    assert [row["seed"] for row in csv.DictReader(out.read_text().splitlines())] == list("012345")
    assert [path.read_text() for path in tmp_path.glob("results.old*")] == ["last week's results"]


@pytest.mark.parametrize(
    ("table", "wanted"),
    [
        ("depth", {"graph": "cora", "model": "gcn", "depth": 2}),
        ("depth", {"graph": "citeseer", "model": "gcnii", "depth": 4}),
        ("depth", {"graph": "cora", "model": "jknet", "depth": 2}),
        ("alpha", {"graph": "cora", "model": "appnp", "alpha": 0.2}),
        ("homophily", {"model": "gcn", "homophily": 0.7}),
        ("reproductions", {"graph": "citeseer", "model": "gcn"}),
    ],
)
def test_shipped_rows_are_what_training_gives(table, wanted):
    settings, scores = next(
        row for row in shipped(table).values() if wanted.items() <= row[0].given().items()
    )
    run = gnnlab.train(**settings.given())
    # Another processor rounds sums differently, which can move a run by a point or so.
    assert run.test_accuracy == pytest.approx(scores["test_accuracy"], abs=0.02)
    assert run.outcome.frame.smv == pytest.approx(scores["smv"], abs=0.05)


def test_every_seed_of_every_reproduction_ships():
    seeds = [(s.model, s.graph, s.seed) for s, _ in shipped("reproductions").values()]
    assert seeds == [(r.model, r.graph, seed) for r in REPRODUCTIONS for seed in range(r.seeds)]
    assert all(shipped(name) for name in STUDIES)


@pytest.mark.parametrize("graph", ["cora", "citeseer"])
def test_the_degree_study_reads_nothing_into_a_run_that_names_one_class(graph):
    rows = pd.read_csv(ROOT / "data/sweeps/depth.csv").query("depth == 32 and graph == @graph")
    means = rows.fillna({"init": ""}).groupby(["model", "init"]).mean(numeric_only=True)
    bands = means[means.train_accuracy > 0.6].filter(like="test_degree")
    assert len(bands) == 5
    assert (bands.test_degree_9_up > bands.max(axis=1) - 0.005).all()
    rows = rows[rows.init != "identity"]
    figure = degree_figure(rows.assign(series=rows.model, x=rows.depth))
    assert "gcn at depth 32 fits only" in figure["layout"]["meta"]["caption"]
    assert "gcnii at depth 32 scores" in figure["layout"]["meta"]["caption"]
