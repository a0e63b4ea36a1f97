import pytest

from tests import servers


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    with servers.server(tmp_path_factory.mktemp("served")) as running:
        assert running.log().startswith("gnnlab is running at")  # and no warning before it
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="session")
def browser():
    with servers.chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test on a console error, an exception or a request to anywhere else."""
    page, problems = servers.new_page(browser), []
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda r: r.url.startswith(local) or problems.append(r.url))
    page.on("console", lambda m: m.type == "error" and problems.append(f"{m.text} {m.location}"))
    page.on("pageerror", lambda error: problems.append(str(error)))
    yield page
    exceptions = page.get_by_test_id("stException").count()
    page.context.close()
    assert not problems
    assert not exceptions


@pytest.fixture
def visit(app, page):
    def go(path):
        page.goto(app.url + path)
        servers.settle(page)
        return page

    return go
