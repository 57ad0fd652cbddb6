"""Reading study.toml as people type it, and writing it with a comment on every key."""

import dataclasses
import difflib
import re
import textwrap
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from tomlkit import TOMLDocument
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, Table

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.text import read_text
from retouchlab_server.locales.catalogues import usable_language
from retouchlab_server.settings.tables import Settings
from retouchlab_server.settings.translation import in_english, in_language

KeyPath = tuple[str, ...]
COMMENT_WIDTH = 118
BARE_KEYS = {"questions": "questionnaire.questions"}  # Where two tables have a key, the one that it means alone.
LIST_OR_TABLE = re.compile(r"""[\[{](\s*["'{]|.*[\]}]$)""", re.DOTALL)
SYNTAX_HELP = (
    'Write one `key = value` on a line: text in straight quotes ("like this"), numbers with a decimal point (4.50), '
    "true or false in lower case, and notes after a #."
)
REPEAT_HELP = "That key or [table] is already there, higher up. Make your change there, and delete this one."


def read_settings(path: Path) -> Settings:
    """The settings in a file. Keys may be in any letter case, and those left out take their defaults."""
    return translate_settings(_validate(read_values(path), str(path), read_text(path)), path.parent)


def read_values(path: Path) -> dict[str, Any]:
    """Only what a file says, unchecked."""
    # Lines copied from a web page bring no-break spaces, which TOML allows only inside quotes.
    text = re.sub(r"""(?m)^[^"'\n]+""", lambda unquoted: unquoted[0].replace("\xa0", " "), read_text(path))
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cure = REPEAT_HELP if str(error).startswith(("Cannot declare", "Cannot overwrite")) else SYNTAX_HELP
        raise InputError(f"{path} cannot be read: {error}. {cure}") from error
    if not values:
        raise InputError(f"{path} holds no settings. Restore it from a copy of the study.")
    return _with_plain_keys(values, path)


def translate_settings(settings: Settings, folder: Path | None, *, back: bool = False) -> Settings:
    """Settings whose English defaults are in their language, as the study in `folder` words it; or the way `back`."""
    language = usable_language(settings.language, folder)
    if not language.messages:
        return settings
    return _validate((in_english if back else in_language)(settings, language), f"Settings in {language.code}")


def override_settings(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Settings with some values replaced. Keys are nested, dotted (`protocol.trials`) or, if unique, bare."""
    values = settings.model_dump(mode="json")
    for key, value in with_full_keys(overrides).items():
        *tables, name = key.split(".")
        reduce(getitem, tables, values)[name] = value
    return _validate(values, "Settings")


def with_full_keys(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, by keys such as `protocol.trials`."""
    return {_full_key(key): value for key, value in _flatten(overrides)}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The values of `KEY=VALUE` texts, by their full dotted keys. A value is written as in study.toml."""
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment} has no value. Write it like --set trials=40.")
        for name, value in _flatten({key: _with_plain_keys(_parse_value(key, text), f"--set {key}")}):
            full = _full_key(name)
            if full in values:
                raise InputError(f"--set gives {full} twice. Leave one out.")
            # Text that happens to read as a number, such as the code 12E3, stays as it was typed.
            is_text = name == key and type(value) in (int, float) and isinstance(_defaults()[full], str)
            values[full] = text if is_text else value
    return values


def format_settings(settings: Settings) -> str:
    """The text of a study.toml."""
    document = tomlkit.document()
    document.add(tomlkit.comment(summary_of(settings)))
    _fill(document, settings, settings.model_dump(mode="json"))
    return tomlkit.dumps(document)


def _fill(target: TOMLDocument | Table, table: object, values: dict[str, Any]) -> None:
    descriptions, unused = descriptions_of(table), getattr(table, "unused_keys", ())
    for key, value in sorted(values.items(), key=lambda entry: isinstance(entry[1], dict)):
        if key in unused:
            continue
        target.add(tomlkit.nl())
        if isinstance(value, dict):
            inner = tomlkit.table().add(tomlkit.comment(summary_of(getattr(table, key))))
            _fill(inner, getattr(table, key), value)
            target.add(key, inner)
        else:
            for line in textwrap.wrap(str(descriptions[key]), COMMENT_WIDTH):
                target.add(tomlkit.comment(line))
            target.add(key, _rows(value) if isinstance(value, list) else value)


def _rows(entries: list[Any]) -> Array:
    """A list, with a line for each entry if they are tables."""
    array = tomlkit.array()
    for entry in entries:
        if isinstance(entry, dict):
            row = tomlkit.inline_table()
            row.update(entry)
            array.append(row)
        else:
            array.append(entry)
    return array.multiline(any(isinstance(entry, dict) for entry in entries))


def summary_of(table: object) -> str:
    """What a table of settings is for."""
    return (table.__doc__ or "").split(". Each field")[0].strip()


def descriptions_of(table: Any) -> dict[str, str | None]:
    """What each of its keys means."""
    if isinstance(table, BaseModel):
        return {name: field.description for name, field in type(table).model_fields.items()}
    return {field.name: field.metadata["meaning"] for field in dataclasses.fields(table)}


@cache
def _defaults() -> dict[str, Any]:
    return dict(_flatten(Settings().model_dump(mode="json")))


def _known_keys() -> list[KeyPath]:
    return [tuple(key.split(".")) for key in _defaults()]


def _full_key(key: str) -> str:
    path = tuple(BARE_KEYS.get(_plain(key), _plain(key)).split("."))
    matches = [known for known in _known_keys() if known[-len(path) :] == path]
    if path not in matches and len(matches) != 1:
        raise InputError(f"There is no single setting called {key}. {_suggestion(path)}")
    return ".".join(path if path in matches else matches[0])


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if value and isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _parse_value(key: str, text: str) -> Any:
    """What is no TOML is plain text, since a shell takes the quotes away."""
    try:
        return tomlkit.value(text).unwrap()
    except (TOMLKitError, RecursionError) as error:
        if LIST_OR_TABLE.match(text):
            raise InputError(
                f"--set {key} cannot be read: {error}. Put text inside a list in double quotes, and the whole in "
                """single ones: --set 'scale_labels=["Same", "Different"]'."""
            ) from error
        return text


def _plain(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _with_plain_keys(value: Any, source: object) -> Any:
    if isinstance(value, list):
        return [_with_plain_keys(entry, source) for entry in value]
    if not isinstance(value, dict):
        return value
    plain: dict[str, Any] = {}
    for key, entry in value.items():
        if _plain(key) in plain:
            raise InputError(f"{source} sets {_plain(key)} twice, in different spellings. Delete one.")
        plain[_plain(key)] = _with_plain_keys(entry, source)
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
    known = _known_keys()
    places = {key[:depth] for key in known for depth in range(1, len(key) + 1)}
    nearest = difflib.get_close_matches(path[-1], {place[-1] for place in places}, n=1)
    names = sorted(".".join(place) for place in places if place[-1] in nearest)
    return f"Did you mean {' or '.join(names)}?" if names else "The settings are listed in docs/reference/settings.md."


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
