import csv
import io
import json
import shutil
import signal
import subprocess
import sys

import pytest

import gnnlab
from gnnlab.cli.train import trained
from gnnlab.inspection.export import embeddings_csv
from gnnlab.models.jknet import JKNetLSTM
from gnnlab.training.memory import estimated_bytes
from gnnlab.training.record import Stored, python_snippet, read_record, record
from tests.helpers import ROOT, command

EXAMPLES = ROOT / "data" / "examples"
# As the first release wrote it. Every later one must open it.
VERSION_1 = """{"format": "gnnlab-run", "version": 1, "gnnlab": "0.1.0",
"settings": {"graph": "sbm", "homophily": 0.7, "size": 80, "model": "gcnii", "depth": 3,
"alpha": 0.2, "beta": 0.405, "beta_decay": true, "recipe": "classroom", "seed": 4, "hidden": 32,
"dropout": 0.3, "lr": 0.03, "weight_decay": 0.0005, "epochs": 10, "eval_every": 5,
"drop_edge": 0.0, "pair_norm": false, "edge_noise": 0.0, "feature_noise": 0.0, "sampler": "full",
"objective": "supervised", "inductive": false}, "test_accuracy": 0.5}"""


def test_the_example_model_trains_measures_and_sweeps(cora):
    assert gnnlab.load_models(EXAMPLES / "my_model.py") == ["damped"]
    run = gnnlab.train(cora, model="damped", depth=8)
    assert run.test_accuracy > 0.75
    assert len(run.layers) == 9
    assert gnnlab.sweep(cora, model="damped", depth=[8]).test_accuracy[0] == run.test_accuracy


def test_editing_a_model_changes_its_key_and_plain_torch_layers_work(tmp_path, cora):
    plans, source = [], (EXAMPLES / "my_model.py").read_text()
    for text in (source, source.replace("gnnlab.Linear", "nn.Linear")):
        (tmp_path / "m.py").write_text(text)
        gnnlab.load_models(tmp_path / "m.py")
        plans.append(gnnlab.train(cora, model="damped", epochs=1).plan)
    assert repr(plans[0]) != repr(plans[1])


def edited_example(folder, *changes):
    text = (EXAMPLES / "my_model.py").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "m.py").write_text(text)
    return folder / "m.py"


@pytest.mark.slow
def test_a_hyperparameter_is_a_keyword_a_flag_a_column_and_part_of_the_key(tmp_path):
    path = EXAMPLES / "my_model.py"
    gnnlab.load_models(path)
    table = gnnlab.sweep("sbm", model="damped", first_share=[0.05, 0.9], epochs=5, workers=1)
    assert table.first_share.tolist() == [0.05, 0.9]
    assert table.smv[0] != table.smv[1]
    flags = ["--graph", "sbm", "--first-share", 0.9, "--model", "damped", "--epochs", 5]
    stored = command("train", *flags, "--models", path, "--json").stdout
    assert json.loads(stored)["smv"] == pytest.approx(table.smv[1])
    (tmp_path / "run.json").write_text(stored)
    assert read_record(tmp_path / "run.json")[0].first_share == 0.9
    assert "--first-share" in command("sweep", "--help", "--models", path).stdout


@pytest.mark.slow
def test_a_built_in_models_own_hyperparameter_is_a_flag_too():
    flags = ["--graph", "karate", "--model", "egnn", "--epochs", 1, "--last-share", 0.3, "--json"]
    assert json.loads(command("train", *flags).stdout)["settings"]["last_share"] == 0.3


@pytest.mark.slow
def test_an_edit_to_an_imported_module_is_not_served_the_old_result(tmp_path):
    uses_helper = ("import gnnlab", "import gnnlab\nimport my_helper")
    path = edited_example(tmp_path, uses_helper, ("classify(h)", "classify(my_helper.scaled(h))"))
    found = []
    for factor in (1, 0, 1):
        (tmp_path / "my_helper.py").write_text(f"def scaled(h):\n    return {factor} * h")
        gnnlab.load_models(path)
        run = gnnlab.train("sbm", model="damped")
        if not found or not factor:
            assert gnnlab.sweep("sbm", model="damped").test_accuracy[0] == run.test_accuracy
        found.append((run.test_accuracy, repr(run.plan)))
    assert found[1][0] < 0.4 < found[0][0]
    assert found[0] == found[2]


def test_sparse_features_can_be_propagated_and_joined(tmp_path, cora):
    joined = "self.input(torch.cat([x, adj.propagate(x)], 1))"
    changes = ("self.input(self.drop(x))", joined), ("Linear(features", "Linear(2 * features")
    gnnlab.load_models(edited_example(tmp_path, *changes))
    assert gnnlab.train(cora, model="damped", epochs=30).test_accuracy > 0.7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            ("    idea =", "    lock = __import__('threading').Lock()\n    idea ="),
            "cannot be pickled",
        ),
        (
            ("return self.classify(h)", "return self.classify(h) + 1 // (self.depth - 3)"),
            "m.py, line 25: ZeroDivisionError",
        ),
    ],
)
@pytest.mark.slow
def test_a_failure_on_a_worker_names_its_cause(tmp_path, change, message):
    gnnlab.load_models(edited_example(tmp_path, change))
    assert message in gnnlab.sweep("karate", model="damped", depth=3).error[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("adj.propagate", "adj.spread", r"line 24: AttributeError"),
        ('"damped"', '"gcn"', "belongs to a built-in model"),
        ("return self.classify(h)", "return h", r"must return shape \(34, 2\)"),
        ("self.keep(", "(", "never calls self.keep"),
        ("def build", "def build(", "SyntaxError"),
        ('    name = "damped"', "", "no subclass"),
        ("first_share", "dropout", "gnnlab has another setting called 'dropout'"),
        (", low=0.01", "", "line 14: a Setting that is a number needs the bounds"),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(tmp_path, old, new, message):
    (tmp_path / "m.py").write_text((EXAMPLES / "my_model.py").read_text().replace(old, new))
    with pytest.raises(gnnlab.InputError, match=message):
        gnnlab.load_models(tmp_path / "m.py")


def test_a_model_that_loops_does_not_hang_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr("gnnlab.own_models.TRIAL_SECONDS", 0.5)
    path = edited_example(
        tmp_path,
        (
            "        return self.classify",
            "        while True:\n            pass\n        return self.classify",
        ),
    )
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as after `gnnlab app &`
    with pytest.raises(gnnlab.InputError, match="Does it loop"):
        gnnlab.load_models(path)
    assert signal.signal(signal.SIGINT, usual) is signal.SIG_IGN


@pytest.mark.slow
def test_a_record_and_a_snippet_repeat_a_run_on_files_with_awkward_names(tmp_path):
    quote = "" if sys.platform == "win32" else '"'  # which no file's name may hold there
    names = [f"it's {quote}$(x){quote} nodes.csv", "edges.csv"]
    for name, original in zip(names, ("nodes.csv", "edges.csv"), strict=True):
        shutil.copy(EXAMPLES / original, tmp_path / name)
    run = gnnlab.train([tmp_path / name for name in names], model="appnp", alpha=0.3, epochs=10)
    stored = record(run.graph, run.plan, run.outcome)
    stored["settings"]["graph"] = names  # as an upload's record has them
    (tmp_path / "run.json").write_text(json.dumps(stored))
    again = json.loads(command("train", "--from", tmp_path / "run.json", "--json").stdout)
    assert (again["test_accuracy"], again["smv"]) == (run.test_accuracy, run.outcome.frame.smv)
    printed = subprocess.check_output([sys.executable, "-c", python_snippet(run.plan)], cwd=ROOT)
    assert float(printed) == run.test_accuracy
    (tmp_path / "edges.csv").write_text("source,target\np01,p02")
    assert "was made on a graph with" in command("train", "--from", tmp_path / "run.json").stderr


def test_flags_move_a_record_to_a_named_graph_and_to_another_models_recipe(tmp_path):
    run = gnnlab.train([EXAMPLES / "nodes.csv", EXAMPLES / "edges.csv"], label="class", epochs=2)
    (path := tmp_path / "run.json").write_text(json.dumps(record(run.graph, run.plan, run.outcome)))
    flags = {"graph": ("karate",), "model": ("sgc",), "recipe": ("classroom",)}
    assert trained(path, flags).settings == gnnlab.train("karate", model="sgc").settings
    run = gnnlab.train("karate", label="communities", epochs=2)
    path.write_text(json.dumps(record(run.graph, run.plan, run.outcome)))
    assert trained(path, {"graph": ("Grid",)}).settings.label == "communities"


def test_version_1_records_open_whole_and_others_are_refused(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(VERSION_1, encoding="utf-16")
    assert read_record(path)[0].given() == json.loads(VERSION_1)["settings"]
    on_paper = json.loads(
        command(
            "train", "--from", path, "--recipe", "paper", "--depth", 1, "--epochs", 1, "--json"
        ).stdout
    )
    assert on_paper["settings"].items() >= {"hidden": 64, "lr": 0.01, "seed": 4, "size": 80}.items()
    for text, message in (
        (VERSION_1.replace('"version": 1', '"version": 99'), "Upgrade"),
        ("[]", "not a run record"),
    ):
        path.write_text(text)
        with pytest.raises(gnnlab.InputError, match=message):
            read_record(path)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,class\n=1+1,@a\n<b>x</b>,+b\n-3,@a\n-2+3,+b")
    (tmp_path / "edges.csv").write_text("source,target\n=1+1,-3")
    run = gnnlab.train(tmp_path, epochs=2)
    text = embeddings_csv(run.graph, run.plan, run.outcome).tobytes().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["node"] for row in rows] == ["'=1+1", "<b>x</b>", "-3", "'-2+3"]
    assert {row["class"] for row in rows} == {"'@a", "'+b"}
    assert [float(row["h1"]) for row in rows] == pytest.approx(run.embeddings()[:, 1])


def test_inspect_reports_the_counts_whatever_the_hash_order():
    import os

    arguments = "inspect", EXAMPLES / "edges.csv", EXAMPLES / "nodes.csv", "--json"
    first, second = (
        command(*arguments, env=os.environ | {"PYTHONHASHSEED": n}).stdout for n in "12"
    )
    assert first == second
    assert (
        json.loads(first).items()
        >= {"nodes": 60, "components": 1, "classes": 4, "features": 4}.items()
    )


def test_a_subclass_is_read_and_sized_as_its_parent_is(karate):
    class Mine(JKNetLSTM):
        name = "mine"

    runs = [gnnlab.train(karate, model=name, epochs=2) for name in ("jknet-lstm", "mine")]
    assert len({estimated_bytes(karate, run.plan, 32, 64) for run in runs}) == 1
    assert all("reads all layers" in gnnlab.plot(run, "smv").layout.title.text for run in runs)


def test_a_replay_says_when_it_differs_and_an_older_record_survives_a_new_reading(karate):
    run = gnnlab.train(karate, epochs=5)
    facts = record(karate, run.plan, run.outcome)
    assert Stored(run.settings, facts).check_result(run.outcome) is None
    facts |= {"test_accuracy": 0.01, "graph": facts["graph"] | {"classes": 3}}
    assert "has test accuracy 1.0%" in Stored(run.settings, facts).check_result(run.outcome)
    older = Stored(run.settings, facts | {"gnnlab": "0.1.0"})
    assert "3 classes, now 2. The files have changed, or" in older.check_graph(karate)
    with_header = facts | {"gnnlab": "0.2.0.dev0", "graph": facts["graph"] | {"nodes": 35}}
    assert "35 nodes, now 34" in Stored(run.settings, with_header).check_graph(karate)
    with pytest.raises(gnnlab.InputError, match="3 classes, now 2"):
        Stored(run.settings, facts).check_graph(karate)


@pytest.mark.parametrize("name", ["q/edges.csv", "/gone/edges.csv", "C:\\gone\\edges.csv"])
def test_a_records_files_are_found_beside_it_after_a_move(tmp_path, name):
    (tmp_path / "edges.csv").touch()
    stored = json.loads(VERSION_1)
    stored["settings"]["graph"] = name
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert read_record(tmp_path / "run.json").settings.graph == str(tmp_path / "edges.csv")
