"""Reading the shipped catalogues, and a study's own on top of them."""

import gettext
import io
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, read_po

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.text import read_text
from retouchlab_server.locales.language import PLACEHOLDER, Language

SHIPPED = Path(__file__).parent
TEMPLATE = SHIPPED / "messages.pot"
TEXTS = "texts"


def language_code(typed: object) -> str:
    """A code as web pages spell it: `pt-BR` for `pt_br`."""
    code = str(typed).strip().replace("_", "-")
    try:
        locale = Locale.parse(code, sep="-")
    except (UnknownLocaleError, ValueError) as error:
        shipped = ", ".join(sorted(["en", *(path.stem for path in SHIPPED.glob("*.po"))]))
        raise ValueError(f"it should be a language's code, such as {shipped} or pt-BR") from error
    return str(locale).replace("_", "-")


def shipped_catalogue(code: str) -> Path | None:
    """The catalogue that comes with retouchlab. A country's variety has its language's, if it is written alike."""
    locale = Locale.parse(code, sep="-")
    path = SHIPPED / f"{locale.language}.po"
    return path if path.is_file() and locale.script in (None, "Hans") else None


def own_catalogue(code: str, folder: Path) -> Path:
    """Where a study rewords messages, or adds its language."""
    return folder / TEXTS / f"{code}.po"


def load_language(code: str, folder: Path | None = None) -> Language:
    """A language, with the rewordings of the study in `folder`."""
    locale, shipped = Locale.parse(code, sep="-"), shipped_catalogue(code)
    rules = _read_shipped(shipped) if shipped else Catalog(locale)
    messages = wordings(rules)
    if folder and (path := own_catalogue(code, folder)).is_file():
        own = read_catalogue(path)
        for message in own:
            if message.id and (problem := fault(message, rules.num_plurals)):
                raise InputError(f"{path}, line {message.lineno}: {problem}")
        messages |= wordings(own)
    return Language(code, locale.text_direction, messages, gettext.c2py(rules.plural_expr))


def read_catalogue(path: Path) -> Catalog:
    try:
        return read_po(io.StringIO(read_text(path)), abort_invalid=True)
    except PoFileError as error:
        raise InputError(
            f'{path}, line {error.lineno + 1} cannot be read. Write each entry as msgid "English words" and, on the '
            'next line, msgstr "your words", in straight quotes.'
        ) from error


_read_shipped = cache(read_catalogue)


def wordings(catalogue: Catalog) -> dict[str, tuple[str, ...]]:
    """The entries that are filled in, by their English singular."""
    return {forms(entry.id)[0]: forms(entry.string) for entry in catalogue if entry.id and all(forms(entry.string))}


def forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def fault(message: Message, n_plurals: int) -> str | None:
    """What is wrong with an entry, if anything."""
    english, worded = forms(message.id), forms(message.string)
    if not any(worded):
        return None
    if message.pluralizable and (len(worded) < n_plurals or not all(worded[:n_plurals])):
        return f"“{english[0]}” needs all of msgstr[0] to msgstr[{n_plurals - 1}], one for each plural form."
    wanted = set(PLACEHOLDER.findall(english[-1]))
    for wording in filter(None, worded):
        found = set(PLACEHOLDER.findall(wording))
        # A plural form may spell its number out, as in "one pair".
        missing = wanted - found - ({"count"} if message.pluralizable else set())
        if missing or found - wanted or set("{}") & set(PLACEHOLDER.sub("", wording)):
            needed = " and ".join(f"{{{name}}}" for name in sorted(wanted))
            cure = f"Keep {needed} exactly so, and use no other braces." if wanted else "Leave the braces out."
            return f"“{wording}” has a broken placeholder. {cure}"
    return None
