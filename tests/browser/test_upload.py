import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.servers import NODE_ON_SCREEN, new_page, settle

MARKUP = "<b>x</b> ![i](p.png) %{y} :smile:"
NODES = f"id,team,year,height\n{MARKUP},{MARKUP},1,1.5\n" + "".join(
    f"n{n},{(MARKUP, '=1+1')[n > 4]},{n % 2},{n / 7}\n" for n in range(1, 9)
)
EDGES = f"source,target\n{MARKUP},n1\n" + "".join(f"n{n},n{n + 1}\n" for n in range(1, 8))


def upload(page, **files):
    given = [
        {"name": f"{n}.csv", "mimeType": "text/csv", "buffer": t.encode()} for n, t in files.items()
    ]
    page.locator("input[type=file]").set_input_files(given)
    page.wait_for_timeout(500)
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_timeout(500)
    settle(page)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def test_an_upload_is_corrected_used_everywhere_kept_private_and_taken_home(app, browser, visit):
    page = visit("/graph?graph=karate")
    cache = Path(app.process.environ()["GNNLAB_CACHE"])
    before = set(cache.rglob("*"))
    upload(page, nodes=NODES, edges=EDGES)
    page.get_by_text("Which column is the class? Set").wait_for()
    page.get_by_role("combobox", name="Class column").click()
    page.get_by_role("option", name="team").click()
    page.get_by_text("Class: team.").wait_for()
    page.get_by_role("button", name="Use this graph").click()
    page.get_by_text("a link cannot carry an upload").wait_for()

    go_to(page, "Lab")
    expect(page.locator(".gnnlab-legend")).to_contain_text(MARKUP)
    page.mouse.move(*page.locator(".js-plotly-plot").first.evaluate(NODE_ON_SCREEN))
    expect(page.locator(".hovertext")).to_contain_text(f"Node {MARKUP}class: {MARKUP}")
    chart = page.locator(".gnnlab-chart").first
    assert saved(page, chart.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
    vectors = saved(page, chart.get_by_role("button", name="SVG")).decode()
    assert vectors.count('<path class="point') == 18
    page.get_by_text("Take it home").click()
    assert "'=1+1" in saved(page, page.get_by_role("button", name="Embeddings").first).decode()
    assert b"epoch,train_accuracy" in saved(page, page.get_by_role("button", name="Curves").first)
    settings = json.loads(saved(page, page.get_by_role("button", name="Run record").first))[
        "settings"
    ]
    assert (settings["graph"], settings["label"]) == (["edges.csv", "nodes.csv"], "team")
    for name in ("Spectrum", "Receptive field"):
        go_to(page, name)
        expect(page.get_by_test_id("stAlert")).to_have_count(0)
    page.get_by_label("Lower node").fill(MARKUP)
    page.keyboard.press("Enter")
    page.get_by_text(f"And node {MARKUP}?".replace(":s", ":\u2060s")).wait_for()
    assert page.locator("img[src*='p.png']").count() == 0
    assert set(cache.rglob("*")) == before

    page.add_init_script("""new MutationObserver(() => {
        window.alerted ||= !!document.querySelector("[data-testid=stAlert]");
    }).observe(document, { childList: true, subtree: true })""")
    page.reload()
    page.locator(".gnnlab-chart").first.wait_for()
    assert page.evaluate("alerted") is False, "the upload was called lost before it was found"
    stranger = new_page(browser)
    stranger.goto(page.url)
    stranger.get_by_text("This link was made with an uploaded graph").wait_for()
    stranger.context.close()


@pytest.mark.slow
def test_a_bad_file_keeps_the_current_graph_and_one_without_classes_offers_communities(visit):
    page = visit("/graph?graph=karate&depth=2")
    upload(page, broken="only\none\ncolumn")
    expect(page.get_by_test_id("stAlert")).to_contain_text("broken.csv: it has one column")
    page.get_by_text(re.compile("Karate club · 34 nodes")).wait_for()
    page = visit("/graph?graph=karate&depth=2")
    upload(page, edges=EDGES)
    page.get_by_role("button", name="Use this graph").click()
    go_to(page, "Lab")
    page.get_by_role("button", name="Train on detected communities").click()
    expect(page.locator(".gnnlab-legend")).to_contain_text("Detected community 1", timeout=60_000)
    go_to(page, "Graph")
    expect(page.get_by_role("combobox", name="Class column")).to_be_visible()


@pytest.mark.slow
def test_a_doubt_is_settled_over_the_rows_and_the_page_says_which_reading_is_in_use(visit):
    page = visit("/graph?graph=karate")
    rows = "".join(f"u{n % 4},film{n % 3},shop{n % 2}\n" for n in range(9))
    upload(page, seen=f"id,film,shop\n{rows}")
    expect(page.get_by_test_id("stAlert").first).to_contain_text("which two columns")
    expect(page.locator(".gnnlab-preview")).to_contain_text("film1")
    for name in ("id", "film"):
        choose(page, "The edges' two ends", name)
    page.get_by_text("This is a preview. The other pages use Karate club.").wait_for()
    page.get_by_role("button", name="Use this graph").click()
    page.get_by_text("Every page uses your files").wait_for()
    page.get_by_text("seen.csv · 7 nodes · 9 edges").wait_for()

    choose(page, "Graph", "Cora")
    page.get_by_text("Your files are not in use. The other pages use Cora.").wait_for()
    choose(page, "Graph", "Your upload")
    choose(page, "Class column", "Detected communities")
    page.get_by_text("The classes are communities").wait_for()
    damaged = {"name": "g.graphml", "mimeType": "text/xml", "buffer": b"<graphml><no"}
    page.locator("input[type=file]").set_input_files(damaged)
    page.get_by_text("g.graphml: it holds a whole graph").wait_for()
    page.get_by_text("Every page uses your files").wait_for()
    expect(page.get_by_role("combobox", name="Class column")).to_be_visible()


def teams(*names):
    return "id,team,year\n" + "".join(f"n{n},{names[n > 4]},y{n % 2}\n" for n in range(1, 9))


def use(page, class_column):
    page.get_by_role("combobox", name="Class column").click()
    page.get_by_role("option", name=class_column).click()
    page.get_by_text(f"Class: {class_column}.").wait_for()
    page.get_by_role("button", name="Use this graph").click()
    settle(page)


@pytest.mark.slow
def test_corrected_files_replace_the_old_ones_and_no_pin_or_node_outlives_them(visit):
    page = visit("/graph?graph=karate")
    upload(page, nodes=teams("red", "blue"), edges=EDGES)
    use(page, "team")
    go_to(page, "Receptive field")
    page.get_by_label("Lower node").fill(MARKUP)
    page.keyboard.press("Enter")
    settle(page)
    go_to(page, "Lab")
    page.get_by_role("button", name="Pin").click()
    page.wait_for_url(re.compile("versus=pinned"))
    go_to(page, "Graph")
    upload(page, nodes=teams("cat", "dog"), edges=EDGES.replace(MARKUP, "n8"))
    use(page, "team")
    go_to(page, "Receptive field")
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    go_to(page, "Lab")
    expect(page.locator(".gnnlab-legend")).to_contain_text("dog")
    expect(page.get_by_test_id("stAlert")).to_contain_text("pinned on other files")


@pytest.mark.slow
def test_a_duplicated_tab_has_its_own_reading_which_the_lab_waits_for(app, visit):
    page = visit("/graph?graph=karate")
    upload(page, nodes=teams("red", "blue"), edges=EDGES)
    use(page, "team")
    with page.expect_popup() as opened:
        page.evaluate("window.open(location.href)")
    settle(twin := opened.value)
    for worker in app.workers():
        worker.suspend()
    twin.get_by_role("combobox", name="Class column").click()
    twin.get_by_role("option", name="year", exact=True).click()
    twin.get_by_text("Reading your files").wait_for()
    twin.get_by_role("link", name="Lab", exact=True).click()
    twin.wait_for_timeout(1_500)
    for worker in app.workers():
        worker.resume()
    expect(twin.locator(".gnnlab-legend")).to_contain_text("y0", timeout=60_000)
    go_to(page, "Lab")
    for tab, name in ((page, "red"), (twin, "y0")):
        tab.reload()
        expect(tab.locator(".gnnlab-legend")).to_contain_text(name, timeout=60_000)


@pytest.mark.slow
def test_a_figure_is_titled_with_its_own_visitors_file_names(visit):
    for name in ("alice", "bob"):
        page = visit("/graph?graph=karate")
        upload(page, **{name: EDGES})
        assert name in page.locator(".plot").first.evaluate("plot => plot.layout.meta.title")
