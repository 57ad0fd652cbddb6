"""Text files."""

from pathlib import Path

from charset_normalizer import from_bytes

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # What editors and spreadsheets write.


def read_text(path: Path, max_bytes: int = 10_000_000) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with plain line ends."""
    check_file(path, max_bytes)
    match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not a text file, or is damaged. Save it again as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
