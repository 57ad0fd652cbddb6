"""Keeping a study's texts and catalogue in step with its language and design, until the researcher edits them."""

import hashlib
import json
import logging
from pathlib import Path

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.locales import catalogues
from retouchlab_server.locales.catalogues import TEXTS, load_language, own_catalogue
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study.default_texts import default_texts

log = logging.getLogger(__name__)
AS_WRITTEN = ".as-written.json"  # The hash of each file that we wrote, by which an edit is noticed.


def write_default_texts(folder: Path, settings: Settings, *, is_new: bool = False) -> list[str]:
    """Write the default texts and the language's catalogue, but never over an edit. Returns the files that changed."""
    texts, code = folder / TEXTS, settings.language
    texts.mkdir(exist_ok=True)
    record = texts / AS_WRITTEN
    written = json.loads(record.read_bytes()) if record.is_file() else {}
    with load_language(code, folder).spoken():
        wanted = default_texts(settings)
    if not catalogues.is_english(code):
        wanted[own_catalogue(code, folder).name] = catalogues.starting_catalogue(code)
    changed = []
    for name, text in wanted.items():
        path, new = texts / name, text.encode()
        is_ours = _digest(path.read_bytes()) == written.get(name) if path.is_file() else is_new or path.suffix == ".po"
        if is_ours and not (path.is_file() and path.read_bytes() == new):
            path.write_bytes(new)
            written[name] = _digest(new)
            changed.append(name)
    if changed:
        record.write_text(json.dumps(written, indent=1), encoding="utf-8")
    return changed


def describe_language(code: str) -> list[str]:
    """What a new study's researcher must do about its language."""
    if catalogues.is_english(code):
        return []
    name, file = catalogues.english_name(code), own_catalogue(code, Path()).as_posix()
    if catalogues.shipped_catalogue(code):
        return [
            f"Participants read {name}. That wording was translated by a language model: have a native speaker take "
            f"the study, and correct {file}, the other texts and study.toml."
        ]
    return [f"retouchlab has no {name} wording. Translate {file} before serving (docs/reference/languages.md)."]


def check_wording(folder: Path, settings: Settings, *, has_begun: bool, is_rehearsal: bool) -> None:
    """Refuse a broken catalogue, and do not open a study that would speak partly English."""
    code, path = settings.language, own_catalogue(settings.language, folder)
    language = load_language(code, folder)
    if not has_begun:
        for name in write_default_texts(folder, settings):
            log.warning("%s was written afresh, to suit the study's language and design.", folder / TEXTS / name)
    for remark in catalogues.unknown_messages(language):
        log.warning("%s: %s", path, remark)
    for other in set(path.parent.glob("*.po")) - {path}:
        log.warning("%s is not used, because language is %s in study.toml.", other, code)
    if missing := catalogues.untranslated_messages(language):
        problem = f"{path} leaves {counted(len(missing), 'message')} in English, such as “{missing[0]}”."
        if not (has_begun or is_rehearsal):
            raise InputError(f"{problem} Translate them. To look at the study first, use `retouchlab serve --preview`.")
        log.warning("%s", problem)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
