"""A browser tab without the browser: Streamlit's own websocket protocol, on loopback."""

import asyncio
import json
import re
import time
from typing import Self

import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE_SECONDS = 400
RETRY_SECONDS = 2
OFFERED, KEPT = 12, 60  # messages; a reply may refer to one that was offered some time ago


class Student:
    """It redraws live parts as the page's ticker does, and notes what it saw when."""

    def __init__(self, port: int, query: str, page: str = "") -> None:
        self.url, self.query, self.page = f"ws://127.0.0.1:{port}/_stcore/stream", query, page
        self.seen: dict[str, float] = {}  # seconds from opening to each first sight
        self.statuses: dict[tuple[int, ...], str] = {}
        self.widgets: dict[str, str] = {}  # ids by label
        self.parts: dict[str, str] = {}  # the live parts' fragments, by name
        self.problems: list[str] = []
        self._page_hash = ""  # without it, a callback's rerun would open the first page
        self._cached: dict[str, ForwardMsg] = {}
        self._timers: dict[str, asyncio.Task[None]] = {}
        self._busy: dict[str, bool] = {}

    async def __aenter__(self) -> Self:
        self.opened = time.monotonic()
        self.socket = await websockets.connect(
            self.url, subprotocols=["streamlit"], max_size=None, open_timeout=60, ping_interval=None
        )
        await self.rerun()
        return self

    async def __aexit__(self, *_: object) -> None:
        for timer in self._timers.values():
            timer.cancel()
        await self.socket.close()

    async def rerun(
        self, fragment: str = "", slider: tuple[str, float] | None = None, button: str = ""
    ) -> None:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_name, state.fragment_id = self.query, self.page, fragment
        state.page_script_hash = self._page_hash
        state.cached_message_hashes.extend(list(self._cached)[-OFFERED:])
        if slider is not None:
            state.widget_states.widgets.add(
                id=self.widgets[slider[0]]
            ).double_array_value.data.append(slider[1])
        if button:
            state.widget_states.widgets.add(id=self.widgets[button], trigger_value=True)
        await self.socket.send(message.SerializeToString())

    async def until(self, sight: str) -> float:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while sight not in self.seen:
                self._read(ForwardMsg.FromString(await self.socket.recv(decode=False)))
        return self.seen[sight]

    def _read(self, message: ForwardMsg) -> None:
        path = tuple(message.metadata.delta_path)
        if message.ref_hash:
            message = self._cached[message.ref_hash]
        elif message.metadata.cacheable:
            self._cached[message.hash] = message
            if len(self._cached) > KEPT:
                del self._cached[next(iter(self._cached))]
        kind = message.WhichOneof("type")
        if kind == "script_finished":
            self._see("page")
            if self._busy and not any(self._busy.values()):
                self._see("everything")
        elif kind == "navigation":
            self._page_hash = message.navigation.page_script_hash
        elif kind == "delta":
            self._look_at(message, path)

    def _look_at(self, message: ForwardMsg, path: tuple[int, ...]) -> None:
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if kind in ("slider", "button"):
            self.widgets[getattr(element, kind).label] = getattr(element, kind).id
        elif kind == "exception" or (
            kind == "alert" and element.alert.format == element.alert.ERROR
        ):
            self.problems.append(str(element))
        elif kind == "html" and '"gnnlab-status"' in element.html.body:
            self.statuses[path] = re.search(r"<span>(.*?)</span>", element.html.body)[1]
            self._see("status")
            self._see(re.search(r"<b [^>]*>(.*?)</b>", element.html.body)[1])
            if len(self.statuses) == 2 and all("poch" in text for text in self.statuses.values()):
                self._see("first frames")
        elif kind == "bidi_component" and "tick-" in element.bidi_component.id:
            data, fragment = json.loads(element.bidi_component.json), message.delta.fragment_id
            delay = max(data["ms"], (data.get("below") or data)["ms"])  # it never scrolls
            name = element.bidi_component.id.rpartition("tick-")[2]
            self.parts[name], self._busy[fragment] = fragment, delay > 0
            if fragment in self._timers:
                self._timers[fragment].cancel()
            if delay:
                self._timers[fragment] = asyncio.create_task(self._tick(fragment, delay / 1000))
            elif name == "run":
                self._see("finished picture")

    async def _tick(self, fragment: str, seconds: float) -> None:
        for attempt in range(50):  # Streamlit can drop a request, so the ticker repeats it too
            await asyncio.sleep(seconds + RETRY_SECONDS * bool(attempt))
            await self.rerun(fragment)

    def _see(self, sight: str) -> None:
        self.seen.setdefault(sight, time.monotonic() - self.opened)
