"""Reading study.toml as people type it, and writing it with a comment on every key."""

import dataclasses
import difflib
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.text import read_text
from retouchlab_server.settings import Settings

KeyPath = tuple[str, ...]
SYNTAX_HELP = (
    'Write one `key = value` on a line: text in straight quotes ("like this"), numbers with a decimal point (4.50), '
    "true or false in lower case, and notes after a #."
)
REPEAT_HELP = "That key or [table] is already there, higher up. Make your change there, and delete this one."


def read_settings(path: Path) -> Settings:
    """The settings in a file. Keys may be in any letter case, and those left out take their defaults."""
    # Lines copied from a web page bring no-break spaces, which TOML allows only inside quotes.
    text = re.sub(r"""(?m)^[^"'\n]+""", lambda unquoted: unquoted[0].replace("\xa0", " "), read_text(path))
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cure = REPEAT_HELP if str(error).startswith(("Cannot declare", "Cannot overwrite")) else SYNTAX_HELP
        raise InputError(f"{path} cannot be read: {error}. {cure}") from error
    if not values:
        raise InputError(f"{path} holds no settings. Restore it from a copy of the study.")
    return _validate(_with_plain_keys(values, path), str(path), text)


def override_settings(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Settings with some values replaced. Keys are nested, dotted (`protocol.trials`) or, if unique, bare."""
    values = settings.model_dump(mode="json")
    for key, value in _flatten(overrides):
        path = tuple(_plain(key).split("."))
        matches = [known for known in _known_keys(settings) if known[-len(path) :] == path]
        if path not in matches and len(matches) != 1:
            raise InputError(f"There is no single setting called {key}. {_suggestion(path)}")
        *tables, name = path if path in matches else matches[0]
        table = values
        for step in tables:
            table = table[step]
        table[name] = _parse_list(key, value) if isinstance(table[name], list) and isinstance(value, str) else value
    return _validate(values, "Settings")


def format_settings(settings: Settings) -> str:
    """The text of a study.toml."""
    return "\n".join(_table_lines(settings, settings.model_dump(mode="json"), ())) + "\n"


def _table_lines(table: object, values: dict[str, Any], path: KeyPath) -> Iterator[str]:
    yield f"# {(table.__doc__ or '').split('. Each field')[0].strip()}"
    if path:
        yield f"[{'.'.join(path)}]"
    descriptions = _descriptions(table)
    for key, value in values.items():
        if not isinstance(value, dict):
            yield from ("", f"# {descriptions[key]}", f"{key} = {_toml_value(value)}")
    for key, value in values.items():
        if isinstance(value, dict):
            yield from ("", "", *_table_lines(getattr(table, key), value, (*path, key)))


def _toml_value(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        rows = (", ".join(f"{key} = {_toml_value(cell)}" for key, cell in row.items()) for row in value)
        return "[\n" + "".join(f"    {{ {row} }},\n" for row in rows) + "]"
    # JSON's strings, numbers, booleans and lists are valid TOML, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _descriptions(table: Any) -> dict[str, str | None]:
    if isinstance(table, BaseModel):
        return {name: field.description for name, field in type(table).model_fields.items()}
    return {field.name: field.metadata["meaning"] for field in dataclasses.fields(table)}


def _known_keys(settings: Settings) -> list[KeyPath]:
    return [tuple(key.split(".")) for key, _ in _flatten(settings.model_dump())]


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _parse_list(key: str, text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'The setting {key} is a list. Write it like this: ["first", "second"].') from error


def _plain(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _with_plain_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_with_plain_keys(entry, path) for entry in value]
    if not isinstance(value, dict):
        return value
    plain: dict[str, Any] = {}
    for key, entry in value.items():
        if _plain(key) in plain:
            raise InputError(f"{path} sets {_plain(key)} twice, in different spellings. Delete one.")
        plain[_plain(key)] = _with_plain_keys(entry, path)
    return plain


def _validate(values: dict[str, Any], source: str, text: str = "") -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(_explain(problem, source, text) for problem in error.errors()[:10])) from error


def _explain(problem: ErrorDetails, source: str, text: str) -> str:
    path = tuple(step for step in problem["loc"] if isinstance(step, str))
    line = _line_of(path, text)
    place = f"{source}, line {line}" if line else source
    key = ".".join(path)
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{place}: there is no setting called {key}. {_suggestion(path)}"
    if path == ("database_url",):  # Its value may hold a password.
        return f"{place}: database_url must be empty, or start with postgresql://."
    cure = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should").replace("tuple", "list")
    value = "" if isinstance(problem["input"], dict | list) else f" is {problem['input']!r}"
    return f"{place}: {key}{value}: {cure.rstrip('.')}."


def _suggestion(path: KeyPath) -> str:
    known = _known_keys(Settings())
    places = {key[:depth] for key in known for depth in range(1, len(key) + 1)}
    nearest = difflib.get_close_matches(path[-1], {place[-1] for place in places}, n=1)
    names = sorted(".".join(place) for place in places if place[-1] in nearest)
    return f"Did you mean {' or '.join(names)}?" if names else "The settings are listed in docs/study.md."


def _line_of(path: KeyPath, text: str) -> int | None:
    """The line that sets this key, or else the one that opens the nearest list or table around it."""
    lines: dict[KeyPath, int] = {}
    table: KeyPath = ()
    for number, line in enumerate(text.splitlines(), start=1):
        if header := re.match(r"\s*\[+\s*([\w.-]+)\s*\]", line):
            table = tuple(_plain(header[1]).split("."))
            lines.setdefault(table, number)
        elif assignment := re.match(r"\s*([\w.-]+)\s*=", line):
            lines.setdefault((*table, *_plain(assignment[1]).split(".")), number)
    return next((lines[path[:depth]] for depth in range(len(path), 0, -1) if path[:depth] in lines), None)
