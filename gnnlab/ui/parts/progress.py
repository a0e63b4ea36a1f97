"""How far a student has got. Their browser keeps it; the server only holds this tab's copy."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gnnlab.course.lesson_files import Answer, LessonStep
from gnnlab.errors import InputError
from gnnlab.settings import Settings
from gnnlab.ui.server.scripts import component
from gnnlab.ui.widgets.safe import st


@dataclass
class Progress:
    stored: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, str | None] = field(default_factory=dict)
    last: str | None = None  # the name of the step that this tab was last taken to
    chosen_seed: int | None = None  # in this tab, for the clinic
    turn: int = 0  # counts answers and moves, after which the keyboard's focus follows

    @property
    def seed(self) -> int | None:
        """The one that drew their patients, if they have entered one."""
        with suppress(InputError):
            kept = self.stored.get("seed") if self.chosen_seed is None else self.chosen_seed
            return Settings(seed=kept).given().get("seed")
        return None

    @property
    def answers(self) -> dict[str, Any]:
        stored = self.stored.get("answers")
        return (stored if isinstance(stored, dict) else {}) | self.changes

    def answer(self, step: LessonStep, answer: Answer | None) -> None:
        self.changes[step.name], self.last = answer.text if answer else None, step.name
        self.turn += 1
        st.rerun()  # the whole page, also if the click came with a live part's tick

    def keep(self, focus: str) -> None:
        """`focus` selects what takes the keyboard's focus after a turn."""
        own = {"answers": self.changes, "last": self.last, "seed": self.chosen_seed}
        changes = {name: value for name, value in own.items() if value is not None}
        data = {"changes": changes, "told": bool(self.stored), "turn": self.turn, "focus": focus}
        script = Path(__file__).with_suffix(".js")
        component(script)(key="progress", data=data, on_stored_change=lambda: None)


def progress() -> Progress:
    own: Progress = st.session_state.setdefault("course", Progress())
    if isinstance(stored := st.session_state.get("progress", {}).get("stored"), dict):
        own.stored = stored
    return own
