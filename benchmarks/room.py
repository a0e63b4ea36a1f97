"""Forty students on one real server: 39 websocket sessions and one Chromium, all on loopback."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import parse_qsl

import numpy as np

import gnnlab
from benchmarks.report import duration, table, within
from benchmarks.student import Student
from tests.servers import Server, chromium, new_page, server

SESSIONS = 39
MODELS = ("gcn", "jknet", "appnp")


def own_link(number: int) -> str:
    depth = (8, 16, 32)[number // 3 % 3]
    return f"model={MODELS[number % 3]}&versus=gcnii&depth={depth}&seed={100 + number}"


async def attend(app: Server, query: str, until: str = "finished picture") -> Student:
    async with Student(app.port, query) as student:
        await student.until(until)
    if student.problems:
        raise RuntimeError(student.problems[0])
    return student


async def everyone(app: Server, queries: list[str]) -> list[Student]:
    return await asyncio.gather(*(attend(app, query) for query in queries))


async def open_a_lesson(app: Server) -> float:
    """Seconds to the question, plus seconds from the answer to the figure."""
    async with Student(app.port, "lesson=6", "course") as student:
        await student.until("page")
        await student.rerun(button="It is at least as good.")
        return await student.until("everything")


async def with_lessons_meanwhile(
    app: Server, queries: list[str]
) -> tuple[list[Student], list[float]]:
    room, lessons = asyncio.ensure_future(everyone(app, queries)), []
    while not room.done() and len(lessons) < 60:
        await asyncio.sleep(2)
        lessons.append(await open_a_lesson(app))
    return await room, lessons


async def drag(app: Server, student: Student) -> None:
    await student.until("page")
    reading = asyncio.ensure_future(student.until("never"))
    try:
        for depth in range(14, 64):
            await student.rerun(slider=("Depth", depth))
            await asyncio.sleep(0.2)
    finally:
        reading.cancel()


async def beside(app: Server, nuisance: str, seed: int) -> float:
    """The slowest of one student's default pairs, while another is a nuisance."""
    query, page = {"drag": ("seed=999", ""), "sweep": ("seeds=10&hidden=48", "sweep")}[nuisance]
    async with Student(app.port, query, page) as other:
        task = asyncio.ensure_future(
            drag(app, other) if nuisance == "drag" else other.until("never")
        )
        await asyncio.sleep(1.5)
        visits: list[Student] = []
        while not visits or (nuisance == "drag" and not task.done()):  # through all 50 moves
            visits.append(await attend(app, f"seed={10 * seed + len(visits)}"))
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    return slowest(visits, "finished picture")


def worker_seconds(app: Server) -> float:
    return sum(sum(worker.cpu_times()[:2]) for worker in app.workers())


def slowest(students: list[Student], sight: str) -> float:
    return max(student.seen[sight] for student in students)


def rows(app: Server) -> Iterator[list[str]]:
    with chromium() as browser, ThreadPoolExecutor(1) as sessions:
        page = new_page(browser)
        page.set_default_timeout(400_000)

        def in_chromium(query: str) -> float:
            started = time.monotonic()
            page.goto(f"{app.url}/?{query}")
            page.locator(".st-key-tick-run [data-gnnlab-busy=false]").wait_for(state="attached")
            page.locator(".caption", has_text="ollapsed").nth(1).wait_for()
            seconds = time.monotonic() - started
            page.goto("about:blank")
            return seconds

        in_chromium("")  # it has the page's scripts, as after any earlier visit
        alone, work = (
            sessions.submit(asyncio.run, attend(app, "seed=1")).result().seen["finished picture"],
            worker_seconds(app),
        )
        yield ["One student alone, the default pair", duration(alone), ""]

        room = sessions.submit(asyncio.run, everyone(app, ["seed=2"] * SESSIONS))
        last = max(in_chromium("seed=2"), slowest(room.result(), "finished picture"))
        yield ["40 open one link: the last finished picture", *within(last, 15)]
        yield ["… the workers' time for all 40", duration(worker_seconds(app) - work), "one pair's"]

        links = [own_link(number) for number in range(SESSIONS)]
        mixed = sessions.submit(asyncio.run, with_lessons_meanwhile(app, links))
        browser_done = in_chromium(own_link(SESSIONS))
        students, lessons = mixed.result()
    yield [
        "40 different settings: the last to see a place in the queue",
        duration(slowest(students, "status")),
        "at once",
    ]
    yield ["… the last first frames", *within(slowest(students, "first frames"), 20)]
    yield [
        "… the last finished picture",
        duration(max(browser_done, slowest(students, "finished picture"))),
        "all finish",
    ]
    yield [
        f"… a cached lesson meanwhile, 95th percentile of {len(lessons)}",
        *within(float(np.quantile(lessons, 0.95)), 2),
    ]
    yield ["… server and workers", f"{app.memory() / 1e9:.2f} GB", "2.5 GB"]
    yield [
        "… results equal to a run alone",
        f"{sum(map(as_alone, students, links, strict=True))} of {SESSIONS}",
        "all",
    ]

    for seed, (nuisance, what) in enumerate(
        [("drag", "50 slider moves in 10 s"), ("sweep", "a 300-run sweep")], 3
    ):
        yield [
            f"The default pair beside {what}",
            *within(asyncio.run(beside(app, nuisance, seed)), round(2 * alone, 1)),
        ]
    time.sleep(2)
    work = worker_seconds(app)
    time.sleep(3)
    yield [
        "The workers' time in 3 s after that sweep's tab closed",
        f"{worker_seconds(app) - work:.2f} s",
        "none",
    ]
    yield ["Tracebacks in the server's log", str(app.log().count("Traceback")), "none"]


def as_alone(student: Student, link: str) -> bool:
    settings = {name: value for name, value in parse_qsl(link) if name != "versus"}
    return (
        f"{gnnlab.train(**settings).test_accuracy:.1%}" in student.statuses[min(student.statuses)]
    )


def warm(cache: str, *flags: str) -> None:
    command = [sys.executable, "-m", "gnnlab", "warm", *flags]
    subprocess.run(
        command, env=os.environ | {"GNNLAB_CACHE": cache}, check=True, capture_output=True
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        warm(cache, "--quick")
        with server(cache, GNNLAB_WORKERS="2") as app:
            table("A room of forty", ["Case", "Measured", "Target"], rows(app))
