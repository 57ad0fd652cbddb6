"""Putting the settings that participants read into their language, as far as a catalogue knows the words."""

from collections.abc import Mapping
from typing import Any

from retouchlab_server.locales import Language
from retouchlab_server.locales.catalogues import WORDED_KEYS, all_messages
from retouchlab_server.settings.tables import Settings


def in_language(settings: Settings, language: Language) -> dict[str, Any]:
    """The values of the settings, with each English default translated. What an option stores stays as it is."""
    return _reworded(settings, {message: language.gettext(message) for message in all_messages()})


def in_english(settings: Settings, language: Language) -> dict[str, Any]:
    """The way back, for a study that starts from another and may have a language of its own."""
    return _reworded(settings, {language.gettext(message): message for message in all_messages()})


def _reworded(settings: Settings, wordings: Mapping[str, str]) -> dict[str, Any]:
    """A question or a list of labels that is not ours is left whole: its "Bad" may be a German bath."""

    def walk(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            if key == "where" or ("text" in value and value["text"] not in wordings):
                return value
            return {name: walk(entry, name) for name, entry in value.items()}
        if isinstance(value, list):
            is_theirs = key in WORDED_KEYS and not all(label in wordings for label in value)
            return value if is_theirs else [walk(entry, key) for entry in value]
        return wordings.get(value, value) if key in WORDED_KEYS else value

    values = settings.model_dump(mode="json")
    for question in (*values["questionnaire"]["before"], *values["questionnaire"]["questions"]):
        for number, option in enumerate(question.get("options", ())):
            question["options"][number] = {"value": option, "text": option} if isinstance(option, str) else option
    for key in settings.protocol.unused_keys:
        values["protocol"].pop(key, None)
    return walk(values, "")
