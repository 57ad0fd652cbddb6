"""Numbers as people type them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

MISSING = frozenset({"", "na", "n/a", "#n/a", "#null!", "<na>", "nan", "null", "none", "-", "–", "—", "."})

_COMMA_GROUPS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_POINT_GROUPS = r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+"
_DECIMAL_COMMA = r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?"


def is_missing(cells: pd.Series) -> pd.Series:
    """Which cells are empty or a usual mark for a missing value. Not for ids, where ``NA`` is a name."""
    return cells.str.lower().isin(MISSING)


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether any cell is a number like ``3,5``."""
    return any(re.fullmatch(_DECIMAL_COMMA, cell) for cell in cells)


def parse_numbers(cells: pd.Series, *, decimal_comma: bool = False) -> pd.Series:
    """Text cells as finite floats, with NaN for every other cell.

    ``1,234`` could mean two things. The other cells settle it if they can, then `decimal_comma`; otherwise it is NaN.
    With `decimal_comma`, points group thousands if every one of them is placed so.
    """
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct, dtype="str")
    if decimal_comma and text[text.str.contains(r"\.\d")].str.fullmatch(rf"{_POINT_GROUPS}(?:,\d+)?").all():
        text = text.str.replace(".", "")
    values = pd.to_numeric(text, errors="coerce")
    if (values.isna() & ~is_missing(text)).any():
        values = pd.to_numeric(_plain_notation(text, decimal_comma), errors="coerce")
    floats = values.to_numpy(dtype=float)
    return pd.Series(np.where(np.isfinite(floats), floats, np.nan)[codes], index=cells.index, name=cells.name)


def _plain_notation(text: pd.Series, decimal_comma: bool) -> pd.Series:
    text = text.str.normalize("NFKC").str.replace("−", "-")
    spaced = text.str.fullmatch(r"[-+]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")
    text = text.mask(spaced, text.str.replace(" ", ""))
    grouped = text.str.fullmatch(_COMMA_GROUPS)
    decimal = text.str.fullmatch(_DECIMAL_COMMA) | text.str.fullmatch(rf"{_POINT_GROUPS},\d+")
    comma_groups = (grouped & ~decimal).any()
    if (decimal & ~grouped).any() or (decimal_comma and not comma_groups):
        return text.mask(decimal, text.str.replace(".", "").str.replace(",", "."))
    return text.mask(grouped & comma_groups, text.str.replace(",", ""))
