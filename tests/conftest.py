import os

import pytest
from hypothesis import settings

import gnnlab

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
