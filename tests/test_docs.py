import re

import pytest

from gnnlab.course.lessons import lessons
from gnnlab.experiments.published import reproduction_table
from gnnlab.graphs.catalogue import CATALOGUE
from gnnlab.models.registry import models
from gnnlab.settings import SETTINGS
from gnnlab.views.link import parse_link
from tests.helpers import ROOT

DOCS = {path.stem: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}


def test_the_python_example_runs():
    names = {}
    exec(re.search(r"```python\n(.*?)```", DOCS["python-and-cli"], re.S)[1], names)
    assert names["x"].shape == (34, 32)


def test_the_notebook_example_runs():
    exec(re.search(r"```python\n(.*?)```", DOCS["notebooks"], re.S)[1], names := {})
    assert names["seen"].test_accuracy == names["run"].test_accuracy


def test_every_setting_graph_and_model_is_documented():
    named = set(re.findall(r"`([\w-]+)`", DOCS["python-and-cli"] + DOCS["models"]))
    assert {*SETTINGS, *CATALOGUE, *models()} <= named


def test_the_example_links_and_lesson_open(tmp_path, monkeypatch):
    queries = re.findall(r"`/[\w-]*\?(\S+)`", DOCS["class"])
    assert len(list(map(parse_link, queries))) == 7
    (tmp_path / "1.md").write_text(
        re.search(r"````markdown\n(.*?)````", DOCS["instructors"], re.S)[1]
    )
    monkeypatch.setenv("GNNLAB_LESSONS", str(tmp_path))
    assert lessons()[0].steps[0].question == "What happens at depth 16?"


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *(ROOT / "docs").glob("*.md")], ids=lambda p: p.name
)
def test_links_between_files_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_reproductions_in_the_docs_are_the_shipped_runs():
    for row in reproduction_table().itertuples(index=False):
        assert f"| {' | '.join(row)} |" in DOCS["measurements"]
