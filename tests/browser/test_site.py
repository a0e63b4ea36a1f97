import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import gnnlab
from gnnlab.jobs.scheduler import Scheduler
from gnnlab.site import pages as site_pages
from gnnlab.site.grid import STOPS, Grid
from gnnlab.site.publishing import publish
from tests.helpers import ROOT

TINY = Grid(STOPS | {"depth": (2, 4), "alpha": (0.1,), "beta": (0.405,), "graph": ("karate",)})
LESSON = """# Mine\n\n## A <b>step</b>\n\nIs $\\hat A$ symmetric?\n
- [ ] No.\n  Look again.\n- [x] Yes.\n
```figure\nshow = "lab"\nlink = "?graph=karate&model=damped&versus=none&depth=2"
controls = ["depth"]\n```\n\nWatch it.

## Sampled
\nIs it noisy?\n\n- [ ] No.\n  Look again.\n- [x] Yes.\n
```figure\nshow = "sampling"\nlink = "?graph=karate&sample=4"\n```\n\nSee."""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A small site, with an own lesson and model, and a function that publishes it again."""
    root = tmp_path_factory.mktemp("www")
    (root / "1.md").write_text(LESSON)
    (folder := root / "my course").mkdir()
    (folder / "notes.txt").write_text("mine")
    with pytest.MonkeyPatch.context() as patch, Scheduler.start(1) as scheduler:
        patch.setenv("GNNLAB_LESSONS", str(root))
        patch.setattr("gnnlab.views.link.LAB_DEPTH", 2)
        patch.setattr(site_pages, "HEADLINE", ("gcn", "gcnii"))
        patch.setattr(site_pages, "EXPLAINING", (site_pages._lab, site_pages._fields))
        patch.setattr(gnnlab.Settings.declared["graph"], "default", "karate")

        def again(grid=TINY):
            gnnlab.load_models(ROOT / "data/examples/my_model.py")
            assert publish(folder, scheduler, grid) == []

        again()
        yield folder, again


@pytest.fixture(scope="module")
def served(published):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Quiet, directory=published[0].parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/my%20course"
        server.shutdown()


def test_from_a_folder_a_slider_replays_a_real_run_and_the_address_holds_it(published, page):
    page.goto((published[0] / "index.html").as_uri() + "?model=rescued&depth=2")
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    run, left = gnnlab.train("karate", model="gcnii", depth=4), page.locator(".panel").first
    right = page.locator(".panel").last
    expect(right.locator(".status")).to_contain_text(f"depth 4 {run.outcome.summary}")
    expect(right.locator("output")).to_contain_text("epoch")
    expect(right.locator(".caption")).to_contain_text(run.diagnose().headline, timeout=30_000)
    drawn = right.locator(".plot").evaluate("plot => plot.data.at(-3).y")
    assert drawn == pytest.approx(run.history.val_accuracy.tolist())
    expect(left.locator("code")).to_contain_text(
        "--depth 4 --dropout 0.0 --lr 0.003 --init identity"
    )
    assert left.locator("math").count() == 1
    right.get_by_role("slider").press("Home")
    page.wait_for_url(re.compile("depth=4&epoch=0"))
    page.reload()
    expect(right.locator("output")).to_have_text("epoch 0")
    page.go_back()
    page.go_back()
    expect(left.locator(".status")).to_contain_text("depth 2")


@pytest.mark.slow
def test_under_a_sub_path_one_figure_stands_alone_in_a_frame(published, served, page):
    alone = f"{served}/receptive-field/?figure=fields&k=8"
    host = f'<link rel=icon href="data:,"><iframe src="{alone}" width=900 height=700></iframe>'
    (published[0] / "host.html").write_text(host)
    page.goto(f"{served}/host.html")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".caption").first).to_contain_text("At k = 8", timeout=30_000)
    assert frame.locator("nav, .controls, .panel").locator("visible=true").count() == 1


@pytest.mark.slow
def test_a_lesson_is_remembered_by_its_answers_text_and_offers_to_continue(served, page):
    page.goto(f"{served}/course/index.html?lesson=1")
    expect(page.get_by_role("heading")).to_have_text("1.1 A <b>step</b>")
    assert page.locator(".plot").count() == 0
    page.get_by_role("button", name="No.").press("Enter")
    expect(page.locator(".feedback:visible")).to_be_focused()
    page.reload()
    expect(page.locator(".feedback:visible")).to_contain_text("You said: No. Look again.")
    expect(page.locator(".status")).to_contain_text("Damped · depth 2")
    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="Yes.").click()
    expect(page.locator(".scrub output")).to_contain_text("4")  # where its link has the scrubber
    live = page.get_by_role("link", name="in the app").get_attribute("href")
    assert live.endswith("receptive-field?graph=karate&sampling=true&sample=4")
    page.get_by_role("link", name="Finish").click()
    expect(page.get_by_text("✓ finished")).to_be_visible()
    expect(page.get_by_role("link", name="Continue at 1.2")).to_be_visible()


def test_publishing_resumes_and_touches_only_its_own_files(published):
    folder, again = published
    lost, *kept = sorted((folder / "recordings").iterdir())
    times = [file.stat().st_mtime_ns for file in kept]
    lost.unlink()
    (folder / "recordings" / "mine.js").write_text("mine")
    again()
    assert lost.exists()
    assert [file.stat().st_mtime_ns for file in kept] == times
    again(Grid(TINY.stops | {"depth": (2,)}))
    assert len(list((folder / "recordings").iterdir())) < len(kept)
    assert (
        (folder / "notes.txt").read_text() == (folder / "recordings/mine.js").read_text() == "mine"
    )
    (folder / "index.html").write_text("edited")
    with pytest.raises(gnnlab.InputError, match="will not be replaced"):
        again()
    assert (folder / "index.html").read_text() == "edited"
