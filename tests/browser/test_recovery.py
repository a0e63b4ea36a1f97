import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.student import Student
from tests.browser.test_upload import EDGES, go_to, upload
from tests.servers import ROOT, STREAMLIT, new_page, server, settle

DRAWN = "canvas => !canvas.getContext('webgl').isContextLost()"


@pytest.mark.slow
def test_a_failed_load_of_plotly_and_a_lost_webgl_context_both_heal(app, browser):
    page = new_page(browser)
    page.route("**/plotly.min.js", lambda route: route.abort(), times=1)
    page.goto(f"{app.url}/?graph=karate&depth=2&versus=none")
    settle(page)
    canvas = page.locator(".gl-canvas-context").first
    canvas.evaluate("c => c.getContext('webgl').getExtension('WEBGL_lose_context').loseContext()")
    page.wait_for_function(f"[...document.querySelectorAll('.gl-canvas-context')].every({DRAWN})")
    settle(page)
    assert canvas.evaluate(DRAWN)
    page.context.close()


@pytest.mark.slow
def test_a_message_that_the_browser_cannot_read_does_not_end_the_page(app, browser):
    page, sockets = new_page(browser), []
    page.route_web_socket("**/stream", lambda one: (sockets.append(one), one.connect_to_server()))
    page.goto(f"{app.url}/?graph=karate&depth=2&versus=none")
    settle(page)
    with page.expect_event("load"):
        sockets[0].send("text, where Streamlit takes only bytes")
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    expect(page.locator(".gnnlab-status")).to_contain_text("depth 3", timeout=60_000)
    page.context.close()


@pytest.mark.slow
def test_an_upload_that_the_server_refuses_is_explained(app, browser):
    page = new_page(browser)
    page.route("**/upload_file/**", lambda route: route.fulfill(status=507))
    page.goto(f"{app.url}/graph?graph=karate")
    settle(page)
    expect(page.get_by_text("did not arrive")).to_be_hidden()
    file = {"name": "edges.csv", "mimeType": "text/csv", "buffer": EDGES.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("did not arrive")).to_be_visible()
    page.context.close()


@pytest.mark.slow
def test_after_a_closed_lid_the_first_move_counts_and_the_upload_is_there(tmp_path, browser):
    with server(tmp_path, GNNLAB_WORKERS="1", STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as app:
        page, lid, sockets = new_page(browser), {"open": True}, []

        def connect(socket):
            if lid["open"]:
                sockets.extend([socket, socket.connect_to_server()])
            else:
                socket.close()

        page.route_web_socket("**/stream", connect)
        page.goto(f"{app.url}/graph?graph=karate")
        upload(
            page, edges=EDGES, nodes="id,class\n" + "".join(f"n{n},{n % 2}\n" for n in range(1, 9))
        )
        page.get_by_role("button", name="Use this graph").click()
        page.wait_for_url("**graph=upload")
        go_to(page, "Lab")
        lid["open"] = False
        for socket in sockets:
            socket.close()
        page.wait_for_timeout(4_000)
        lid["open"] = True
        page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        settle(page)
        page.get_by_role("slider", name="Depth").press("ArrowLeft")
        status = page.locator(".gnnlab-status").first
        expect(status).to_contain_text("depth 31Test accuracy", timeout=60_000)
        expect(page.locator(".gnnlab-about").first).to_contain_text("edges.csv")
        settle(page)
        page.get_by_role("button", name="Step").click()
        expect(status).to_contain_text("Epoch 0")
        page.context.close()


@pytest.mark.slow
def test_a_busy_server_delivers_a_page_that_ended_while_a_tick_waited(tmp_path):
    async def move_depth_as_a_part_ticks(port):
        async with Student(port, "graph=karate&depth=2") as student:
            await student.until("everything")
            await student.rerun(slider=("Depth", 3))
            await student.rerun(student.parts["details"])
            await asyncio.wait_for(student.until("GCNII · depth 3"), 20)

    busy = [*STREAMLIT[:-1], "tests/browser/busy_app.py"]
    with (
        server(tmp_path, busy, GNNLAB_WORKERS="1", PYTHONPATH=str(ROOT)) as app,
        ThreadPoolExecutor() as thread,  # Playwright has this thread's event loop
    ):
        thread.submit(asyncio.run, move_depth_as_a_part_ticks(app.port)).result()
