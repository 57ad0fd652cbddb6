"""Answers as numbers: plain ones, numbered labels such as ``1 - Bad``, and text labels in a known order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from retouchlab_analysis.reading.options import ReadOptions
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import is_missing, parse_numbers
from retouchlab_inputs.tables import Table

_USUAL_ORDERS = (
    ("bad", "poor", "fair", "good", "excellent"),
    ("very annoying", "annoying", "slightly annoying", "perceptible but not annoying", "imperceptible"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
    ("strongly disagree", "disagree", "neither agree nor disagree", "agree", "strongly agree"),
    ("no", "yes"),
    ("false", "true"),
)
_NUMBERED = r"^(?:([-+]?\d+)(?:\s*[-–:=.)(]\s*|\s+)[^\W\d]\D*|[^\W\d]\D*\(([-+]?\d+)\))$"


class Answers:
    """Reads text cells as ``values``, and tells which are ``blank``. A cell that is neither is unreadable."""

    def __init__(self, cells: np.ndarray, table: Table, options: ReadOptions) -> None:
        codes, distinct = pd.factorize(cells.ravel())
        text = pd.Series(distinct, dtype="str")
        numbers = parse_numbers(text, decimal_comma=table.decimal_comma)
        self.order = tuple(options.labels) or _usual_order(text)
        labelled = _plain(text).map(dict(zip(_plain(self.order), range(1, len(self.order) + 1), strict=True)))
        declared = _plain(text).isin(_plain(options.missing)) | numbers.isin(_numbers(options.missing).dropna())
        blank = declared | (is_missing(text) & labelled.isna())
        if not options.labels:
            parts = text.str.extract(_NUMBERED).astype(float)
            labelled = labelled.fillna(numbers).fillna(parts[0]).fillna(parts[1])
        self.values = labelled.mask(blank).to_numpy(float)[codes].reshape(cells.shape)
        self.blank = blank.to_numpy(bool)[codes].reshape(cells.shape)

    @property
    def unreadable(self) -> np.ndarray:
        """Which cells hold something that is no rating."""
        return np.isnan(self.values) & ~self.blank


def _plain(text: pd.Series | Sequence[str]) -> pd.Series:
    return pd.Series(text, dtype="str").str.casefold().str.replace(r"[\s,]+", " ", regex=True).str.strip()


def _numbers(text: Sequence[str]) -> pd.Series:
    return parse_numbers(pd.Series(text, dtype="str"))


def _usual_order(text: pd.Series) -> tuple[str, ...]:
    """Without its middle label a scale may have had none, so then the user must say."""
    used = set(_plain(text[~is_missing(text)]))
    return next((order for order in _USUAL_ORDERS if order[len(order) // 2] in used and used <= set(order)), ())


def read_answers(cells: pd.DataFrame, table: Table, options: ReadOptions) -> tuple[np.ndarray, tuple[str, ...]]:
    """Ratings with NaN where there is none, and the order of labels if there are any. Anything else is an error."""
    text = cells.to_numpy(object)
    answers = Answers(text, table, options)

    def place(wrong: np.ndarray) -> tuple[object, str]:
        row, column = np.argwhere(wrong)[0]
        return cells.index[row], f"'{text[row, column][:60]}' in column '{cells.columns[column]}'"

    if (unreadable := answers.unreadable).any():
        if not options.labels and unreadable.sum() > (~answers.blank).sum() / 2:
            raise labels_needed(table, text[~answers.blank])
        line, cell = place(unreadable)
        wanted = f"one of the labels {listed(map(repr, options.labels))}" if options.labels else "a number"
        raise table.error(line, f"{cell} is not {wanted}. Correct it, or if it means no rating, give it to --missing.")
    if options.scale and (outside := (answers.values < options.scale[0]) | (answers.values > options.scale[1])).any():
        line, cell = place(outside)
        raise table.error(line, f"{cell} is outside the scale. Correct it, or give it to --missing.")
    if not (options.scale or answers.order) and (stray := _stray_value(answers.values)) is not None:
        line, cell = place(answers.values == stray)
        ends = f"{np.nanmin(answers.values):g} {np.nanmax(answers.values):g}"
        raise table.error(
            line,
            f"{cell} lies far from all other ratings. If it means no rating, add --missing={stray:g}. "
            f"If it is a rating, state the scale: --scale {ends}.",
        )
    return answers.values, answers.order


def labels_needed(table: Table, answers: np.ndarray) -> InputError:
    """The error for text answers whose order is unknown."""
    labels = sorted(set(answers))
    if len(labels) > 20:
        return InputError(
            f"{table.path}: the ratings are not numbers ({listed((repr(label[:40]) for label in labels), 3)}). "
            "Name the right column with --rating."
        )
    return InputError(
        f"{table.path}: the ratings are text, and their order is not known. Give the labels from lowest to highest, "
        f'by putting these in order: --labels "{"|".join(labels)}"'
    )


def _stray_value(values: np.ndarray) -> float | None:
    """A slip of the keyboard, or a code for "no answer" such as 99 or -1, which would pass for a rating."""
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(levels) < 3:
        return None
    gaps = np.diff(levels)
    widest = int(gaps.argmax())
    below, above = levels[: widest + 1], levels[widest + 1 :]
    strays_are_low = len(below) < len(above)
    main, strays = (above, below) if strays_are_low else (below, above)
    in_main = counts[np.isin(levels, main)].sum()
    if len(strays) > 3 or len(main) < 2 or in_main < max(15, counts.sum() / 2):
        return None
    is_scale = len(main) <= 11 and np.ptp(np.diff(main)) == 0 and in_main >= 10 * len(main)
    lone_negative = len(strays) == 1 and strays[0] < 0 < main[0] and gaps[widest] > np.diff(main).max()
    far = gaps[widest] > 3 * np.ptp(main) or (is_scale and (gaps[widest] >= 4 * (main[1] - main[0]) or lone_negative))
    return float(strays[0]) if far else None
