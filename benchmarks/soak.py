"""A quarter of an hour of forty students who never stop choosing new settings."""

import asyncio
import tempfile
import time
from pathlib import Path

from benchmarks.report import table
from benchmarks.room import SESSIONS, attend, open_a_lesson, own_link, warm
from gnnlab.jobs.cache import MOST_BYTES
from tests.servers import Server, server

MINUTES, EVERY = 15, 3
MOST_VISITS = 200  # by each student


async def soak(app: Server, cache: Path) -> list[list[str]]:
    finished = []

    async def study(seat: int) -> None:
        for visit in range(MOST_VISITS):
            finished.append(
                await open_a_lesson(app)
                if seat == SESSIONS
                else (await attend(app, own_link(seat + 40 * visit))).opened
            )
            await asyncio.sleep(5 if seat == SESSIONS else 1)

    students = [asyncio.ensure_future(study(seat)) for seat in range(SESSIONS + 1)]
    rows, started = [], time.monotonic()
    for minute in range(EVERY, MINUTES + 1, EVERY):
        peak = 0
        while time.monotonic() - started < 60 * minute:
            await asyncio.sleep(5)
            peak = max(peak, app.memory())
        stored = sum(path.stat().st_size for path in cache.glob("runs/*"))
        failed = sum(student.done() and student.exception() is not None for student in students)
        rows.append(
            [
                str(minute),
                str(len(finished)),
                str(failed),
                f"{peak / 1e9:.2f} GB",
                f"{stored / 1e6:.0f} MB",
            ]
        )
    for student in students:
        student.cancel()
    return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        warm(cache, "--quick")
        with server(cache, GNNLAB_WORKERS="2") as app:
            header = [
                "Minute",
                "Visits",
                "Failed",
                "Peak memory (target 2.5 GB)",
                f"Cache (bound {MOST_BYTES / 1e6:.0f} MB)",
            ]
            table("Fifteen minutes", header, asyncio.run(soak(app, Path(cache))))
            print(f"\nTracebacks in the server's log: {app.log().count('Traceback')}")
