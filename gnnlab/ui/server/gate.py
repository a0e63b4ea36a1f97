"""Uploads wait their turn, and come in only while the server has room for their bytes."""

import asyncio
import re
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gnnlab.errors import InputError
from gnnlab.graphs.readers.source import MAX_UPLOAD_BYTES
from gnnlab.ui.server import engine
from gnnlab.ui.server.room import FULL, Room

WAITS, WAIT_SECONDS = 240, 0.5
COPIES = 2  # of a file, while it arrives and is handed to a worker
HEADROOM = 8  # times a tab's first file: for its other files, and the graph that they make
_UPLOAD = re.compile(r"/_stcore/upload_file/([^/]+)/([^/]+)$")


class UploadGate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        MultiPartParser.spool_max_size = 2 * MAX_UPLOAD_BYTES  # else it passes through the disk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = scope.get("method") == "PUT" and _UPLOAD.search(scope["path"])
        if not upload or await _admitted(upload[1], Headers(scope=scope)):
            return await self.app(scope, receive, send)
        await PlainTextResponse(FULL, status_code=507)(scope, receive, send)


async def _admitted(session: str, headers: Headers) -> bool:
    length = headers.get("content-length", "")
    size = int(length) if length.isdecimal() else MAX_UPLOAD_BYTES
    for _ in range(WAITS):
        with suppress(InputError):
            let_in(engine.room(), session, size)
            return True
        await asyncio.sleep(WAIT_SECONDS)
    return False


def let_in(room: Room, session: str, size: int) -> None:
    """The bytes stay counted until the page takes them over, or its tab is gone."""
    key = "arriving", session
    if not (before := room.size_of(key)):  # else a crowd's first files keep out all their second
        room.hold(key, max(COPIES * size, min(HEADROOM * size, room.total // 2)), session)
    room.hold(key, before + COPIES * size, session)
