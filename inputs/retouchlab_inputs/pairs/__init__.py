"""Before/after pairs, from a table or from a folder of photos."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.numbers import is_missing, parse_numbers
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs.folders import pair_photos
from retouchlab_inputs.tables import Table, read_table

ITEM_NAMES = ("item", "id", "pair", "pair id", "item id", "name")
BEFORE_NAMES = ("before", "before image", "before file", "before path", "original")
AFTER_NAMES = ("after", "after image", "after file", "after path", "retouched", "edited")
IMAGE_NAMES = ("image", "image file", "image path", "photo", "stimulus", "file", "file name", "path")
SINGLES_CANNOT = "Measuring and training compare a before with an after photo"
PAIR_COLUMNS = ITEM_NAMES + BEFORE_NAMES + AFTER_NAMES
_YES, _NO = ("yes", "y", "true", "t", "1", "x"), ("no", "n", "false", "f", "0")


@dataclass(frozen=True)
class PairList:
    """`frame` has `item`, `before`, `after`, `group`, `mask` and `person`: absolute paths, and None for empty cells.

    For a table, `frame` shares its index with `table.cells`, which holds the other columns, and has `same_photo` if the
    table does. For a folder, `unpaired` says why each photo that is left over has no partner.
    """

    frame: pd.DataFrame
    table: Table | None = None
    unpaired: tuple[str, ...] = ()

    @property
    def remarks(self) -> tuple[str, ...]:
        """The lines or photos that were passed over: what any reader must tell the user."""
        return self.table.remarks if self.table else tuple(f"Not paired: {reason}." for reason in self.unpaired)


def read_pairs(source: Path | str | Table, *, must_exist: bool = True, sheet: str | None = None) -> PairList:
    """Read a table with `before` and `after` paths (relative to the table), or pair the photos in a folder."""
    if isinstance(source, Table) or Path(source).is_dir():
        refuse_options("the pairs are not read from a workbook", sheet=sheet)
    if isinstance(source, Table):
        return PairList(_pairs_in_table(source, must_exist), source)
    if not Path(source).is_dir():
        return read_pairs(read_table(source, expect=PAIR_COLUMNS, sheet=sheet), must_exist=must_exist)
    pairs, unpaired = pair_photos(Path(source))
    return PairList(pd.DataFrame(pairs).assign(group=None, mask=None, person=None), unpaired=tuple(unpaired))


def _pairs_in_table(table: Table, must_exist: bool) -> pd.DataFrame:
    if image := image_column(table):
        raise InputError(
            f"{table.path} lists single images, in '{image}', and no pairs. {SINGLES_CANNOT}, so it needs the columns "
            "'before' and 'after'."
        )
    frame = pd.DataFrame(index=table.cells.index)
    for role, names in {"before": BEFORE_NAMES, "after": AFTER_NAMES}.items():
        frame[role] = photo_paths(table, table.require(*names), must_exist)
    frame["group"] = groups_in(table)
    frame["mask"] = _paths(table, mask, must_exist) if (mask := table.find("mask")) else None
    frame["person"] = person_numbers(table, person) if (person := table.find("person")) else None
    if vouching := table.find("same_photo"):
        frame["same_photo"] = vouched_for(table, vouching)
    frame.insert(0, "item", item_names(table, frame))
    return frame


def image_column(table: Table) -> str | None:
    """The column of single images, if that is what the table lists. In our own tables, `before` is then empty."""
    before, after = table.find(*BEFORE_NAMES), table.find(*AFTER_NAMES)
    if before and after:
        return after if (table.cells[before] == "").all() else None
    return table.find(*IMAGE_NAMES)


def photo_paths(table: Table, column: str, must_exist: bool = True) -> list[Path | None]:
    """The photos that a column names, in every row."""
    if len(blank := table.cells.index[table.cells[column] == ""]):
        raise table.error(blank[0], f"the '{column}' cell is empty. Name a photo, or delete the row.")
    return _paths(table, column, must_exist)


def groups_in(table: Table) -> pd.Series | None:
    """The `group` column, if there is one."""
    group = table.find("group")
    return pd.Series([cell or None for cell in table.cells[group]], table.cells.index, object) if group else None


def person_numbers(table: Table, column: str) -> pd.Series:
    """Whom to measure in each row, or None."""
    cells = table.cells[column]
    numbers = parse_numbers(cells, decimal_comma=table.decimal_comma)
    for line in cells.index[~is_missing(cells) & ~((numbers >= 1) & (numbers % 1 == 0))][:1]:
        raise table.error(
            line,
            f"'{cells[line][:60]}' in column '{column}' is not a person's place in the photo. Write 1 for the leftmost "
            "person, 2 for the next, or nothing. If the column says who was photographed, call it 'group'.",
        )
    return pd.Series([None if pd.isna(number) else int(number) for number in numbers], cells.index, object)


def vouched_for(table: Table, column: str) -> pd.Series:
    """Whether the user says, in each row, that the two photos are versions of one."""
    cells = table.cells[column]
    words = cells.str.casefold().str.removesuffix(".0")
    for line in cells.index[~is_missing(cells) & ~words.isin([*_YES, *_NO])][:1]:
        raise table.error(
            line,
            f"'{cells[line][:60]}' in column '{column}' is neither yes nor no. Write yes to have the pair measured "
            "however little its photos match, or nothing.",
        )
    return words.isin(_YES)


def _paths(table: Table, column: str, must_exist: bool) -> list[Path | None]:
    folder = table.path.absolute().parent
    entries = cache(_entries)
    paths: list[Path | None] = []
    for cell in table.cells[column]:
        typed = folder / Path(cell.strip('"').replace("\\", "/")).expanduser()
        if cell and not typed.exists():
            # Windows and macOS ignore letter case and how accents are composed, so tables made there rely on that.
            found = Path(typed.anchor)
            for part in typed.parts[1:]:
                alike = entries(found).get(_folded(part), [])
                found /= alike[0] if len(alike) == 1 else part
            typed = found if found.exists() else typed
        paths.append(typed if cell else None)
    missing = [(line, path) for line, path in zip(table.cells.index, paths, strict=True) if path and not path.is_file()]
    if must_exist and missing:
        (line, path), others = missing[0], [line for line, _ in missing[1:]]
        more = f" The same goes for {counted(len(others), 'more line')}: {listed(others)}." if others else ""
        raise table.error(line, f"there is no file {path}. Paths are taken from the table's own folder.{more}")
    return paths


def _entries(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for entry in folder.iterdir() if folder.is_dir() else ():
        names.setdefault(_folded(entry.name), []).append(entry.name)
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def item_names(table: Table, frame: pd.DataFrame) -> list[str]:
    """The names that the table gives, or else names made from those of the photos in `frame`."""
    if (column := table.find(*ITEM_NAMES)) is None:
        return _names_from_files(frame)
    names = table.cells[column]
    for line in names.index[(names == "") | names.duplicated()][:1]:
        problem = f"'{names[line]}' is used twice in" if names[line] else "there is no name in"
        raise table.error(line, f"{problem} column '{column}'. Give each row a name of its own.")
    return list(names)


def _names_from_files(frame: pd.DataFrame) -> list[str]:
    """The shortest way to name pairs after their files that tells them all apart."""
    before, after = frame["before"].fillna(frame["after"]), frame["after"]
    for names in (
        [path.stem for path in after],
        [path.stem for path in before],
        [f"{path.parent.name}/{path.stem}" for path in after],
        [f"{first.stem}/{second.stem}" for first, second in zip(before, after, strict=True)],
    ):
        if max(Counter(names).values()) == 1:
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(after, start=1)]
