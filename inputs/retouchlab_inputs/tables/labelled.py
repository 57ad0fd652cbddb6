"""The files of SPSS, Stata and R, which declare missing values and label their numbers."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.tables.sheets import Sheet, as_text, check_size, typed_as_text

Labels = Mapping[Any, str]


def read_spss(path: Path) -> list[Sheet]:
    """Values that the file declares as missing become empty cells."""
    import pyreadstat

    try:
        about = pyreadstat.read_sav(path, metadataonly=True)[1]
        check_size(path, about.number_rows or 0, about.number_columns or 0)
        frame = pyreadstat.read_sav(path)[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as an SPSS file ({error}). Save or copy it again.") from error
    description = "an SPSS file, without the values that it declares as missing"
    return [_sheet(path, dict(frame.items()), description, about.variable_value_labels, about.column_names_to_labels)]


def read_stata(path: Path) -> list[Sheet]:
    """Stata's missing values, from . to .z, become empty cells."""
    import pyreadstat

    try:
        about = pyreadstat.read_dta(path, metadataonly=True)[1]
        check_size(path, about.number_rows or 0, about.number_columns or 0)
        frame = pd.read_stata(path, convert_categoricals=False)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a Stata file ({error}). Save or copy it again.") from error
    description = "a Stata file, without its missing values"
    return [_sheet(path, dict(frame.items()), description, about.variable_value_labels, about.column_names_to_labels)]


def read_r(path: Path) -> list[Sheet]:
    """A sheet for each data frame or matrix. The file is parsed, and nothing in it is run."""
    import rdata

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "haven_labelled": _labelled, "haven_labelled_spss": _labelled}
    try:
        with warnings.catch_warnings(action="ignore"):  # Of classes such as tibbles, which are read as their base.
            read = rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda
            found = read(path, constructor_dict=classes, default_encoding="utf-8")
    except Exception as error:  # The library raises whatever its parser runs into.
        raise InputError(f"{path} cannot be read as an R file ({error}). Save the table alone, or as CSV.") from error
    sheets = []
    for name, value in (found if isinstance(found, dict) else {path.stem: found}).items():
        if getattr(value, "ndim", 0) == 2:
            frame = value.to_pandas() if hasattr(value, "to_pandas") else pd.DataFrame(value)
            check_size(path, *frame.shape)
            named = {} if str(frame.index[:1].tolist()).strip("[']").isdigit() else {"": frame.index.to_series()}
            columns = named | {str(key): _ranked(column) for key, column in frame.items()}
            sheets.append(_sheet(path, columns, f"the table '{name}' of an R file", {}, {}, str(name)))
    if not sheets:
        raise InputError(f"{path} holds no data frame or matrix.")
    return sheets


def _sheet(
    path: Path, columns: Mapping[str, Any], description: str, values: Mapping[str, Labels], labels: Any, name: str = ""
) -> Sheet:
    text = [_with_labels(typed_as_text(path, _arrow(column)), values.get(key, {})) for key, column in columns.items()]
    lines = np.arange(1, len(text[0]) + 1) if text else np.arange(0)
    explained = {column: label for column, label in labels.items() if label}
    return Sheet(text, lines, description, name, names=list(columns), labels=explained).without_empty_rows()


def _arrow(column: Any) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except pa.ArrowException:
        return as_text(list(column))
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _with_labels(text: pa.Array, labels: Labels) -> pa.Array:
    """A labelled number becomes ``3 = Fair``, which reads as a number and as a name."""
    if not labels:
        return text
    names = dict(zip(as_text(list(labels)).to_pylist(), labels.values(), strict=True))
    coded = text.dictionary_encode()
    cells = [cell if names.get(cell, cell) == cell else f"{cell} = {names[cell]}" for cell in coded.dictionary.tolist()]
    return as_text(cells).take(coded.indices)


def _labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that R's haven package read from SPSS, without the values that it declares as missing."""
    column = pd.Series(np.ma.filled(values, np.nan) if values.dtype.kind == "f" else values)
    missing = column.isin(attributes.get("na_values", []))
    if "na_range" in attributes:
        missing |= column.between(*attributes["na_range"])
    return column.mask(missing).to_numpy()


def _ranked(column: pd.Series) -> pd.Series:
    """An ordered factor of words keeps its order, as ``1 = low``."""
    if column.dtype != "category" or not column.cat.ordered or column.cat.categories.str.match(r"-?\d").any():
        return column
    levels = column.cat.categories
    return column.cat.rename_categories([f"{rank} = {level}" for rank, level in enumerate(levels, start=1)])
