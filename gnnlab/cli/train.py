"""gnnlab train"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gnnlab.cli.options import WithSettings, given, json_flag, models_flag
from gnnlab.settings import GRAPH_SETTINGS, Settings, in_group, with_recipe

if TYPE_CHECKING:
    from gnnlab.run import Run

from_flag = click.option(
    "--from", "stored", type=Path, help="Repeat a run record; flags change it."
)


@click.command(cls=WithSettings)
@from_flag
@models_flag
@json_flag
def train(stored: Path | None, as_json: bool, **flags: Any) -> None:
    """Train one model. A setting left out takes the recipe's value.

    To keep a record of the run, add --json > run.json.
    """
    run = trained(stored, flags)
    from gnnlab.training.naming import full_name
    from gnnlab.training.record import record

    outcome = run.outcome
    if as_json:
        click.echo(json.dumps(record(run.graph, run.plan, outcome)))
        return
    click.echo(full_name(run.plan))
    if run.plan.recipe.note:
        click.echo(run.plan.recipe.note)
    if outcome.diverged_at is not None:
        click.echo(f"Training diverged (NaN) at epoch {outcome.diverged_at}.")
    click.echo(
        f"At epoch {outcome.best_epoch}: test {run.test_accuracy:.1%}, "
        f"validation {run.val_accuracy:.1%}, training {run.train_accuracy:.1%}, "
        f"SMV {outcome.frame.smv:.3f}"
    )


def trained(stored: Path | None, flags: dict[str, Any]) -> Run:
    values = given(flags)
    Settings(**values)  # a typo should not wait for torch to load
    from gnnlab import run as runs
    from gnnlab.graphs.loading import is_name, load_graph
    from gnnlab.graphs.summary import columns_in_words
    from gnnlab.training.record import read_record

    record, typed = read_record(stored) if stored else None, set(values)
    if record:
        settings = record.settings
        if "recipe" in typed:
            settings = with_recipe(settings, values["recipe"])
        if isinstance(other := values.get("graph"), str) and is_name(other):
            settings = _on_named_graph(settings, other)
        values = settings.given() | values
    source = values.pop("graph", "cora")
    graph = load_graph(source, **Settings(**values).only(GRAPH_SETTINGS).given())
    if record and typed.isdisjoint(GRAPH_SETTINGS):
        _tell(record.check_graph(graph))
    _tell(*columns_in_words(graph), *graph.notes)
    run = runs.train(graph, **values)
    if record and not typed:
        _tell(record.check_result(run.outcome))
    return run


def _on_named_graph(settings: Settings, name: str) -> Settings:
    """Without what only the recorded graph had: columns to choose from, or several splits."""
    from gnnlab.graphs.catalogue import origin_of
    from gnnlab.graphs.communities import COMMUNITIES

    kept = {*origin_of(Settings(graph=name)), *(["label"] if settings.label == COMMUNITIES else [])}
    return settings.but(**dict.fromkeys({"split", *in_group("file")} - kept))


def _tell(*notes: str | None) -> None:
    for note in filter(None, notes):
        click.echo(note, err=True)
