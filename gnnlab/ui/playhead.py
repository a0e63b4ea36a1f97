"""Where one viewer is in a run. Pausing or stepping disturbs nobody else who shares it."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st


@dataclass
class Playhead:
    runs: tuple[str, ...]
    epoch: int | None = None  # None follows the newest frame, and then shows the result
    playing: bool = True
    seen: int = 0  # the epoch that was last on screen
    steps: int = 0  # asked for, and not yet taken

    def pause(self) -> None:
        self.epoch, self.playing = self.seen, False

    def play(self) -> None:
        self.playing = True

    def step(self) -> None:
        self.pause()
        self.steps += 1

    def replay(self) -> None:
        self.epoch, self.playing, self.steps = -1, True, 0

    def restart_paused(self) -> None:
        self.epoch, self.playing, self.steps = -1, False, 1

    def move(self, epochs: Sequence[int], finished: bool) -> None:
        """Go on by one frame, if playing or asked to. `epochs` are the frames that exist."""
        if self.epoch is not None and (self.playing or self.steps):
            later = [epoch for epoch in epochs if epoch > self.epoch]
            if later:
                self.epoch, self.steps = min(later), max(self.steps - 1, 0)
            elif finished or self.playing:
                self.epoch, self.playing, self.steps = None, True, 0
        self.seen = max(epochs, default=0) if self.epoch is None else self.epoch


def playhead(runs: tuple[str, ...]) -> Playhead:
    if "playhead" not in st.session_state or st.session_state.playhead.runs != runs:
        st.session_state.playhead = Playhead(runs)
    head: Playhead = st.session_state.playhead
    return head


def transport(head: Playhead, at_end: bool) -> None:
    if head.playing and not at_end:
        first = "Pause", ":material/pause:", head.pause
    else:
        first = "Play", ":material/play_arrow:", head.replay if at_end else head.play
    step = "Step", ":material/skip_next:", head.restart_paused if at_end else head.step
    for index, (label, icon, action) in enumerate(
        [first, step, ("Replay", ":material/replay:", head.replay)]
    ):
        st.button(label, icon=icon, on_click=action, key=f"transport-{index}", size="small")
