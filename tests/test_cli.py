import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gnnlab
from gnnlab.cli import main
from gnnlab.cli.sweep import _Results
from gnnlab.site.grid import lab_jobs
from gnnlab.views.link import Link
from gnnlab.views.table import VIEWS
from tests.helpers import ROOT, command


def test_train_prints_one_object_with_pythons_result():
    done = command(
        "train", "--graph", "karate", "--model", "gcnii", "--depth", 4, "--no-beta-decay", "--json"
    )
    printed = json.loads(done.stdout)
    run = gnnlab.train("karate", model="gcnii", depth=4, beta_decay=False)
    assert printed["settings"] == run.settings.given()
    assert (printed["test_accuracy"], printed["val_accuracy"]) == (
        run.test_accuracy,
        run.val_accuracy,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--depth", "65"], "depth must be a whole number from 1 to 64"),
        (["train", "--dpth", "3"], "--depth"),
        (["train", "--model", "gcm"], "'gcn'"),
        (["sweep", "--graph", "g.csv", "--out", "./g.csv"], "the graph's own file"),
        (["sweep", "--out", "r.xlsx"], "name it r.csv"),
    ],
)
def test_an_error_is_one_line_on_stderr(arguments, message, monkeypatch, capfd):
    monkeypatch.setattr(sys, "argv", ["gnnlab", *arguments])
    with pytest.raises(SystemExit) as ended:
        main()
    printed = capfd.readouterr()
    assert ended.value.code != 0
    assert printed.out == ""
    assert message in printed.err
    assert printed.err.count("\n") == 1


def test_help_loads_no_heavy_library():
    code = "import sys, gnnlab.cli; print({'torch', 'numpy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT) == "set()\n"


def test_redirected_output_keeps_its_letters_under_a_windows_code_page():
    done = command("train", "--help", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, "β" in done.stdout) == (0, True)


def test_a_sweep_loses_nothing_while_excel_holds_its_file(tmp_path, monkeypatch):
    out, replace = tmp_path / "r.csv", Path.replace
    results = _Results(out)
    results.save(pd.DataFrame({"n": [1]}))

    def locked(source, target):
        if out in (source, target):
            raise PermissionError(13, "in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    results.save(pd.DataFrame({"n": [1, 2]}))
    results.save(pd.DataFrame({"n": [1, 2, 3]}), is_last=True)
    found = {file.name: file.read_text().split() for file in tmp_path.iterdir()}
    assert found == {"r.csv": ["n", "1"], "r.new.csv": ["n", "1", "2", "3"]}


def test_two_sweeps_into_one_file_lose_no_row(tmp_path):
    sweeps = {name: _Results(tmp_path / "r.csv") for name in "ab"}
    for count in (1, 2, 3):
        for name, results in sweeps.items():
            results.save(pd.DataFrame({"n": [f"{name}{n}" for n in range(count)]}))
    rows = {row for file in tmp_path.iterdir() for row in file.read_text().split()}
    assert rows == {"n", "a0", "a1", "a2", "b0", "b1", "b2"}


def test_warm_covers_every_depth_of_the_opening_pair_and_the_sites_lab():
    warmed = {job.key for job in lab_jobs()}
    links = [Link().but(depth=depth) for depth in (1, 17, 64)]
    links += [Link().but(model="appnp", depth=8, alpha=0.5), Link().but(depth=4, beta=1)]
    assert {job.key for link in links for job in VIEWS["lab"].jobs(link)} <= warmed


@pytest.mark.slow
def test_warm_computes_each_result_once(tmp_path):
    shutil.copy(ROOT / "data" / "lessons" / "1-message-passing.md", tmp_path)
    env = os.environ | {"GNNLAB_LESSONS": str(tmp_path), "GNNLAB_CACHE": str(tmp_path)}
    first, second = (command("warm", "--quick", env=env).stdout.split() for _ in range(2))
    assert first[0] == first[-3] == str(len(list(tmp_path.glob("runs/*"))))
    assert second[-3] == "0"


@pytest.mark.slow
def test_a_repeated_flag_adds_to_a_sweep():
    flags = "--model gcn --model mlp --depth 2 --depth 3,4 --pair-norm --epochs 1 --workers 1"
    runs = json.loads(command("sweep", "--graph", "karate", "--json", *flags.split()).stdout)
    assert [(run["model"], run["depth"], run["pair_norm"]) for run in runs["runs"]] == [
        (model, depth, True) for model in ("gcn", "mlp") for depth in (2, 3, 4)
    ]
