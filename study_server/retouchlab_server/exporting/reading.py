"""An export or an archive, read back so that it can be analysed exactly as its study is."""

import json
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import ValidationError

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.pairs import person_numbers
from retouchlab_inputs.tables import read_table
from retouchlab_inputs.text import read_text
from retouchlab_server.exporting.presentations import DETAILS, RATINGS_FILE
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study, is_study
from retouchlab_server.study.data_frames import ITEM_COLUMNS, OBSERVER_COLUMNS, items_frame
from retouchlab_server.study.items import OUR_COLUMNS
from retouchlab_server.study.photos import PHOTOS
from retouchlab_server.study.removal.files import DESCRIPTION_FILE

FORMAT = 2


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
        if not (self.folder / PHOTOS).is_dir():
            raise InputError(f"{self.folder} has no photos. Use the study itself, or an archive made with --photos.")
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


def holds_results(folder: Path) -> bool:
    """Whether `open_results` is the way to read a folder."""
    return is_study(folder) or _is_export(folder)


def open_results(folder: Path | str) -> AbstractContextManager[Study | Export]:
    """A study, or an export or archive of one, for a `with` block."""
    return nullcontext(Export.open(folder)) if _is_export(folder) else Study.open(folder)


def _is_export(folder: Path | str) -> bool:
    return not is_study(folder) and (Path(folder) / DESCRIPTION_FILE).is_file()
