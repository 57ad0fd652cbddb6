"""Putting the settings that participants read into their language, as far as a catalogue knows the words."""

from collections.abc import Callable
from typing import Any

from retouchlab_server.locales import Language
from retouchlab_server.settings.tables import Settings

READ_BY_PARTICIPANTS = {
    "title",
    "description",
    "content_warning",
    "question",
    "scale_labels",
    "text",
    "labels",
    "caption",
}


def in_language(settings: Settings, language: Language) -> dict[str, Any]:
    """The values of the settings, with each English default translated. What an option stores stays as it is."""
    return _reworded(settings, language.gettext)


def in_english(settings: Settings, language: Language) -> dict[str, Any]:
    """The way back, for a study that starts from another and may have a language of its own."""
    english = {forms[0]: message for message, forms in language.messages.items()}
    return _reworded(settings, lambda text: english.get(text, text))


def _reworded(settings: Settings, reword: Callable[[str], str]) -> dict[str, Any]:
    def walk(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: entry if name == "where" else walk(entry, name) for name, entry in value.items()}
        if isinstance(value, list):
            return [walk(entry, key) for entry in value]
        return reword(value) if key in READ_BY_PARTICIPANTS else value

    values = settings.model_dump(mode="json")
    for question in (*values["questionnaire"]["before"], *values["questionnaire"]["questions"]):
        for number, option in enumerate(question.get("options", ())):
            question["options"][number] = {"value": option, "text": option} if isinstance(option, str) else option
    for key in settings.protocol.unused_keys:
        values["protocol"].pop(key, None)
    return walk(values, "")
