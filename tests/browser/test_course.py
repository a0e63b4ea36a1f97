import re

import pytest
from playwright.sync_api import expect

from tests.helpers import command, shown_steps
from tests.servers import BELOW_THE_EDGE, delaying_proxy, settle


@pytest.mark.slow
def test_a_newcomer_finds_the_course_and_takes_a_lesson_by_keyboard_to_its_full_page(visit):
    page = visit("/?graph=karate&depth=2")
    page.get_by_role("button", name="Start the course").press("Enter")
    page.wait_for_url(re.compile(r"/course$"))
    page.get_by_role("button", name="One third").press("Enter")
    expect(page.locator(".caption")).to_contain_text("0.333 × 1.000", timeout=60_000)
    page.get_by_role("link", name="Lab", exact=True).click()
    page.wait_for_url(re.compile("graph=karate"))  # the lesson left the lab as it was

    page = visit("/course?lesson=5")
    page.get_by_role("button", name="A tenth").press("Enter")
    page.get_by_role("slider", name="α").press("ArrowRight")
    expect(page.locator(".caption")).to_contain_text("α = 0.11", timeout=60_000)
    page.get_by_role("button", name="Open in the full page").press("Enter")
    page.wait_for_url(re.compile(r"/spectrum\?graph=cora.*alpha=0.11"))


def test_progress_outlives_a_reload_and_the_focus_follows_an_answer(visit):
    page = visit("/course")
    for number in (1, 2):
        page.locator(".st-key-lesson-question button").first.press("Enter")
        expect(page.locator(".st-key-lesson-feedback")).to_be_focused()
        if number == 1:
            page.get_by_role("button", name="Next").click()
            expect(page.locator(".st-key-lesson-question")).to_be_focused()
    page = visit("/course")
    expect(page.locator(".st-key-lesson-feedback")).to_be_visible()
    expect(page.get_by_role("combobox", name="Lesson")).to_have_value(re.compile("✓"))
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Continue at 1.2").click()
    expect(page.get_by_role("combobox", name="Normalisation")).to_be_in_viewport()


@pytest.mark.slow
def test_the_clinics_seed_outlives_a_look_at_another_lesson_and_a_reload(visit):
    page = visit("/course?lesson=13&seed=4")
    page.get_by_role("button", name="Back").click()
    page.wait_for_url(re.compile(r"lesson=12&step=\d$"))
    settle(page)
    page.reload()
    settle(page)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("spinbutton", name="Your seed")).to_have_value("4")
    assert "seed=4" in page.url


@pytest.mark.slow
def test_every_step_fits_a_projector_after_a_wrong_answer(visit):
    cut = {}
    for name, step in shown_steps().items():
        page = visit("/course?lesson={}&step={}&present=true".format(*name))
        wrong = max((a for a in step.answers if not a.right), key=lambda a: len(a.text + a.why))
        page.locator(".st-key-lesson-question button").nth(step.answers.index(wrong)).click()
        page.locator(".st-key-lesson-figure .plot").first.wait_for()
        settle(page)
        cut[name] = page.evaluate(BELOW_THE_EDGE, ".st-key-lesson-instruction, .caption, .play")
    assert {name: parts for name, parts in cut.items() if parts} == {}


@pytest.mark.slow
def test_presenter_mode_has_larger_type_and_a_phone_needs_no_sideways_scrolling(visit):
    page = visit("/course?lesson=2")
    size = "parseFloat(getComputedStyle(document.querySelector('h3')).fontSize)"
    before = page.evaluate(size)
    page.get_by_text("Presenter mode").click()
    page.wait_for_function(f"{size} > {1.2 * before}")
    page.set_viewport_size({"width": 1024, "height": 768})
    page = visit("/?graph=karate&depth=2&present=true")
    assert page.locator(".gnnlab-status span").first.evaluate("s => s.scrollWidth <= s.clientWidth")
    page.set_viewport_size({"width": 390, "height": 800})
    settle(page)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


@pytest.mark.slow
def test_a_control_that_returns_in_a_later_step_shows_its_value(visit):
    page = visit("/course?lesson=4&step=2")
    page.get_by_role("button", name="About what a shallow").click()
    page.get_by_role("slider", name="Depth").wait_for()
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="A tenth").click()
    page.locator(".caption", has_text="At depth 32").wait_for()
    expect(page.locator("[class*=st-key-control-depth]")).to_contain_text("32")


@pytest.mark.slow
def test_a_redraw_on_its_way_does_not_break_the_step_that_has_replaced_it(app, page):
    with delaying_proxy(app.port, 0.4) as url:
        page.goto(f"{url}/course?lesson=2&seeds=10")
        page.locator(".st-key-lesson-question button").first.click()
        page.locator("[data-gnnlab-busy=true]").wait_for(state="attached")
        page.get_by_role("button", name="Next").click()
        page.locator(".st-key-lesson-question").wait_for()
        page.wait_for_timeout(1500)
        expect(page.locator(".st-key-lesson-question")).to_be_visible()


@pytest.mark.slow
def test_the_trade_is_scrubbed_and_back_returns_to_the_squashing(visit):
    page = visit("/long-range?part=squashing")
    expect(page.locator(".caption")).to_contain_text("After 4 steps, 0.0016")
    page.get_by_role("radio", name="The trade").click()
    expect(page.locator(".caption")).to_contain_text("With 0 edges added", timeout=60_000)
    page.locator("input[type=range]:visible").last.press("End")
    page.wait_for_url(re.compile("added=40"))
    page.reload()
    expect(page.locator(".caption")).to_contain_text("With 36 edges added", timeout=60_000)
    page.go_back()
    page.go_back()
    expect(page.locator(".caption")).to_contain_text("After 4 steps, 0.0016", timeout=60_000)


@pytest.mark.slow
def test_the_quick_site_has_every_step_and_each_fits_a_projector(tmp_path, page):
    assert command("publish", tmp_path, "--quick").returncode == 0
    page.emulate_media(reduced_motion="reduce")
    cut = {}
    for (lesson, number), step in shown_steps().items():
        page.goto(f"{(tmp_path / 'course').as_uri()}/{lesson}-{number}.html?present=true")
        wrong = max((a for a in step.answers if not a.right), key=lambda a: len(a.text + a.why))
        page.locator(".question > div > button").nth(step.answers.index(wrong)).click()
        page.locator(".answered .js-plotly-plot").first.wait_for()
        page.wait_for_function("!document.querySelector('[aria-busy=true]')")
        cut[lesson, number] = page.evaluate(BELOW_THE_EDGE, ".instruction, .caption, .play")
        assert page.locator("code:has-text('\\\\')").count() == 0  # all maths is converted
    assert {name: parts for name, parts in cut.items() if parts} == {}
