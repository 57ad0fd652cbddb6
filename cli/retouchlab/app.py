"""The `retouchlab` program: gathers the commands, and turns bad input into one message."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from retouchlab.commands import (
    administer,
    analyze,
    demo,
    export,
    fetch_models,
    init,
    measure,
    patterns,
    plan,
    privacy,
    recruit,
    score,
    serve,
    simulate,
    status,
    train,
)
from retouchlab_inputs.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


class _Program(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message, code = f"Error: {error}", BAD_INPUT
        except KeyboardInterrupt:
            message, code = "Interrupted.", INTERRUPTED
        except OSError as error:
            if error.filename is None:
                raise
            message, code = f"Error: cannot use {error.filename}: {error.strerror}.", BAD_INPUT
        print(message, file=sys.stderr)
        raise typer.Exit(code)


app = typer.Typer(
    cls=_Program, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
# Help lists the commands in this order, which is that of a study's life.
for module in (demo, plan, init, simulate, serve, recruit, status, administer, export, privacy):
    app.add_typer(module.app)
for module in (analyze, measure, train, score, patterns, fetch_models):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"retouchlab {version('retouchlab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Run before/after rating studies, analyse the ratings, and train a metric of photo retouching.

    The usual order is init, serve, recruit, analyze, train, score. To see it all at once: retouchlab demo
    """


def main() -> None:
    """The console script."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot carry every character.
    app(prog_name="retouchlab")
