"""What a view is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from gnnlab.figures.style import Figure
from gnnlab.jobs.job import Job, jobs_in
from gnnlab.settings import GRAPH_SETTINGS, SETTINGS
from gnnlab.training.naming import in_words
from gnnlab.views.link import Link

EVERY_SETTING = "every setting"


@dataclass(frozen=True)
class View:
    """`inputs` lists the arguments of `figure`, with a job in the place of each result.

    The caption travels in the figure, since each position of a scrubber has its own.
    """

    name: str
    title: str
    controls: tuple[str, ...]  # beside the graph, it sees nothing else of a link
    inputs: Callable[[Link], tuple[Any, ...]]
    figure: Callable[..., Figure]
    _: KW_ONLY
    page: str
    waiting: str = ""  # what stands in its place until its results are there
    height: int = 300  # of that place
    each_run: bool = False  # it is drawn once for each of the lab's runs
    scrubber: str = ""  # the option that holds its scrubber's position
    shown_with: Mapping[str, Any] = field(default_factory=dict)  # the options that unfold it there
    # What a click on a point changes, or the other address that it opens.
    click: Callable[[Link, int], dict[str, Any] | Link] | None = None
    question: Callable[..., tuple[str, str]] | None = None  # from the figure's arguments

    @property
    def reads(self) -> list[str]:
        return [*(SETTINGS if EVERY_SETTING in self.controls else GRAPH_SETTINGS), *self.controls]

    def narrowed(self, link: Link) -> Link:
        return link.only([*self.reads, "part"])

    def panels(self, link: Link) -> list[Link]:
        """One link for each time that it is drawn."""
        if not self.each_run:
            return [link]
        return [replace(link, sides=(side,)) for side in link.sides if side < len(link.runs())]

    def drawn(self, link: Link, results: Sequence[Any]) -> Figure:
        """Its figure. One that names no run is named after the view and its graph."""
        figure = self.figure(*results)
        if "title" not in (meta := figure["layout"]["meta"]):
            meta["title"] = f"{self.title} · {in_words('graph', link.graph().name)}"
        return figure

    def jobs(self, link: Link) -> list[Job[Any]]:
        return jobs_in([self.inputs(self.narrowed(panel)) for panel in self.panels(link)])
