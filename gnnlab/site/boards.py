"""Controls that snap to recorded positions, and the recording that each combination shows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from gnnlab.site.recordings import Clip
from gnnlab.views.link import as_text


@dataclass(frozen=True)
class Control:
    name: str
    title: str
    labels: Mapping[Any, str]  # of its positions, in order
    start: Any

    @property
    def is_slider(self) -> bool:
        return all(type(value) in (int, float) for value in self.labels)


@dataclass(frozen=True)
class Panel:
    name: str
    uses: Sequence[str]  # of the controls
    shown: Callable[..., Clip | None]  # given their values as keywords
    title: str = ""
    width: str = "whole"  # or "half"
    scrubber: str = ""  # its position's name in the address
    height: int = 0  # kept free while it loads
    at: int | None = None  # where its scrubber starts, if not where the figure would


@dataclass(frozen=True)
class Board:
    controls: Sequence[Control]
    panels: Sequence[Panel]
    one_at_a_time: bool = False  # only one control may leave its start

    @cached_property
    def recordings(self) -> dict[str, dict[str, Clip | None]]:
        """By panel, and by the positions of its controls."""
        return {panel.name: dict(self._of(panel)) for panel in self.panels}

    def index(self, file_of: Callable[[Clip], str]) -> dict[str, Any]:
        """All that the browser knows."""
        controls = {
            one.name: {"values": list(map(as_text, one.labels)), "labels": [*one.labels.values()]}
            | {"start": [*one.labels].index(one.start)}
            for one in self.controls
        }
        panels = {
            panel.name: {
                "uses": [one.name for one in self._used_by(panel)],
                "scrubber": panel.scrubber,
                "at": panel.at,
                "files": {
                    at: one and file_of(one) for at, one in self.recordings[panel.name].items()
                },
            }
            for panel in self.panels
        }
        return {"controls": controls, "panels": panels}

    def _used_by(self, panel: Panel) -> list[Control]:
        return [control for control in self.controls if control.name in panel.uses]

    def _of(self, panel: Panel) -> Iterator[tuple[str, Clip | None]]:
        used = self._used_by(panel)
        for chosen in product(*(enumerate(control.labels) for control in used)):
            values = {one.name: value for one, (_, value) in zip(used, chosen, strict=True)}
            moved = sum(values[control.name] != control.start for control in used)
            if moved <= 1 or not self.one_at_a_time:
                yield ".".join(str(position) for position, _ in chosen), panel.shown(**values)
