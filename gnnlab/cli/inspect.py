"""gnnlab inspect"""

import json
from itertools import takewhile
from typing import Any

import click

from gnnlab.cli.options import flags_for, given, json_flag
from gnnlab.settings import GRAPH_SETTINGS


@click.command(params=flags_for(GRAPH_SETTINGS[1:]))
@click.argument("files", nargs=-1, required=True)
@json_flag
def inspect(files: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Show how some files, or a graph's name, are understood."""
    from gnnlab.graphs.loading import load_graph
    from gnnlab.graphs.summary import columns_in_words, summary, table_in_words

    graph = load_graph(files[0] if len(files) == 1 else files, **given(flags))
    facts = summary(graph)
    if as_json:
        click.echo(json.dumps(facts))
        return
    for name, value in takewhile(lambda fact: fact[0] != "class_column", facts.items()):
        if isinstance(value, dict):
            value = ", ".join(f"{key!r}: {count}" for key, count in value.items())
        click.echo(f"{name.replace('_', ' '):12} {'none' if value in (None, '') else value}")
    for line in (*map(table_in_words, facts["tables"]), *columns_in_words(graph), *facts["notes"]):
        click.echo(f"- {line}")
