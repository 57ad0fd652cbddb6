"""Writes the reference of commands, settings and Python functions from the code. `make docs` runs it."""

import inspect
import re
import textwrap
import typing
from collections.abc import Iterator
from pathlib import Path

import tomlkit
import typer

import retouchlab
from retouchlab.commands.app import app
from retouchlab_server.settings.file import descriptions_of, summary_of
from retouchlab_server.settings.tables import Settings

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by `make docs` from the code. Edit the code's help texts and docstrings, not this page. -->"


def pages() -> dict[Path, str]:
    """Each page's text."""
    parts = {"commands.md": _commands(), "settings.md": _settings(), "python.md": _python()}
    return {FOLDER / name: "\n\n".join([NOTICE, *filter(None, each)]) + "\n" for name, each in parts.items()}


def _table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [heads, ("---",) * len(heads), *rows] if rows else []
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`retouchlab COMMAND --help` prints the same. With `--json`, the output is one JSON object. Bad input ends a\n"
        "command with exit code 2 and a message that names the cure. An option that cannot apply is refused."
    )
    commands = dict(_leaves(typer.main.get_command(app), ()))
    yield ", ".join(f"[{name}](#{name.replace(' ', '-')})" for name in commands)
    for name, command in commands.items():
        context = command.make_context(name, [], resilient_parsing=True)
        usage = " ".join(command.collect_usage_pieces(context)).replace("{", "").replace("}", "")
        records = [record for each in command.params if (record := each.get_help_record(context))]
        yield f"## {name}"
        yield f"`retouchlab {name} {usage}`"
        yield inspect.cleandoc(command.help)
        yield _table(("Argument or option", "Meaning"), [(f"`{option}`", meaning) for option, meaning in records])


def _leaves(command, words: tuple[str, ...]) -> Iterator[tuple]:
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from _leaves(inner, (*words, name))


def _settings() -> Iterator[str]:
    yield "# Settings"
    yield (
        "A study's settings are in its `study.toml`. `retouchlab init --set KEY=VALUE` sets one from the start.\n"
        "Write the value as in the file, though plain text needs no quotes. The keys of a question are under\n"
        "[Trials](trials.md) and [Questionnaires](questionnaires.md), and those of an arm under [Designs](designs.md)."
    )
    yield from _settings_table(Settings(), Settings().model_dump(mode="json"), ())


def _settings_table(table, values: dict, path: tuple[str, ...]) -> Iterator[str]:
    inner = [key for key, value in values.items() if isinstance(value, dict)]
    yield f"## `[{'.'.join(path)}]`" if path else "## At the top"
    yield summary_of(table)
    rows = [(f"`{key}`", _value(values[key]), text) for key, text in descriptions_of(table).items() if key not in inner]
    yield _table(("Key", "Default", "Meaning"), rows)
    for key in inner:
        yield from _settings_table(getattr(table, key), values[key], (*path, key))


def _value(value) -> str:
    if isinstance(value, list) and any(isinstance(entry, dict) for entry in value):
        return ", ".join(entry["name"] for entry in value)
    return f"`{tomlkit.item(value).as_string()}`"


def _python() -> Iterator[str]:
    yield "# Python functions"
    yield "Everything here comes with `import retouchlab`. For examples, see [Working in Python](../how-to/python.md)."
    for name in retouchlab.__all__:
        yield f"## {name}"
        thing = getattr(retouchlab, name)
        if inspect.isfunction(thing):
            yield from _function(thing, f"retouchlab.{name}")
            result = inspect.signature(thing).return_annotation
            kinds = typing.get_args(result) or [result]
            yield _table(("Result", "Holds"), [(f"`{kind.__name__}`", inspect.getdoc(kind)) for kind in kinds])
        else:
            yield inspect.getdoc(thing)
            for method in _methods(thing):
                yield f"### {name}.{method}"
                yield from _function(getattr(thing, method), f"{name}.{method}")


def _methods(kind: type) -> list[str]:
    """Its own, and those of its parent that are for researchers. The rest serve the server."""
    names = [*vars(kind), "open", "ratings", "observers", "pairs"]
    return [name for name in names if name[0] != "_" and inspect.isroutine(getattr(kind, name, None))]


def _function(function, name: str) -> Iterator[str]:
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=inspect.Parameter.empty) for each in parameters if each.name != "self"]
    yield f"`{name}{inspect.Signature(plain)}`"
    summary, _, rest = inspect.getdoc(function).partition("\n\nArgs:\n")
    arguments, _, more = rest.partition("\n\n")
    yield summary
    rows = re.findall(r"^(\S[^:]*): (.*(?:\n +.*)*)", textwrap.dedent(arguments), re.MULTILINE)
    yield _table(("Argument", "Meaning"), [(f"`{argument}`", meaning) for argument, meaning in rows])
    yield textwrap.dedent(more)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
