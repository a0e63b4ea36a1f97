"""One flag per setting, and the other pieces that subcommands share."""

import sys
from collections.abc import Container, Iterable
from contextlib import redirect_stdout
from functools import cached_property
from typing import Any

import click

from gnnlab.settings import SETTINGS, Setting

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
scheduler_flag = click.option(
    "--scheduler",
    envvar="GNNLAB_SCHEDULER",
    metavar="tcp://HOST:PORT",
    help="Use a Dask cluster's workers.",
)
workers_flag = click.option(
    "--workers",
    envvar="GNNLAB_WORKERS",
    type=click.IntRange(1, 256),
    help="Worker processes; by default one per core, and in the app at most four.",
)


def _load_models(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        from gnnlab.models.registry import models
        from gnnlab.own_models import load_models

        with redirect_stdout(sys.stderr):  # the file may print, and --json owns stdout
            for name in load_models(path):
                prefix, _, plain = name.partition("-")
                if prefix in ("pyg", "my") and plain in models():
                    print(f"{plain} is a built-in model, so yours is {name}.")


models_flag = click.option(
    "--models",
    multiple=True,
    metavar="FILE",
    expose_value=False,
    callback=_load_models,
    help="A Python file with models of your own.",
)


class WithSettings(click.Command):
    """A command that takes --models, and a flag for every setting, those of models included."""

    @cached_property
    def _declared(self) -> list[click.Parameter]:
        """As they were before the first parse, which adds the settings' flags to them."""
        return self.params

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = click.Command(
            None, {"ignore_unknown_options": True, "allow_extra_args": True}, add_help_option=False
        )
        rest = models_flag(first).make_context(None, list(args)).args
        typed = {word.partition("=")[0] for word in rest if word.startswith("--")}
        self.params = [*flags_for(SETTINGS), *self._declared]
        if not typed <= {flag for one in self.get_params(ctx) for flag in one.opts}:
            from gnnlab.models.registry import models

            known = list(SETTINGS)
            models()  # slow, so only for a flag that one of them may declare
            self.params += flags_for(name for name in SETTINGS if name not in known)
        return super().parse_args(ctx, rest)


def flags_for(names: Iterable[str]) -> list[click.Parameter]:
    """Values stay text here: Settings checks them, with the same messages everywhere."""
    flags: list[click.Parameter] = []
    for name in names:
        flag, setting = name.replace("_", "-"), SETTINGS[name]
        options: dict[str, Any] = {"help": setting.help, "metavar": _metavar(setting)}
        if name == "graph":
            options |= {"help": "A graph's name, or a file; repeat for more."}
        if setting.kind is bool:
            options |= {"is_flag": False, "flag_value": "true"}
            flags.append(click.Option([f"--no-{flag}", f"no_{name}"], is_flag=True, hidden=True))
        flags.append(click.Option([f"--{flag}", name], multiple=True, **options))
    return flags


def given(flags: dict[str, Any], lists: Container[str] = ()) -> dict[str, Any]:
    """The settings that were typed. A repeated flag adds to a list, and else replaces the last."""
    values = {
        name: typed if name == "graph" else ",".join(typed) if name in lists else typed[-1]
        for name, typed in flags.items()
        if name in SETTINGS and typed
    }
    values |= {name: "false" for name in SETTINGS if flags.get(f"no_{name}")}
    if len(values.get("graph", ())) == 1:
        values["graph"] = values["graph"][0]
    return values


def _metavar(setting: Setting[Any]) -> str:
    if setting.low is not None:
        return f"{setting.low:.10g}..{setting.high:.10g}"
    return "[true|false]" if setting.kind is bool else "|".join(setting.labels) or "TEXT"
