"""Numbers as people type them."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MISSING = frozenset({"", "na", "n/a", "#n/a", "#null!", "<na>", "nan", "null", "none", "-", "–", "—", "."})

_COMMA_GROUPS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_POINT_GROUPS = r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+"
DECIMAL_COMMA = r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?"


def is_missing(cells: pd.Series) -> pd.Series:
    """Which cells are empty or a usual mark for a missing value. Not for ids, where ``NA`` is a name."""
    return cells.str.lower().isin(MISSING)


def parse_numbers(cells: pd.Series, *, decimal_comma: bool = False) -> pd.Series:
    """Text cells as finite floats, with NaN for every other cell.

    ``1,234`` could mean two things. The other cells settle it if they can, then `decimal_comma`; otherwise it is NaN.
    With `decimal_comma`, points group thousands if every one of them is placed so.
    """
    floats = None if decimal_comma else _plain_numbers(cells)
    if floats is None:
        floats = _any_numbers(cells, decimal_comma)
    return pd.Series(np.where(np.isfinite(floats), floats, np.nan), index=cells.index, name=cells.name)


def _plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """The quick way, for cells that are all empty or written as a program would."""
    with suppress(pa.ArrowInvalid):
        text = pa.array(cells, pa.large_string())
        text = pc.if_else(pc.equal(text, ""), None, text)
        text[:100].cast(pa.float64())  # Fail early.
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def _any_numbers(cells: pd.Series, decimal_comma: bool) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct, dtype="str")
    if decimal_comma and text[text.str.contains(r"\.\d")].str.fullmatch(rf"{_POINT_GROUPS}(?:,\d+)?").all():
        text = text.str.replace(".", "")
    values = pd.to_numeric(text, errors="coerce")
    if text[values.isna()].str.fullmatch(r"[^a-df-zA-DF-Z]*[0-9０-９][^a-df-zA-DF-Z]*").any():
        values = pd.to_numeric(_plain_notation(text, decimal_comma), errors="coerce")
    return values.to_numpy(dtype=float)[codes]


def _plain_notation(text: pd.Series, decimal_comma: bool) -> pd.Series:
    text = text.str.normalize("NFKC").str.replace("−", "-")
    spaced = text.str.fullmatch(r"[-+]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")
    text = text.mask(spaced, text.str.replace(" ", ""))
    grouped = text.str.fullmatch(_COMMA_GROUPS)
    decimal = text.str.fullmatch(DECIMAL_COMMA) | text.str.fullmatch(rf"{_POINT_GROUPS},\d+")
    comma_groups = (grouped & ~decimal).any()
    if (decimal & ~grouped).any() or (decimal_comma and not comma_groups):
        return text.mask(decimal, text.str.replace(".", "").str.replace(",", "."))
    return text.mask(grouped & comma_groups, text.str.replace(",", ""))
