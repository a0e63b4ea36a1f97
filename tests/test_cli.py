import json
import subprocess
import sys

import pytest

import gnnlab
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
    ],
)
def test_an_error_is_one_line_on_stderr(arguments, message):
    done = command(*arguments)
    assert done.returncode != 0
    assert done.stdout == ""
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


def test_help_loads_no_heavy_library():
    code = "import sys, gnnlab.cli; print({'torch', 'numpy', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT) == "set()\n"
