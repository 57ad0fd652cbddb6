"""An export or an archive, read back so that it can be analysed exactly as its study is."""

import json
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

import pandas as pd
from pydantic import ValidationError

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.tables import read_table
from retouchlab_inputs.tables.sheets import MAX_BYTES
from retouchlab_inputs.text import read_text
from retouchlab_server.exporting.presentations import DETAILS, RATINGS_FILE
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study, is_study
from retouchlab_server.study.data_frames import ITEM_COLUMNS, OBSERVER_COLUMNS, items_frame
from retouchlab_server.study.items import OUR_COLUMNS
from retouchlab_server.study.photos import PHOTOS
from retouchlab_server.study.removal.files import DAMAGED, DESCRIPTION_FILE

FORMAT = 2
ANALYSED_FILES = (DESCRIPTION_FILE, RATINGS_FILE, "observers.csv", "pairs.csv", "other_presentations.csv")


@dataclass(frozen=True)
class Export:
    """Offers what analysing and training take from a `Study`."""

    folder: Path
    simulated: bool
    settings: Settings
    launch_settings: Settings
    numbers: tuple[str, ...] = ()  # The columns of answers that hold numbers.

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        path = Path(folder) / DESCRIPTION_FILE
        text = read_text(path)
        try:
            described = json.loads(text)
            if described["format"] <= FORMAT:
                now, launched = (Settings.model_validate(described[key]) for key in ("settings", "launch_settings"))
                return cls(path.parent, described["simulated"], now, launched, tuple(described.get("numbers", ())))
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise InputError(f"{path} does not describe an exported study that can be read here: {problem}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} does not describe an exported study. Export or unpack it again.") from error
        raise InputError(f"{path} was written by a newer retouchlab. Upgrade retouchlab to read it.")

    def pairs(self) -> pd.DataFrame:
        """The same table as `Study.pairs`, if the photos came with it."""
        from retouchlab_inputs.pairs import person_numbers  # It loads the readers of photos, which analyses never need.

        if not (self.folder / PHOTOS).is_dir():
            raise InputError(
                f"{self.folder} has no photos. Use the study itself, or an unpacked archive made with --photos."
            )
        table = read_table(self.folder / "pairs.csv", expect=["item", "before", "after"])
        rated, retired = (table.cells[table.require(name)].str.casefold() == "true" for name in ("rated", "retired"))
        further = [name for name in table.cells if name not in OUR_COLUMNS]
        cells = table.cells.reindex(columns=[*ITEM_COLUMNS, *further], fill_value="").astype(object).replace("", None)
        if "person" in table.cells:  # Release 0.1.0 had none.
            cells["person"] = person_numbers(table, "person")
        return items_frame(cells[rated & ~retired].to_numpy().tolist(), further, self.folder.absolute())

    def ratings(self) -> pd.DataFrame:
        """The same table as `Study.ratings`."""
        table, protocol = read_table(self.folder / RATINGS_FILE, expect=["observer", "item"]), self.settings.protocol
        frame = table.cells.drop(columns=[*DETAILS], errors="ignore").replace("", None)
        samples = (question.cells(question.values[0], ("", "")) for question in protocol.asked)
        numeric = {name for cells in samples for name, value in cells.items() if not isinstance(value, str)}
        for name in ("trial", "response_ms", *numeric):
            frame[name] = table.numbers(table.require(name))
        for name in protocol.shown_by.columns:
            with suppress(ValueError):  # A display may record text.
                frame[name] = pd.to_numeric(frame[table.require(name)])
        if "question" not in frame:  # Release 0.1.0 had only the one.
            frame["question"] = protocol.asked[0].name
        return frame.reset_index(drop=True)

    def observers(self) -> pd.DataFrame:
        """The same table as `Study.observers`."""
        table = read_table(self.folder / "observers.csv", expect=["observer", "status"])
        answers = table.cells.filter(regex="^(before|answer)_").replace("", None).dropna(axis="columns", how="all")
        own = table.cells[[table.require(name) for name in OBSERVER_COLUMNS]]
        frame = own.join(table.cells.filter(["arm"]).replace("", None)).join(answers)
        numeric = [name for name in (*OBSERVER_COLUMNS[2:], *self.numbers) if name in frame]
        return frame.assign(**{name: table.numbers(name) for name in numeric}).set_index("observer")


def holds_results(source: Path) -> bool:
    """Whether `open_results` is the way to read a folder or a zip file."""
    return is_study(source) or _is_export(source) or _export_inside(source) is not None


def open_results(source: Path | str) -> AbstractContextManager[Study | Export]:
    """A study, or an export or archive of one, for a `with` block. Of a zip file, only the tables are read."""
    if (inside := _export_inside(Path(source))) is not None:
        return _unpacked(Path(source), inside)
    return nullcontext(Export.open(source)) if _is_export(source) else Study.open(source)


def _export_inside(path: Path) -> PurePosixPath | None:
    """The folder of the one export that a zip file holds."""
    if not (path.suffix.lower() == ".zip" and path.is_file()):
        return None
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
        members = set(map(PurePosixPath, packed.namelist()))
        folders = [each.parent for each in members if each.name == DESCRIPTION_FILE]
        if len(folders) == 1 and folders[0] / RATINGS_FILE in members:
            return folders[0]
    return None


@contextmanager
def _unpacked(path: Path, inside: PurePosixPath) -> Iterator[Export]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / path.name  # So that messages name the user's file.
        folder.mkdir()
        try:
            with zipfile.ZipFile(path) as packed:
                for member in packed.infolist():
                    name = PurePosixPath(member.filename)
                    if name.parent == inside and name.name in ANALYSED_FILES:
                        if member.file_size > MAX_BYTES:
                            raise InputError(f"{name} in {path} holds more than {MAX_BYTES / 1e6:,.0f} MB, the limit.")
                        (folder / name.name).write_bytes(packed.read(member))
        except DAMAGED as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Download or copy it again.") from error
        yield Export.open(folder)


def _is_export(folder: Path | str) -> bool:
    return not is_study(folder) and (Path(folder) / DESCRIPTION_FILE).is_file()
