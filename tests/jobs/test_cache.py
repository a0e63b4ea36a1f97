import os

import numpy as np
import pytest

import gnnlab
from gnnlab import Settings
from gnnlab.jobs import cache as module
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.runs import Training
from gnnlab.training.plan import resolve


def test_a_result_comes_back_whole(tmp_path, karate):
    outcome = gnnlab.train(karate, epochs=5).outcome
    Cache(tmp_path).put("key", outcome)
    back = Cache(tmp_path).get("key")
    np.testing.assert_equal(
        vars(back) | {"frame": vars(back.frame)}, vars(outcome) | {"frame": vars(outcome.frame)}
    )


def test_no_damaged_byte_gives_a_wrong_result(tmp_path):
    cache, value = Cache(tmp_path), {"a": np.arange(20.0), "b": 0.5}
    cache.put("key", value)
    path = tmp_path / "key.npz"
    good = path.read_bytes()
    for place in range(0, len(good), 3):
        path.write_bytes(good[:place] + bytes([good[place] ^ 0x11]) + good[place + 1 :])
        if (found := cache.get("key")) is not None:
            np.testing.assert_equal(found, value)
    path.write_bytes(good[:100])
    assert cache.get("key") is None


def test_the_least_recently_used_go_when_the_bound_is_reached(tmp_path):
    cache = Cache(tmp_path, most_bytes=45_000)
    for age, key in enumerate("abcde"):
        cache.put(key, np.zeros(1000))
        os.utime(tmp_path / f"{key}.npz", (age, age))
    cache.get("a")
    cache.put("f", np.zeros(1000))
    assert sorted(path.stem for path in tmp_path.iterdir()) == list("acdef")


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "runs")
    assert not cache.put("key", np.zeros(3))
    assert cache.get("key") is None


def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch):
    def write_half(path, data):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", write_half)
    assert not Cache(tmp_path).put("key", np.zeros(3))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("change", ["code", "graph"])
def test_other_code_or_another_graph_has_another_key(karate, monkeypatch, change):
    from dataclasses import replace

    def key(graph):
        return Training(graph, resolve(graph, Settings())).key

    before = key(karate)
    assert key(replace(karate)) == before
    if change == "code":
        monkeypatch.setattr(module, "code_digest", lambda: "edited")
    assert key(karate if change == "code" else replace(karate, edges=karate.edges[1:])) != before
