"""Answers as numbers: plain ones, numbered labels such as ``1 - Bad``, and text labels in a known order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import is_missing, parse_numbers

MOST_LABELS = 11
_AGREEMENT = ("{0} disagree|disagree|{2}|agree|{0} agree", "{0} disagree|{1} disagree|{2}|{1} agree|{0} agree")
_USUAL_ORDERS = [
    order.format("strongly", "somewhat", middle).split("|")
    for middle in ("neutral", "neither agree nor disagree")
    for order in (
        *_AGREEMENT,
        "{0} disagree|disagree|{1} disagree|{2}|{1} agree|agree|{0} agree",
        "bad|poor|fair|good|excellent",
        "very annoying|annoying|slightly annoying|perceptible but not annoying|imperceptible",
        "no|yes",
        "false|true",
    )
]
_NUMBERED = r"^(?:([-+]?\d+(?:\.\d+)?) = .*|([-+]?\d+)(?:\s*[-–:=.)(]\s*|\s+)[^\W\d]\D*|[^\W\d]\D*\(([-+]?\d+)\))$"
NO_ANSWER_WORDS = r"(?i)\b(?:n/a|not applicable|no (?:answer|response|opinion)|n[o'’]t (?:know|answered)|missing|skip)"


class Answers:
    """Some columns' cells: `codes` has a row for each column, and points into the different `text`s.

    Each text is `blank`, or has one of the `numbers`, or is words.
    """

    def __init__(self, layout: Layout, columns: Sequence[str], rows: slice = slice(None)) -> None:
        self.layout, self.columns = layout, list(columns)
        pieces = [layout.arrays[column][rows].chunks for column in columns]
        coded = pa.chunked_array([piece for each in pieces for piece in each], pa.large_string()).dictionary_encode()
        codes = [piece.indices.to_numpy() for piece in coded.chunks]
        self.codes = np.concatenate([np.zeros(0, np.int32), *codes]).reshape(
            len(columns), len(layout.cells.index[rows])
        )
        self.text = pd.Series(coded.chunks[-1].dictionary if codes else [], dtype="str")
        self.numbers = parse_numbers(self.text, decimal_comma=layout.decimal_comma).to_numpy(copy=True)
        words = self.text[np.isnan(self.numbers)]
        self.numbers[words.index] = words.str.extract(_NUMBERED).astype(float).sum(axis=1, min_count=1)
        missing = pd.Series([*layout.options.missing, *layout.missing], dtype="str")
        self.blank = np.isin(self.numbers, parse_numbers(missing))
        unsaid = is_missing(words) & ~_plain(words).isin(_plain(layout.options.labels))
        self.blank[words.index] |= unsaid | _plain(words).isin(_plain(missing))

    def mostly(self, texts: np.ndarray) -> np.ndarray:
        """For each column, whether at least half of its answers are among these texts."""
        return np.where(self.blank, 0, np.where(texts, 1, -1)).astype(np.int8)[self.codes].sum(axis=1) >= 0

    def are_numbers(self) -> np.ndarray:
        return self.mostly(~np.isnan(self.numbers))

    def are_labels(self) -> np.ndarray:
        """Which columns hold the given labels, or else a few words that other columns hold too."""
        if self.layout.options.labels:
            return self.mostly(_plain(self.text).isin(_plain(self.layout.options.labels)).to_numpy())
        used = [pd.unique(column) for column in self.codes]
        shared = np.bincount(np.concatenate(used), minlength=len(self.text)) > (len(used) > 1)
        return self.mostly(shared & np.isnan(self.numbers)) & [len(each) <= MOST_LABELS + 1 for each in used]

    def values(self, items: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Each text's rating, and the order of labels if there are any. `items` has the shape of `codes`."""
        layout, words = self.layout, self.text[np.isnan(self.numbers) & ~self.blank]
        used, order = set(_plain(words)), list(layout.options.labels)
        if order and "question" in {*layout.by_row, *layout.by_column} and not self.are_labels().any():
            order = []  # The labels are for another question.
        if not order and len(used) and np.isnan(self.numbers[~self.blank]).all():
            # Without its middle label a scale may have had none, and two scales that fit give different numbers.
            fitting = [usual for usual in _USUAL_ORDERS if usual[len(usual) // 2] in used and used <= set(usual)]
            order = fitting[0] if fitting else []
        ranks = dict(zip(_plain(order), range(1, len(order) + 1), strict=True))
        values = np.where(self.blank, np.nan, _plain(self.text).map(ranks).to_numpy(float) if order else self.numbers)
        if (unread := np.isnan(values) & ~self.blank).any():
            if not order and not self.are_numbers().all() and not self.mostly(~unread).mean() > 0.5:
                raise self._labels_needed(items)
            wanted = f"one of the labels {listed(map(repr, order))}" if order else "a number"
            raise self.doubt(unread, f"is not {wanted}. Correct it if it is a slip.")
        return values, order

    def doubt(self, texts: np.ndarray, problem: str, scale: tuple[float, float] | None = None) -> InputError:
        """Ask about the first cell that holds one of these texts."""
        row, column = np.argwhere(texts[self.codes].T)[0]
        found = f"'{self.text[self.codes[column, row]][:60]}' in column '{self.columns[column]}' {problem}"
        codes = [text[:200].split(" = ")[0] for text in self.text[texts][:5]]
        readings: dict[str, dict] = {f"If {listed(map(repr, codes))} means no answer": {"missing": codes}}
        readings |= {"If it is a rating": {"scale": scale}} if scale else {}
        return self.layout.unclear(found, readings, self.layout.cells.index[row])

    def _labels_needed(self, items: np.ndarray) -> InputError:
        name = f"'{self.columns[0][:80]}'" + " and those like it" * (len(self.columns) > 1)
        unsure = self.text.str.contains(NO_ANSWER_WORDS).to_numpy() & ~self.blank
        if len(labels := self.text[~self.blank & ~unsure]) > 20:
            shown = listed((repr(label[:40]) for label in labels), 3)
            return InputError(f"{self.layout.path}: the answers in {name} are no ratings ({shown}). Give --rating.")
        # Correspondence analysis: answers that go to the same items lie close together on its first axis.
        given = np.isin(self.codes, labels.index)
        counts = pd.crosstab(items[given], self.codes[given]).to_numpy(float)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        axis = np.linalg.svd((counts - expected) / np.sqrt(expected), full_matrices=False)[2][0]
        order = labels.iloc[np.argsort(axis / np.sqrt(counts.sum(axis=0)))]
        negative = order.str.contains(r"(?i)\b(?:not?\b|dis|un|low|bad|poor|never|wors)").to_numpy()
        order = list(order[:: -1 if negative @ np.linspace(-1, 1, len(order)) > 0 else 1])
        unsaid = {"missing": list(self.text[unsure])} if unsure.any() else {}
        return self.layout.unclear(
            f"the answers in {name} are words, and only you know their order. The order below is a guess: correct it, "
            "and add any label that nobody chose.",
            {"If they run from lowest to highest like this": {"labels": order} | unsaid},
        )


def _plain(text: pd.Series | Sequence[str]) -> pd.Series:
    return pd.Series(text, dtype="str").str.lower().str.replace(r"[\s,]+", " ", regex=True).str.strip()
