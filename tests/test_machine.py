from types import SimpleNamespace

import click
import loky
import psutil
import pytest
import streamlit

from gnnlab import machine
from gnnlab.ui.server.welcome import welcome

FOR_TWO = 2_700_000_000 + 3 * machine.CUDA_BYTES


@pytest.mark.parametrize(
    ("file", "limit", "cores", "workers"),
    [
        ("memory.max", FOR_TWO, 8, 2),
        ("memory/memory.limit_in_bytes", "1000000000", 8, 1),
        ("memory.max", "max", 3, 3),
        ("class/memory.max", FOR_TWO, 8, 2),
        ("class/app/cpu.max", "150000 100000", 8, 2),
        ("memory/old/memory.limit_in_bytes", "1000000000", 8, 1),
    ],
)
def test_workers_and_budgets_follow_the_containers_limits(
    tmp_path, monkeypatch, file, limit, cores, workers
):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "own").write_text("4:memory:/old/inner\n0::/class/app\n")
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    (tmp_path / file).write_text(f"{limit}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(loky, "cpu_count", lambda: cores)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=64 * 10**9))
    assert machine.worker_count() == workers
    assert workers * machine.run_budget_bytes(workers) < machine.memory_bytes() / 1.02


def test_listening_everywhere_prints_the_address_for_the_room_and_opens_a_browser(
    monkeypatch, capsys
):
    opened = []
    monkeypatch.setattr(click, "launch", opened.append)
    options = {"server.address": "0.0.0.0", "server.port": 8501, "server.baseUrlPath": ""}
    interfaces = {"lo": "127.0.0.1", "wifi": "192.0.2.7"}
    monkeypatch.setattr(streamlit, "get_option", options.get)
    monkeypatch.setattr(
        psutil,
        "net_if_addrs",
        lambda: {n: [SimpleNamespace(family=2, address=a)] for n, a in interfaces.items()},
    )
    welcome()
    assert capsys.readouterr().out.splitlines()[1:] == ["For the room: http://192.0.2.7:8501"]
    assert opened == ["http://127.0.0.1:8501"]
