"""Reading the shipped catalogues, and a study's own on top of them."""

import difflib
import gettext
import io
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, write_po

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.text import read_text
from retouchlab_server.locales.language import PLACEHOLDER, Language

SHIPPED = Path(__file__).parent
EXAMPLES = "settings/examples/"
TEMPLATE = SHIPPED / "messages.pot"
TEXTS = "texts"
# The keys of study.toml whose values participants read.
WORDED_KEYS = {"title", "description", "content_warning", "question", "text", "caption"}
WORDED_KEYS |= {"labels", "scale_labels", "image_labels"}
# Babel takes any first and last character for quotes, and would quietly cut them off.
LINE = re.compile(r"""(#.*|((msgid|msgid_plural|msgstr|msgstr\[\d\]) +)?"([^"\\]|\\.)*")?""")


def language_code(typed: object) -> str:
    """A code as web pages spell it: `pt-BR` for `pt_br`."""
    code = str(typed).strip().replace("_", "-")
    try:
        locale = Locale.parse(code, sep="-")
    except (UnknownLocaleError, ValueError) as error:
        shipped = ", ".join(sorted(["en", *(path.stem for path in SHIPPED.glob("*.po"))]))
        raise ValueError(f"it should be a language's code, such as {shipped} or pt-BR") from error
    return str(locale).replace("_", "-")


def is_english(code: str) -> bool:
    return code.partition("-")[0] == "en"


def english_name(code: str) -> str:
    return str(Locale.parse(code, sep="-").english_name)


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
    rules = _read_shipped(shipped, shipped.stem) if shipped else Catalog(locale)
    messages = wordings(rules)
    if folder and (path := own_catalogue(code, folder)).is_file():
        own = read_catalogue(path, code)
        for message in own:
            if message.id and (problem := fault(message, rules.num_plurals)):
                raise InputError(f"{path}, line {message.lineno}: {problem}")
        messages |= wordings(own)
    direction = "ltr" if is_english(code) else locale.text_direction  # Babel loads 5 MB of data to say so.
    return Language(code, direction, messages, gettext.c2py(rules.plural_expr))


def usable_language(code: str, folder: Path | None) -> Language:
    """The same, but without a broken catalogue. Serving refuses that; data and payments must stay within reach."""
    try:
        return load_language(code, folder)
    except InputError:
        return load_language(code)


class _CatalogWithoutRepeats(Catalog):
    """Babel keeps the first of two entries, so a rewording added at the end would be lost."""

    def __setitem__(self, id: Any, message: Message) -> None:
        if id and (earlier := self.get(id)):
            raise InputError(
                f"line {message.lineno}: “{forms(id)[0]}” is already on line {earlier.lineno}. Make your change there."
            )
        super().__setitem__(id, message)


def read_catalogue(path: Path, code: str = "en") -> Catalog:
    """A .po file, which need have no header."""
    lines = [line.strip() for line in read_text(path).split("\n")]
    catalogue = _CatalogWithoutRepeats(Locale.parse(code, sep="-"), fuzzy=False)
    try:
        for number, line in enumerate(lines):
            if not LINE.fullmatch(line):
                raise PoFileError("", catalogue, line, number)
        PoFileParser(catalogue, ignore_obsolete=True, abort_invalid=True).parse(lines)
    except PoFileError as error:
        raise InputError(
            f'{path}, line {error.lineno + 1} cannot be read. Write each entry as msgid "English words" and, on the '
            'next line, msgstr "your words", in straight quotes. A straight quote inside the words is written \\".'
        ) from error
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    return catalogue


_read_shipped = cache(read_catalogue)


def as_text(catalogue: Catalog) -> str:
    """A .po file with each message on one line, and without the header's dates and blanks, which only make noise."""
    file = io.BytesIO()
    write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    noise = r'^("(Project-|PO-Rev|POT-Cre|Report-|Last-Tr|Language-Team|Generated-By).*|#, python.*format)\n'
    return re.sub(noise, "", file.getvalue().decode(), flags=re.MULTILINE)


def starting_catalogue(code: str) -> str:
    """A study's own catalogue as `init` writes it: the shipped wording to correct, or else empty entries to fill."""
    shipped = shipped_catalogue(code)
    source = _read_shipped(shipped, shipped.stem) if shipped else _read_shipped(TEMPLATE)
    heading = source.header_comment if shipped else f"# {english_name(code)}. Write each translation in its msgstr."
    locale = source.locale if shipped else Locale.parse(code, sep="-")
    catalogue = Catalog(locale, header_comment=heading, fuzzy=False)
    for message in source:
        # These are written into study.toml, and are changed there.
        if message.id and not _is_only_in("settings/" if shipped else EXAMPLES, message):
            blank = ("",) * catalogue.num_plurals if message.pluralizable else ""
            catalogue.add(message.id, message.string if shipped else blank)
    return as_text(catalogue)


def untranslated_messages(language: Language) -> list[str]:
    """What participants would read in English, though that is not their language."""
    needed = [forms(each.id)[0] for each in _read_shipped(TEMPLATE) if each.id and not _is_only_in(EXAMPLES, each)]
    return [] if is_english(language.code) else [each for each in needed if each not in language.messages]


def _is_only_in(folder: str, message: Message) -> bool:
    return all(file.startswith(folder) for file, _ in message.locations)


def unknown_messages(language: Language) -> Iterator[str]:
    """A remark on each rewording of something that no page says."""
    for message in sorted(language.messages.keys() - set(all_messages()) if language.messages else ()):
        nearest = difflib.get_close_matches(message, all_messages(), n=1)
        yield f"retouchlab has no message “{message}”." + "".join(f" Did you mean “{each}”?" for each in nearest)


def all_messages() -> list[str]:
    """Each message's English, in the singular."""
    return [forms(message.id)[0] for message in _read_shipped(TEMPLATE) if message.id]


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
    known = _read_shipped(TEMPLATE).get(english[0])
    if known and forms(known.id) != english:
        return f"“{english[0]}” needs the same msgid and msgid_plural lines as in {TEMPLATE}."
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
