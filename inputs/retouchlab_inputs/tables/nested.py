"""JSON, flat or nested. An object's fields become columns, and a list of objects becomes rows."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.tables.sheets import Sheet, as_text, check_size

Record = dict[str, Any]
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)  # Long ids keep every digit.


def parse_json(path: Path, text: str) -> Any:
    """One JSON value, or a list of those on each line. Numbers stay text."""
    try:
        start = len(text) - len(text.lstrip())
        first, end = _DECODER.raw_decode(text, start)
        if not text[end:].strip():
            return first
        return [_DECODER.decode(line) for line in text.split("\n") if line.strip()]
    except RecursionError as error:
        raise InputError(f"{path} is not valid JSON, or is nested too deeply.") from error
    except json.JSONDecodeError as error:
        line = error.lineno if error.doc is text else text.split("\n").index(error.doc) + 1
        raise InputError(f"{path}, line {line}: not valid JSON ({error.msg}). Export it again.") from error


def read_json(path: Path, text: str, is_known: Callable[[str], bool]) -> list[Sheet]:
    """A sheet for each list of objects that may be the table, with the fields of the objects around it."""
    value = parse_json(path, text)
    if isinstance(value, list) and value and all(isinstance(part, list) for part in value):
        value = list(chain.from_iterable(value))  # One list for each participant.
    records = _records(value, "key") or (value if isinstance(value, list) else [value])
    if set(map(type, records)) - {dict}:
        place = next(place for place, record in enumerate(records, start=1) if not isinstance(record, dict))
        raise InputError(f'{path}, record {place}: expected an object such as {{"item": "a", "rating": 3}}.')
    try:
        tables: dict[str, dict[str, pa.Array]] = {}
        for name, columns in _tables(path, records, "", {}, is_known):
            tables[f"{name} {len(tables) + 1}" if name in tables else name] = columns
        return [
            Sheet(
                list(columns.values()),
                np.arange(1, len(next(iter(columns.values()), [])) + 1),
                f"JSON records under '{name}'" if name else "JSON records",
                name=name,
                names=list(columns),
            ).without_empty_rows()
            for name, columns in tables.items()
        ]
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a table.") from error


def fields_of(path: Path, records: list[Record], prefix: str = "") -> dict[str, list[Any]]:
    """Each field's values, with those of an inner object under names like ``listener.id``."""
    names = dict.fromkeys(chain.from_iterable(records))
    fields: dict[str, list[Any]] = {}
    check_size(path, len(records), len(names))
    for name in names:
        values = [record.get(name) for record in records]
        if dict in set(map(type, values)) and not _records(_first(values), name):
            fields |= fields_of(path, [value if type(value) is dict else {} for value in values], f"{prefix}{name}.")
            values = [None if type(value) is dict else value for value in values]
        if _first(values) is not None:
            fields[prefix + name] = values
    return fields


def _tables(
    path: Path, records: list[Record], name: str, around: dict[str, pa.Array], is_known: Callable[[str], bool]
) -> Iterator[tuple[str, dict[str, pa.Array]]]:
    fields = fields_of(path, _with_siblings_listed(records))
    lists = {field: first for field, values in fields.items() if (first := _records(_first(values), _last(field)))}
    columns = around | {
        f"{name}.{field}" if name and (field in around or field in ("id", "name")) else field: as_text(values)
        for field, values in fields.items()
        if field not in lists
    }
    known = [field for field, first in lists.items() if _holds_known(first, is_known)]
    wanted = known or ([] if sum(map(is_known, fields)) > 1 else list(lists))
    if not wanted:
        yield name, columns
    for field in wanted:
        # An object whose list is empty keeps a row, since its own fields may be what is wanted.
        inner = [_records(value, _last(field), known=True) or [{}] for value in fields[field]]
        outer = np.repeat(np.arange(len(inner)), [len(rows) for rows in inner])
        check_size(path, len(outer), len(columns))
        repeated = {key: column.take(outer) for key, column in columns.items()}
        yield from _tables(path, list(chain.from_iterable(inner)), _last(field), repeated, is_known)


def _with_siblings_listed(records: list[Record]) -> list[Record]:
    """Like objects among other fields become a list, if they hold lists of objects or are numbered.

    Two numbered ones stay as they are, since they may be the sides of a comparison.
    """
    first_fields = islice(next(filter(None, records), {}).items(), 200)
    objects = {name: value for name, value in first_fields if type(value) is dict}
    for first, model in objects.items():
        series = _series(first)
        is_numbered = sum(_series(name) == series for name in objects) > 2
        holds_rows = any(type(value) is list and _records(value, "") for value in model.values())
        if is_numbered or (holds_rows and sum(_are_alike(each, model) for each in objects.values()) > 1):
            return [_listing(record, series if is_numbered else None, model, _stem(first)) for record in records]
    return records


def _listing(record: Record, series: str | None, model: Record, stem: str) -> Record:
    siblings = {
        name: value
        for name, value in record.items()
        if type(value) is dict and (_series(name) == series if series else _are_alike(value, model))
    }
    rows = [{stem if series else "inner key": name} | value for name, value in siblings.items()]
    return {name: value for name, value in record.items() if name not in siblings} | {"rows": rows}


def _records(value: Any, key_name: str, *, known: bool = False) -> list[Record]:
    """The objects in a list, or in an object that holds like ones under their ids. Otherwise none.

    Where the keys are `known` to be ids, the objects may be few, unalike or null.
    """
    if isinstance(value, list):
        return value if set(map(type, value)) == {dict} else []
    if not isinstance(value, dict) or (len(value) < 2 and not known):
        return []
    value = {key: part for key, part in value.items() if part not in (None, [])} if known else value
    parts, kinds = [*value.values()], set(map(type, value.values()))
    if kinds == {list} and all(_records(part, "") for part in parts):
        alike = known or all(part[0].keys() == parts[0][0].keys() for part in parts)
        return [{key_name: key, "rows": part} for key, part in value.items()] if alike else []
    if kinds != {dict}:
        return []
    if all(map(_has_numbered_objects, parts)) and _has_numbered_objects(value):  # Ids under ids.
        inner = _stem(next(iter(parts[0])))
        return [{key_name: key, "rows": _records(part, inner, known=True)} for key, part in value.items()]
    alike = known or all(_are_alike(part, parts[0]) for part in parts)
    return [{key_name: key} | part for key, part in value.items()] if alike else []


def _has_numbered_objects(record: Record) -> bool:
    """Whether it holds only objects, under a series of keys such as ``worker_8`` and ``worker_55``."""
    if set(map(type, record.values())) != {dict}:
        return False
    series = set(map(_series, record))
    return len(series) == 1 and "#" in series.pop()


def _are_alike(record: Record, model: Record) -> bool:
    return 2 * len(record.keys() & model.keys()) > len(model)


def _series(key: str) -> str:
    return re.sub(r"\d+", "#", key)


def _stem(key: str) -> str:
    """The name for a column of keys such as ``worker_8``."""
    return re.sub(r"[\W_]*\d+", "", key) or "inner key"


def _holds_known(value: Any, is_known: Callable[[str], bool]) -> bool:
    if isinstance(value, dict):
        return any(is_known(name) or _holds_known(inner, is_known) for name, inner in value.items())
    return isinstance(value, list) and any(_holds_known(inner, is_known) for inner in value[:20])


def _first(values: list[Any]) -> Any:
    return next((value for value in values if value is not None and value != []), None)


def _last(field: str) -> str:
    return field.rpartition(".")[2]
