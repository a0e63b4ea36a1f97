"""Uploads wait their turn, and come in only while the server has room for their bytes."""

import asyncio
import re
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gnnlab.errors import InputError
from gnnlab.graphs.readers.source import MAX_UPLOAD_BYTES
from gnnlab.ui.server import engine
from gnnlab.ui.server.room import FULL

WAITS, WAIT_SECONDS = 240, 0.5
COPIES = 2  # of a file, while it arrives and is handed to a worker
_UPLOAD = re.compile(r"/_stcore/upload_file/([^/]+)/([^/]+)$")


class UploadGate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = scope.get("method") == "PUT" and _UPLOAD.search(scope["path"])
        if not upload or await _admitted(upload[1], Headers(scope=scope)):
            return await self.app(scope, receive, send)
        await PlainTextResponse(FULL, status_code=507)(scope, receive, send)


async def _admitted(session: str, headers: Headers) -> bool:
    """The bytes stay counted until the page takes them over, or its tab is gone."""
    key, length = ("arriving", session), headers.get("content-length", "")
    size = int(length) if length.isdecimal() else MAX_UPLOAD_BYTES
    for _ in range(WAITS):
        with suppress(InputError):
            engine.room().hold(key, engine.room().size_of(key) + COPIES * size, session)
            return True
        await asyncio.sleep(WAIT_SECONDS)
    return False
