"""The `retouchlab` program: gathers the commands, and turns bad input into one message."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from retouchlab.commands import (
    INTERRUPTED,
    administer,
    analyze,
    check,
    demo,
    deploy,
    export,
    fetch_models,
    init,
    measure,
    patterns,
    plan,
    privacy,
    recruit,
    restore,
    score,
    serve,
    simulate,
    status,
    train,
)
from retouchlab.commands.terminal import printable
from retouchlab_inputs.disks import disk_trouble
from retouchlab_inputs.errors import InputError

BAD_INPUT = 2


class _Program(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            message = str(error)
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
        except OSError as error:
            if trouble := disk_trouble(error):
                message = f"cannot write {error.filename or 'a file'}. {trouble}"
            elif error.filename:
                message = f"cannot use {error.filename}: {error.strerror}."
            else:
                raise
        print(f"Error: {printable(message)}", file=sys.stderr)
        raise typer.Exit(BAD_INPUT)


app = typer.Typer(
    cls=_Program, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)
# Help lists the commands in this order, which is that of a study's life.
for module in (demo, plan, init, simulate, serve, deploy, check, recruit, status, administer, restore, export, privacy):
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
