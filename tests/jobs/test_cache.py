import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import gnnlab
from gnnlab import Settings
from gnnlab.course.lessons import course_jobs
from gnnlab.experiments.run_jobs import Training
from gnnlab.fingerprints import SOURCES, code_digest
from gnnlab.jobs.cache import Cache
from gnnlab.jobs.codec import decode, encode
from gnnlab.training.plan import resolve


def test_a_result_comes_back_whole(tmp_path, karate):
    outcome = gnnlab.train(karate, epochs=5).outcome
    Cache(tmp_path).put("key", outcome)
    back = Cache(tmp_path).get("key")
    np.testing.assert_equal(
        vars(back) | {"frame": vars(back.frame)}, vars(outcome) | {"frame": vars(outcome.frame)}
    )


@given(
    st.lists(
        arrays(
            st.sampled_from(["?", "i1", "<f2", ">i8", "f8", "U3"]),
            array_shapes(min_dims=0, min_side=0),
        ),
        max_size=4,
    )
)
def test_arrays_of_any_kind_and_layout_come_back_equal(values):
    values = [*values, *(a.T for a in values), *(a[::2] for a in values if a.ndim)]
    for back, value in zip(decode(encode(values)), values, strict=True):
        np.testing.assert_array_equal(back, value, strict=True)


def test_an_array_of_objects_is_never_stored():
    with pytest.raises(TypeError):
        encode(np.array([print]))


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


def test_another_graph_has_another_key(karate):
    def key(graph):
        return Training(graph, resolve(graph, Settings())).key

    assert key(replace(karate)) == key(karate) != key(replace(karate, edges=karate.edges[1:]))


@pytest.mark.parametrize(
    ("module", "retired"),
    [
        ("models.gcn", {"gcn"}),
        ("models.gcnii", {"gcnii"}),
        ("models.kernels.dropout", {"gcn", "gcnii"}),
        ("training.trainer", {"gcn", "gcnii"}),
        ("models.gat", set()),
        ("figures.run_panel", set()),
    ],
)
def test_an_edit_retires_the_results_of_that_code_and_no_others(karate, edit, module, retired):
    def keys():
        plans = {model: resolve(karate, Settings(model=model)) for model in ("gcn", "gcnii")}
        return {model: Training(karate, plan).final_picture().key for model, plan in plans.items()}

    before = keys()
    edit(f"gnnlab.{module}")
    assert {model for model, key in keys().items() if key != before[model]} == retired


def test_editing_every_caption_and_page_keeps_all_that_warm_computed(edit):
    before = [job.key for job in course_jobs()]
    for module in SOURCES:
        if module.split(".")[1] in ("figures", "views", "ui", "cli", "course"):
            edit(module)
    assert [job.key for job in course_jobs()] == before


@pytest.fixture
def edit(monkeypatch):
    def add_a_line(module):
        monkeypatch.setitem(SOURCES, module, SOURCES[module] + "# edited")
        code_digest.cache_clear()

    yield add_a_line
    code_digest.cache_clear()
