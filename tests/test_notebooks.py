"""Both notebooks, top to bottom, in a real kernel. A last cell checks what their text claims."""

import os
import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT

PLACEHOLDER = "return (a_hat @ h) @ self.weight  # YOUR CODE HERE"
SOLUTION = """s = (1 - self.alpha) * (a_hat @ h) + self.alpha * h_0
        return (1 - self.beta) * s + self.beta * s @ self.weight"""


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # torch's threads crawl beside another test process


def read(name):
    return nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)


def outputs_of(notebook, claims, folder):
    notebook.cells.append(nbformat.v4.new_code_cell(claims))
    # A kernel that finds itself under pytest keeps the workers' output out of the cells.
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute(env=env)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    figures = sum("application/vnd.plotly.v1+json" in output.get("data", ()) for output in outputs)
    return "".join(output.get("text", "") for output in outputs), figures


@pytest.mark.slow
def test_the_tour_diagnoses_and_repairs_a_pyg_model(tmp_path):
    claims = """
assert broken.test_accuracy == int(right[data.test_mask].sum()) / 1000 < 0.5
assert found.causes == ("failed to train",) and found.evidence.lost_to_propagation < 0.09
assert repaired.test_accuracy > 0.72 and smoothed.diagnose().causes[0] == "over-smoothed"
assert table.error.isna().all()
"""
    printed, figures = outputs_of(read("tour"), claims, tmp_path)
    assert figures == 6
    assert "\rRuns " in printed


@pytest.mark.slow
def test_the_solved_assignment_passes_its_checks_and_its_sweep_is_found_again(tmp_path):
    notebook = read("assignment")
    for cell in notebook.cells:
        cell.source = cell.source.replace(PLACEHOLDER, SOLUTION)
    layer, _, model, *_ = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    claims = f"""{layer}\n{model.partition("deep =")[0]}
from gnnlab.experiments.sweep import crossed
from gnnlab.jobs.cache import Cache
(again,) = crossed("sbm", dict(model=Net, depth=2, alpha=0.1, identity=True, epochs=50))
assert Cache().get(again.scores.key)
assert deep.test_accuracy > 0.8 > 0.5 > without_residual.test_accuracy
"""
    printed, figures = outputs_of(notebook, claims, tmp_path)
    assert (printed.count("passed  "), printed.count("FAILED"), figures) == (5, 0, 3)


@pytest.mark.slow
def test_the_sweep_that_the_report_asks_for_shows_what_depth_is_for(tmp_path):
    notebook = read("assignment")
    asked = re.search(r"Run `(.*?)`", notebook.cells[-1].source)[1]
    layer, checks, model, *_ = (c.source for c in notebook.cells if c.cell_type == "code")
    notebook.cells = []
    claims = f"""{layer.replace(PLACEHOLDER, SOLUTION)}\n{checks}\n{model.partition("deep =")[0]}
scores = {asked[:-1]}, seed=[0, 1]).set_index("depth").test_accuracy
assert scores[[2, 4]].max() < 0.35 and scores[16].min() > 0.9
"""
    assert "FAILED" not in outputs_of(notebook, claims, tmp_path)[0]


def test_the_unsolved_layer_fails_the_checks(capsys):
    layer, checks, *_ = (c.source for c in read("assignment").cells if c.cell_type == "code")
    exec(f"{layer}\n{checks}", {})
    assert capsys.readouterr().out.count("FAILED") == 4
