"""`make messages`: collect every marked message from the source, and bring the catalogues up to date."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir

from retouchlab_server.locales.catalogues import SHIPPED, TEMPLATE, WORDED_KEYS, as_text, read_catalogue, wordings

KEYWORDS = {"_": None, "N_": None, "ngettext": (1, 2)}
HEADING = "# Every message that a participant can read. `make messages` writes this file."


def _from_settings(file: Any, *_: object, **_options: object) -> Iterator[tuple[int, str, str, list[str]]]:
    """What participants would read of an example design."""

    def texts(value: Any, key: str) -> Iterator[str]:
        if isinstance(value, dict):
            yield from (text for name, entry in value.items() for text in texts(entry, name))
        elif isinstance(value, list):
            yield from (text for entry in value for text in texts(entry, key))
        elif key in {*WORDED_KEYS, "options"}:
            yield value

    return ((0, "_", text, []) for text in texts(tomllib.load(file), ""))


SOURCES: list[tuple[str, Any]] = [
    ("**.py", "python"),
    ("**.html", "jinja2.ext:babel_extract"),
    ("**.js", "javascript"),
    ("**.toml", _from_settings),
]


def marked_messages() -> Catalog:
    """The messages in the server's source, each with the files that use it."""
    catalogue = Catalog(header_comment=HEADING, fuzzy=False)
    options: dict[str, dict[str, Any]] = {"**.html": {"silent": "false"}, "**.js": {"parse_template_string": True}}
    for file, _line, message, *_rest in extract_from_dir(SHIPPED.parent, SOURCES, options, KEYWORDS):
        catalogue.add(message, locations=[(Path(file).as_posix(), 0)])
    return catalogue


def refresh() -> None:
    """New messages get an empty entry. Those that are gone or changed lose theirs, since a near match may be false."""
    template = marked_messages()
    TEMPLATE.write_text(as_text(template), encoding="utf-8")
    for path in sorted(SHIPPED.glob("*.po")):
        catalogue = read_catalogue(path, path.stem)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        path.write_text(as_text(catalogue), encoding="utf-8")
        print(f"{path.name}: {len(template) - len(wordings(catalogue))} to translate")


if __name__ == "__main__":
    refresh()
