"""Requests for a page's path that Streamlit would answer with "not found"."""

import re
from pathlib import PurePosixPath

import streamlit as st
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send


class PagePaths:
    """Streamlit's client looks for the server under /<page>/ as well, and logs each 404.

    It takes a 304 for the same "not here", and browsers log nothing for that.
    The first page is only at the root, though people type its name as they do the others'.
    """

    def __init__(self, app: ASGIApp, pages: list[str]) -> None:
        self.app = app
        self.probe = re.compile(rf"/({'|'.join(pages)})/_stcore/(health|host-config)$")
        self.first = PurePosixPath("/", st.get_option("server.baseUrlPath"), pages[0]).as_posix()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, answer = scope["path"] if scope["type"] == "http" else "", self.app
        if self.probe.search(path):
            answer = Response(status_code=304)
        elif path == self.first:
            answer = RedirectResponse(f"./?{scope['query_string'].decode('latin-1')}".rstrip("?"))
        await answer(scope, receive, send)
