"""gnnlab homework"""

import json

import click

from gnnlab.cli.options import json_flag
from gnnlab.settings import Settings


@click.command()
@click.option("--seed", required=True, help="The student's seed.")
@json_flag
def homework(seed: str, as_json: bool) -> None:
    """Print the answers to the six homework tasks for one student."""
    number = Settings(seed=seed).seed
    from gnnlab.course.homework import answers

    if as_json:
        click.echo(json.dumps({"seed": number, "answers": list(answers(number))}))
        return
    for task, answer in enumerate(answers(number), 1):
        click.echo(f"{task}. {answer}")
