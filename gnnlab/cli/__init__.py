"""The `gnnlab` command. Heavy imports wait inside each subcommand, so that --help is instant."""

import io
import sys

import click

from gnnlab import __version__
from gnnlab.cli.app import app
from gnnlab.cli.diagnose import diagnose
from gnnlab.cli.homework import homework
from gnnlab.cli.inspect import inspect
from gnnlab.cli.publish import publish
from gnnlab.cli.sweep import sweep
from gnnlab.cli.train import train
from gnnlab.cli.warm import warm
from gnnlab.errors import one_line


@click.group(
    commands=[app, train, diagnose, sweep, inspect, warm, publish, homework],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def gnnlab() -> None:
    """See why deep graph neural networks fail, and what fixes them."""


def main() -> None:
    """Every failure is one line on stderr and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):  # redirected on Windows, they would have no α
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8")
    try:
        sys.exit(gnnlab.main(prog_name="gnnlab", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("Interrupted.", 130)
    except OSError as error:
        _fail(str(error), 1)
    except Exception as error:  # a user's own model can raise anything
        _fail(one_line(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"gnnlab: {' '.join(message.split())}", err=True)
    sys.exit(status)
