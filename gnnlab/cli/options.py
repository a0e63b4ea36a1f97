"""One flag per setting, and the other pieces that subcommands share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TypeVar

import click

from gnnlab.settings import FIELDS, bounds, choices

Command = TypeVar("Command", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
scheduler_flag = click.option(
    "--scheduler", metavar="tcp://HOST:PORT", help="Use a Dask cluster's workers."
)
workers_flag = click.option(
    "--workers", type=click.IntRange(1, 256), help="Worker processes; by default one per core."
)


def _load_models(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        from gnnlab.training.own_models import load_models

        with redirect_stdout(sys.stderr):  # the file may print, and --json owns stdout
            load_models(path)


models_flag = click.option(
    "--models",
    multiple=True,
    metavar="FILE",
    expose_value=False,
    callback=_load_models,
    help="A Python file with models of your own.",
)


def setting_flags(names: Iterable[str] = FIELDS) -> Callable[[Command], Command]:
    """Values stay text here: Settings checks them, with the same messages everywhere."""

    def decorate(command: Command) -> Command:
        for name in reversed(list(names)):
            flag, field = name.replace("_", "-"), FIELDS[name]
            options: dict[str, Any] = {"help": field.description, "metavar": _metavar(name)}
            if name == "graph":
                options |= {"multiple": True, "help": "A graph's name, or a file; repeat for more."}
            if field.annotation is bool:
                options |= {"is_flag": False, "flag_value": "true"}
                command = click.option(f"--no-{flag}", is_flag=True, hidden=True)(command)
            command = click.option(f"--{flag}", **options)(command)
        return command

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The settings that were typed."""
    values = {
        name: value for name, value in flags.items() if name in FIELDS and value not in (None, ())
    }
    values |= {name: "false" for name in FIELDS if flags.get(f"no_{name}")}
    if len(values.get("graph", ())) == 1:
        values["graph"] = values["graph"][0]
    if "feature_columns" in values:
        values["feature_columns"] = tuple(filter(None, values["feature_columns"].split(",")))
    return values


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields report(done, total). It draws on stderr, and only in a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _metavar(name: str) -> str:
    kind = FIELDS[name].annotation
    if kind in (int, float):
        return "{:.10g}..{:.10g}".format(*bounds(FIELDS[name]))
    return "[true|false]" if kind is bool else "|".join(choices(FIELDS[name])) or "TEXT"
