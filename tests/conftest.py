import os

import pytest
from hypothesis import settings

import gnnlab
from gnnlab.models.base import DEFINED
from gnnlab.models.registry import models
from gnnlab.settings import SETTINGS

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["GNNLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def cora():
    return gnnlab.load_graph("cora")


@pytest.fixture(scope="session")
def karate():
    return gnnlab.load_graph("karate")


@pytest.fixture(autouse=True)
def _no_own_model_outlives_its_test():
    before = models(), dict(SETTINGS)
    yield
    for table, kept in zip((DEFINED, SETTINGS), before, strict=True):
        for name in table.keys() - kept.keys():
            del table[name]


@pytest.fixture(scope="session")
def open_page():
    from gnnlab.ui.server import engine
    from tests.pages.driver import Page

    yield lambda name="lab", **parameters: Page(name, parameters)
    engine.stop()
