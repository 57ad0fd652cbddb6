"""Answering participants in the study's language."""

from flask import Flask, request
from markupsafe import Markup, escape

from retouchlab_server.locales.language import CURRENT, ENGLISH, Language, fill_in


def speak(app: Flask, language: Language) -> None:
    """Give requests and templates `_` and `ngettext`. The researcher's pages stay in English."""

    @app.before_request
    def choose_language() -> None:
        CURRENT.set(ENGLISH if request.path.startswith("/dashboard") else language)

    app.jinja_env.globals.update(_=_gettext, ngettext=_ngettext, language=CURRENT.get)


def _gettext(message: str, /, **values: object) -> Markup:
    return _as_html(CURRENT.get().gettext(message), values)


def _ngettext(singular: str, plural: str, count: int, /, **values: object) -> Markup:
    return _as_html(CURRENT.get().ngettext(singular, plural, count), {"count": count, **values})


def _as_html(wording: str, values: dict[str, object]) -> Markup:
    """A wording is always text. Only a value that the template marks as safe can be HTML."""
    return Markup(fill_in(escape(wording), {name: escape(value) for name, value in values.items()}))
