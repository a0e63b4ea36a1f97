"""A page's whole state: one value that never changes, and whose address is that value."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import CATALOGUE, catalogue_name, named_graph
from gnnlab.graphs.graph import Graph
from gnnlab.models.registry import model_class, models
from gnnlab.settings import GRAPH_SETTINGS, SETTINGS, Settings, unknown, with_recipe
from gnnlab.training.plan import REMEDIES, Plan, refusal, uses, values_for
from gnnlab.training.recipes import recipe_for
from gnnlab.views.options import VALUES_OF, Options, suggested_values

HOME, LAB_DEPTH = "lab", 32
UPLOAD = "upload"  # the graph of a link made with an upload, which only its own tab has
NOTHING, PINNED = "none", "pinned"
FAR_GRAPHS = {"reach": "chains", "squashing": "bottleneck", "trade": "bottleneck"}
_THE_NODES = ("graph", "size", "distance")  # these decide which there are
NO_NODES = dict.fromkeys(("node", "other", "eigenvector"))  # unsets what was chosen among them
_OF_ONE_GRAPH = (*GRAPH_SETTINGS, *NO_NODES)


@dataclass(frozen=True)
class Link:
    page: str = "lab"
    given: Settings = field(default_factory=Settings)
    options: Options = field(default_factory=Options)
    # No address holds these.
    upload: Graph | None = None
    sides: tuple[int, ...] = (0, 1)  # which of the lab's runs a view covers
    finished: tuple[tuple[Graph, Plan], ...] = ()  # in Python, the runs in place of the lab's

    @cached_property
    def settings(self) -> Settings:
        """In the classroom, every model opens at one depth. A page may have its own first graph."""
        opening: dict[str, Any] = {"depth": LAB_DEPTH} if self.given.recipe == "classroom" else {}
        if self.page == "long-range":
            opening["graph"] = FAR_GRAPHS[self.options.part]
        return self.given.but(**{n: v for n, v in opening.items() if n not in self.given.given()})

    @property
    def versus(self) -> str:
        usual = "gcn" if self.settings.model == "gcnii" else "gcnii"
        return self.options.versus or usual

    @property
    def is_on_upload(self) -> bool:
        return any(run.graph == UPLOAD for run in self.runs())

    @property
    def query(self) -> str:
        return as_query(self.values())

    @property
    def address(self) -> str:
        """From the app's root."""
        path = "" if self.page == HOME else self.page
        return f"{path}?{self.query}" if self.query else path

    def values(self) -> dict[str, Any]:
        return self.given.given() | self.options.given()

    def value(self, name: str) -> Any:
        if name in Options.declared:
            return getattr(self.options, name)
        return self.settings.given().get(name, SETTINGS[name].default)

    def value_for(self, name: str, of_models: Iterable[str]) -> Any:
        """What a control shows: while it is unset, the value of the first model to use it."""
        model = max(map(model_class, of_models), key=lambda model: uses(model, name))
        recipe = recipe_for(model, self.settings, str(self.settings.graph))
        return values_for(self.settings, recipe)[name]

    def but(self, **changes: Any) -> Link:
        """With some settings or options changed; None unsets one."""
        options = {name: changes.pop(name) for name in Options.declared if name in changes}
        return replace(self, given=self.given.but(**changes), options=self.options.but(**options))

    def chosen(self, **changes: Any) -> Link:
        """As a person means it: a new graph, recipe or axis drops what was chosen for the last."""
        link = self
        if changes.get("model") == self.options.versus is not None:  # the two change sides
            changes = {"versus": self.settings.model} | changes
        for axis, values in VALUES_OF.items():
            if setting := SETTINGS.get(changes.get(axis, "")):
                suiting = {values: suggested_values(setting)}
                changes = suiting | _graph_with(setting.name, self.settings) | changes
        if changes.get("graph", self.settings.graph) != self.settings.graph:
            link = link.but(**dict.fromkeys(_OF_ONE_GRAPH))
        if changes.get("recipe", self.given.recipe) != self.given.recipe:
            link = replace(link, given=with_recipe(link.given, changes["recipe"]))
        if link.but(**changes).settings.only(_THE_NODES) != link.settings.only(_THE_NODES):
            link = link.but(**NO_NODES)
        return link.but(**changes)

    def only(self, names: Iterable[str]) -> Link:
        names = list(names)
        return replace(self, given=self.given.only(names), options=self.options.only(names))

    def graph(self, of: Settings | None = None) -> Graph:
        of = of or self.settings
        if of.graph != UPLOAD:
            return named_graph(of)
        if self.upload is None:
            raise InputError(
                "This link was made with an uploaded graph, and a link cannot carry an upload. "
                "If it was yours, the server has restarted or needed the room. Choose a graph, or "
                "upload the files on the Graph page."
            )
        return self.upload

    def with_pin(self) -> Link:
        """With the left run kept on the right."""
        on = self.upload.digest[:8] if self.upload and self.settings.graph == UPLOAD else None
        return self.but(versus=PINNED, pinned=as_query(self.settings.given()), pinned_on=on)

    def graph_on(self, side: int) -> Graph:
        """That of one of the lab's runs."""
        graph, pinned_on = self.graph(self.runs()[side]), self.options.pinned_on or ""
        if side and self.versus == PINNED and not graph.digest.startswith(pinned_on):
            raise InputError(
                "This run was pinned on other files, or on another reading of them. Go back to "
                "those on the Graph page, or press Pin again."
            )
        return graph

    def runs(self) -> list[Settings]:
        """The one or two runs that the lab shows."""
        if self.finished:
            return [plan.settings for _, plan in self.finished]
        if self.versus == NOTHING:
            return [self.settings]
        if self.versus == PINNED:
            return [self.settings, _parsed(self.options.pinned).given]
        pair = [self.settings, self.settings.but(model=self.versus)]
        # A remedy that only one of them can take is for that one.
        for name in self.given.only(REMEDIES).given():
            refused = [refusal(model_class(run.model), name, getattr(run, name)) for run in pair]
            if not all(refused):
                pair = [
                    r.but(**{name: None}) if no else r for r, no in zip(pair, refused, strict=True)
                ]
        return pair

    def models(self) -> list[str]:
        """Those whose runs follow the lab's controls."""
        return [run.model for run in self.runs()[: 1 if self.versus == PINNED else 2]]

    def in_the_lab(self, settings: Settings) -> Link:
        """Another address, with one run alone."""
        options = self.options.only(["present"]).but(versus=NOTHING)
        return Link("lab", settings, options, self.upload)


def _graph_with(control: str, settings: Settings) -> dict[str, str]:
    """Another graph, if that setting is some graphs' own and not this one's."""
    having = [name for name, entry in CATALOGUE.items() if control in entry.controls]
    return {"graph": having[0]} if having and settings.graph not in having else {}


def as_query(values: dict[str, Any]) -> str:
    return urlencode({name: as_text(value) for name, value in values.items()})


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_link(query: str, page: str = "lab", upload: Graph | None = None) -> Link:
    """Raises InputError for anything out of bounds. Parameters that others append are ignored."""
    link = replace(_parsed(query), page=page, upload=upload)
    if link.versus == PINNED and link.options.pinned is None:
        raise InputError("versus is 'pinned', but the link holds no pinned run.")
    for run in link.runs():
        model_class(run.model)
    return link


def _parsed(query: str) -> Link:
    models()  # their own settings count too
    if clash := SETTINGS.keys() & Options.declared:
        raise InputError(f"The pages have another setting called {clash.pop()!r}. Rename yours.")
    known, values = {name.lower(): name for name in (*SETTINGS, *Options.declared)}, {}
    for typed, value in parse_qsl(query):
        if (name := typed.lower().replace("-", "_")) in known:
            is_name = name in ("graph", "model", "versus")
            values[known[name]] = value.strip().lower() if is_name else value
        elif get_close_matches(name, known, cutoff=0.8):
            raise InputError(unknown("setting", name, known))
    if values.get("graph", UPLOAD) != UPLOAD:
        catalogue_name(values["graph"])  # a link never names a file
    return Link().but(**values)
