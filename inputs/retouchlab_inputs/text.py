"""Text files."""

from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file


def read_text(path: Path, max_bytes: int = 10_000_000) -> str:
    """The text of a file as editors and spreadsheets save it (UTF-8, UTF-16, Windows-1252), with plain line ends."""
    return decode(path, max_bytes)[0]


def decode(path: Path, max_bytes: int, encoding: str | None = None) -> tuple[str, str | None]:
    """A file's text, and the encoding that had to be assumed if none was given and the file is not Unicode."""
    check_file(path, max_bytes)
    if encoding:
        try:
            text, assumed = path.read_bytes().decode(encoding).removeprefix("\ufeff"), None
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read as {encoding} ({error}). Give --encoding another.") from error
    else:
        from bs4 import UnicodeDammit  # Slow to import, and many commands read no text.

        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
        text, found = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        assumed = None if found.startswith("utf") else found
    if "\0" in text:
        raise InputError(f"{path} is not a text file, or is damaged. Save it again as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, assumed
