"""An export or an archive, read back so that it can be analysed exactly as its study is."""

import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.pairs import read_pairs
from retouchlab_inputs.tables import read_table
from retouchlab_inputs.text import read_text
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study, is_study
from retouchlab_server.study.photos import PHOTOS
from retouchlab_server.study.removal.files import DESCRIPTION_FILE

FORMAT = 1


@dataclass(frozen=True)
class Export:
    """Offers what analysing and training take from a `Study`."""

    folder: Path
    simulated: bool
    settings: Settings
    launch_settings: Settings

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        path = Path(folder) / DESCRIPTION_FILE
        text = read_text(path)
        try:
            described = json.loads(text)
            if described["format"] <= FORMAT:
                settings = (Settings.model_validate(described[key]) for key in ("settings", "launch_settings"))
                return cls(path.parent, described["simulated"], *settings)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} does not describe an exported study. Export or unpack it again.") from error
        raise InputError(f"{path} was written by a newer retouchlab. Upgrade retouchlab to read it.")

    def pairs(self) -> pd.DataFrame:
        """The same table as `Study.pairs`, if the photos came with it."""
        if not (self.folder / PHOTOS).is_dir():
            raise InputError(f"{self.folder} has no photos. Use the study itself, or an archive made with --photos.")
        table = read_table(self.folder / "pairs.csv", expect=["item", "before", "after"])
        rated, retired = (table.cells[table.require(name)].str.casefold() == "true" for name in ("rated", "retired"))
        return read_pairs(replace(table, cells=table.cells[rated & ~retired])).frame.reset_index(drop=True)

    def ratings(self) -> pd.DataFrame:
        """The same table as `Study.ratings`."""
        table = read_table(self.folder / "ratings.csv", expect=["observer", "item"])
        names = {column: table.cells[table.require(column)] for column in ("observer", "item")}
        numbers = {name: table.numbers(table.require(name)) for name in ("trial", "rating", "toggles", "response_ms")}
        return pd.DataFrame(names | numbers).reset_index(drop=True)

    def observers(self) -> pd.DataFrame:
        """The same table as `Study.observers`."""
        table = read_table(self.folder / "observers.csv", expect=["observer", "status"])
        answers = table.cells.filter(regex="^answer_").replace("", None).dropna(axis="columns", how="all")
        names = {column: table.cells[table.require(column)] for column in ("observer", "status")}
        numbers = {name: table.numbers(table.require(name)) for name in ("minutes", "trials_done", "failed_checks")}
        return pd.DataFrame(names | numbers).join(answers).set_index("observer")


def holds_results(folder: Path) -> bool:
    """Whether `open_results` is the way to read a folder."""
    return is_study(folder) or _is_export(folder)


def open_results(folder: Path | str) -> AbstractContextManager[Study | Export]:
    """A study, or an export or archive of one, for a `with` block."""
    return nullcontext(Export.open(folder)) if _is_export(folder) else Study.open(folder)


def _is_export(folder: Path | str) -> bool:
    return not is_study(folder) and (Path(folder) / DESCRIPTION_FILE).is_file()
