"""300 websocket sessions on a real server after `gnnlab warm`, whose work GNNLAB_CACHE can keep."""

import asyncio
import os
import tempfile
import time
from collections.abc import Iterator

from benchmarks.report import duration, seconds, table, within
from benchmarks.room import attend, warm
from benchmarks.student import Student
from gnnlab.settings import MAX_DEPTH
from tests.servers import Server, server

SESSIONS = 300


async def last_picture(app: Server, moving: int) -> float:
    """All arrive at once and stay. Some then move Depth, each to a position of their own."""
    started, waiting, ended = time.monotonic(), {*range(SESSIONS)}, asyncio.Event()

    async def visit(number: int) -> float:
        async with Student(app.port, "") as student:
            await student.until("finished picture")
            if number < moving:
                depth = [d for d in range(1, MAX_DEPTH + 1) if d != 32][number % (MAX_DEPTH - 1)]
                await student.rerun(slider=("Depth", depth))
                await student.until(f"GCNII · depth {depth}")
                del student.seen["finished picture"]
                await student.until("finished picture")
            took = time.monotonic() - started
            waiting.remove(number)
            if not waiting:
                ended.set()
            staying = asyncio.ensure_future(student.until("never"))
            await ended.wait()
            staying.cancel()
        return took

    return max(await asyncio.gather(*map(visit, range(SESSIONS))))


def rows(cache: str) -> Iterator[list[str]]:
    yield ["`gnnlab warm`", duration(seconds(lambda: warm(cache))), ""]
    for what, moving, target in (("open the lab", 0, 5), ("and a quarter move Depth", 75, 15)):
        with server(cache, GNNLAB_WORKERS="2") as app:
            asyncio.run(attend(app, "", "everything"))  # the lecturer
            time.sleep(12)
            last = asyncio.run(last_picture(app, moving))
            yield [f"{SESSIONS} {what}: the last finished picture", *within(last, target)]


def main() -> None:
    with tempfile.TemporaryDirectory() as fresh:
        cache = os.environ.get("GNNLAB_CACHE") or fresh
        table("A hall of 300", ["Case", "Measured", "Target"], rows(cache))
