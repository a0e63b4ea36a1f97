import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.helpers import ROOT
from tests.servers import free_port, server, settle, wait_for

LINK = "/?graph=karate&model=gcnii&versus=none&depth=3"


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
@pytest.mark.slow
def test_behind_the_documented_nginx_under_a_sub_path(tmp_path, page):
    documented = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.S
    )[1]
    port = free_port()
    with server(tmp_path, path="/gnnlab", GNNLAB_WORKERS="1") as app:
        folders = "".join(
            f"{kind}_temp_path {tmp_path}/{kind};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        site = f"listen 127.0.0.1:{port}; {documented.replace('8501', str(app.port))}"
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} "
            f"http {{ access_log off; {folders} server {{ {site} }} }}"
        )
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as proxy:
            try:
                wait_for(f"http://127.0.0.1:{port}/gnnlab/_stcore/health")
                page.goto(
                    f"http://127.0.0.1:{port}/gnnlab/spectrum?graph=karate"
                )  # a cold deep link
                settle(page)
                expect(page.locator(".caption").first).to_contain_text("of 34 eigenvalues")
                page.get_by_role("link", name="Graph", exact=True).click()
                page.locator("input[type=file]").set_input_files(ROOT / "data/examples/edges.csv")
                page.get_by_text(re.compile("edges.csv · 60 nodes")).wait_for()
                assert "/gnnlab/graph?" in page.url
                page.goto(f"http://127.0.0.1:{port}/gnnlab/lab?graph=karate&depth=1")  # as typed
                expect(page.get_by_role("heading", level=1)).to_have_text("Lab")
                assert page.url.endswith("/gnnlab/?graph=karate&depth=1")
                page.goto("about:blank")
            finally:
                proxy.kill()


@pytest.mark.slow
def test_a_link_survives_a_killed_worker_a_corrupt_cache_and_a_restart(tmp_path, page):
    shown = []
    for _ in range(2):
        with server(tmp_path, GNNLAB_WORKERS="1") as app:
            page.goto(app.url + LINK)
            page.locator(".gnnlab-status").wait_for()
            if not shown:
                app.workers()[0].kill()
            settle(page)
            shown.append(page.locator(".gnnlab-status").inner_text())
            page.goto("about:blank")
            assert "Traceback" not in app.log()
        cached = list(tmp_path.glob("runs/*"))
        assert cached
        for path in cached:
            path.write_bytes(path.read_bytes()[:-50])
    assert "Test accuracy" in shown[0] == shown[1]
