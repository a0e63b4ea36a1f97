"""Keep the browser's console clean when a link opens a page other than the first."""

import re

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send


class QuietProbes:
    """Streamlit's client looks for the server under /<page>/ as well, and logs each 404.

    It takes a 304 for the same "not here", and browsers log nothing for that.
    """

    def __init__(self, app: ASGIApp, pages: list[str]) -> None:
        self.app = app
        self.probe = re.compile(rf"/({'|'.join(pages)})/_stcore/(health|host-config)$")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_probe = scope["type"] == "http" and self.probe.search(scope["path"])
        await (Response(status_code=304) if is_probe else self.app)(scope, receive, send)
