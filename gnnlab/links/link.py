"""A page's whole state as URL parameters, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qsl, urlencode

from gnnlab.errors import InputError
from gnnlab.graphs.catalogue import catalogue_name
from gnnlab.links.options import Options
from gnnlab.models.registry import model_class
from gnnlab.settings import FIELDS, Checked, Settings, unknown

LAB_DEPTH = 32
UPLOAD = "upload"  # the graph of a link made with an upload, which only its own tab has
NOTHING, PINNED = "none", "pinned"
_ALWAYS_WRITTEN = ("graph", "model", "seed")
_CLASSROOM_WRITTEN = ("depth", "alpha", "beta")


@dataclass(frozen=True)
class Link:
    settings: Settings = field(default_factory=lambda: Settings.of(depth=LAB_DEPTH))
    versus: str = "gcnii"  # a model, NOTHING or PINNED
    pinned: Settings | None = None
    options: Options = field(default_factory=Options)

    def changed(self, **changes: Any) -> "Link":
        return replace(self, settings=self.settings.but(**changes))

    def runs(self) -> list[Settings]:
        """The one or two runs that the lab shows."""
        if self.versus == PINNED and self.pinned is not None:
            return [self.settings, self.pinned]
        return (
            [self.settings]
            if self.versus == NOTHING
            else [self.settings, self.settings.but(model=self.versus)]
        )

    def parameters(self) -> dict[str, str]:
        written = _ALWAYS_WRITTEN + _CLASSROOM_WRITTEN * (self.settings.recipe == "classroom")
        values = _as_text(self.settings.but(**{n: getattr(self.settings, n) for n in written}))
        pinned = {} if self.pinned is None else {PINNED: urlencode(_as_text(self.pinned))}
        return values | {"versus": self.versus} | pinned | _as_text(self.options)


def parse_link(parameters: Mapping[str, str]) -> Link:
    """Raises InputError for anything out of bounds. Parameters that others append are ignored."""
    values = {name.lower().replace("-", "_"): value for name, value in parameters.items() if value}
    known = [*FIELDS, "versus", PINNED, *Options.model_fields]
    for name in values:
        if name not in known and get_close_matches(name, known, cutoff=0.8):
            raise InputError(unknown("setting", name, known))
    settings = _settings(values)
    if settings.recipe == "classroom" and "depth" not in values:
        settings = settings.but(depth=LAB_DEPTH)
    pinned = _settings(dict(parse_qsl(values[PINNED]))) if PINNED in values else None
    versus = values.get("versus", "gcn" if settings.model == "gcnii" else "gcnii").strip().lower()
    if versus == PINNED and pinned is None:
        raise InputError("versus is 'pinned', but the link holds no pinned run.")
    if versus not in (NOTHING, PINNED):
        model_class(versus)
    options = Options.of(**{name: values.get(name) for name in Options.model_fields})
    return Link(settings, versus, pinned, options)


def _settings(values: Mapping[str, str]) -> Settings:
    settings = Settings.of(**{name: value for name, value in values.items() if name in FIELDS})
    model_class(settings.model)
    if settings.graph == UPLOAD:
        return settings
    return settings.but(graph=catalogue_name(settings.graph))  # a link never names a file


def _as_text(values: Checked) -> dict[str, str]:
    return {n: str(v).lower() if isinstance(v, bool) else str(v) for n, v in values.given().items()}
