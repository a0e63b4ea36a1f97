import json
import subprocess
import sys

import pytest

from tests.helpers import ROOT
from tests.servers import server, settle


@pytest.mark.slow
def test_the_wheel_works_away_from_the_checkout_and_deep_links_open_first_time(tmp_path, page):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site"]
    subprocess.run([*pip, ROOT], check=True, capture_output=True)
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    gnnlab = [sys.executable, str(tmp_path / "site" / "bin" / "gnnlab")]
    where = [sys.executable, "-c", "import gnnlab.machine as m; print(m.DATA)"]
    assert subprocess.check_output(where, cwd=tmp_path, env=installed, text=True).startswith(
        str(tmp_path)
    )
    trained = subprocess.check_output([*gnnlab, "train", "--json"], cwd=tmp_path, env=installed)
    assert json.loads(trained)["test_accuracy"] > 0.75
    with server(tmp_path, [*gnnlab, "app", "--workers", "1"], cwd=tmp_path, **installed) as app:
        page.goto(f"{app.url}/?graph=karate&model=appnp&versus=none&depth=3")
        settle(page)
        assert "APPNP · depth 3" in page.locator(".gnnlab-status").inner_text()
        page.goto("about:blank")
