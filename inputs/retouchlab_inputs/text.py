"""Text files."""

from pathlib import Path

from bs4 import UnicodeDammit

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file


def read_text(path: Path, max_bytes: int = 10_000_000) -> str:
    """The text of a file as editors and spreadsheets save it (UTF-8, UTF-16, Windows-1252), with plain line ends."""
    check_file(path, max_bytes)
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file, or is damaged. Save it again as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
