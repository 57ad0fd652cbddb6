"""Looking a message up, and filling in its `{placeholders}`."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Language:
    """A language's wording of each English message: one form, or one for each of its plurals."""

    code: str = "en"
    direction: str = "ltr"
    messages: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    plural_form: Callable[[int], int] = lambda count: int(count != 1)

    def gettext(self, message: str) -> str:
        return self.messages.get(message, (message,))[0]

    def ngettext(self, singular: str, plural: str, count: int) -> str:
        if forms := self.messages.get(singular):
            return forms[self.plural_form(count)]
        return singular if count == 1 else plural

    def for_scripts(self) -> dict[str, Any]:
        """What language.js needs. From 100 on, plurals go by the last two digits, so 200 numbers stand for all."""
        return {"messages": dict(self.messages), "pluralForms": [self.plural_form(count) for count in range(200)]}

    @contextmanager
    def spoken(self) -> Iterator[None]:
        """Inside this block, `_` and `ngettext` use this language."""
        token = CURRENT.set(self)
        try:
            yield
        finally:
            CURRENT.reset(token)


ENGLISH = Language()
CURRENT = ContextVar("language", default=ENGLISH)


def _(message: str, /, **values: object) -> str:
    """A message in the current language: during a request, the study's."""
    return fill_in(CURRENT.get().gettext(message), values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form of a message that suits a number, which fills `{count}`."""
    return fill_in(CURRENT.get().ngettext(singular, plural, count), {"count": count, **values})


def N_(message: str) -> str:
    """Mark a message for the catalogues, where it is written before the language is known."""
    return message


def fill_in(wording: str, values: Mapping[str, object]) -> str:
    """Unlike `str.format`, this gives a wording no way to reach into the values."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), wording)
