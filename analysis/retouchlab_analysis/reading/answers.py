"""Answers as numbers: plain ones, numbered labels such as ``1 - Bad``, and text labels in a known order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import MISSING, parse_numbers

MOST_LABELS = 11
_AGREEMENT = ("{0} disagree|disagree|{2}|agree|{0} agree", "{0} disagree|{1} disagree|{2}|{1} agree|{0} agree")
_USUAL_ORDERS = [
    order.format("strongly", "somewhat", middle).split("|")
    for middle in ("neutral", "undecided", "neither agree nor disagree", "neither agree or disagree")
    for order in (
        *_AGREEMENT,
        "{0} disagree|disagree|{1} disagree|{2}|{1} agree|agree|{0} agree",
        "bad|poor|fair|good|excellent",
        "very annoying|annoying|slightly annoying|perceptible but not annoying|imperceptible",
        "no|yes",
        "false|true",
    )
]
_NUMBERED = re.compile(  # 3 = Fair, 1 - Bad, Good (4), Very much - 7
    r"^(?:([-+]?\d+(?:\.\d+)?) = .*|([-+]?\d+)(?:\s*[-–:=.)(]\s*|\s+)[^\W\d]\D*"
    r"|[^\W\d]\D*(?:\(([-+]?\d+)\)|\s[-–:=]\s+(\d+)))$"
)
_ANCHOR = r"^(?:(\d+)%\s\D+|\D{3,}\s(\d+)%?)$"
_NO_ANSWER = (
    r"(?i)\b(?:n/a|not applicable|no (?:answer|response|opinion)|(?:do)?n[o'’]t (?:know|answered)|can(?:no|['’])t "
    r"|refused|missing|skip)"
)


class Answers:
    """Some columns' cells: `codes` has a row for each column, and points into the different `text`s.

    Each text is `blank`, or has one of the `numbers`, or is words.
    """

    def __init__(self, layout: Layout, columns: Sequence[str]) -> None:
        self.layout, self.columns = layout, list(columns)
        self.codes, texts = layout.coded_cells(columns)
        self.text = pd.Series(texts)
        self.numbers = parse_numbers(self.text, decimal_comma=layout.decimal_comma).to_numpy(copy=True)
        missing = {*map(_plain, (*layout.options.missing, *layout.missing))}
        unsaid = MISSING - {*map(_plain, layout.options.labels)} | missing
        self.blank = np.zeros(len(self.text), bool)
        for place, words in self.text[np.isnan(self.numbers)].items():
            self.blank[place] = _plain(words) in unsaid
            if match := _NUMBERED.match(words):
                self.numbers[place] = float(match[match.lastindex or 0])
        if missing:
            self.blank |= np.isin(self.numbers, parse_numbers(pd.Series([*missing], dtype="str")))

    def numbers_in(self, rows: slice) -> np.ndarray:
        """The numbers in some rows, shaped like `codes`."""
        return np.where(self.blank, np.nan, self.numbers).take(self.codes[:, rows])

    def mostly(self, texts: np.ndarray) -> np.ndarray:
        """For each column, whether at least half of its answers are among these texts."""
        votes = np.where(self.blank, 0, np.where(texts, 1, -1)).astype(np.int8)
        return votes.take(self.codes).sum(axis=1) >= 0 if (votes < 0).any() else np.ones(len(self.codes), bool)

    def are_numbers(self) -> np.ndarray:
        return self.mostly(~np.isnan(self.numbers))

    def counts(self) -> np.ndarray:
        """How often each text occurs. They are counted in parts, since NumPy widens a copy of the codes first."""
        return np.sum(
            [np.bincount(part, minlength=len(self.text)) for part in np.array_split(self.codes.ravel(), 8)], 0
        )

    def says_no_answer(self) -> np.ndarray:
        """Which texts are something like "don't know"."""
        return self.text.str.contains(_NO_ANSWER).to_numpy() & ~self.blank

    def are_labels(self) -> np.ndarray:
        """Which columns hold the given labels, or else a few words that other columns hold too."""
        if self.layout.options.labels:
            return self.mostly(~np.isnan(self._ranks(self.layout.options.labels)))
        used = [pd.unique(column) for column in self.codes]
        shared = np.bincount(np.concatenate(used), minlength=len(self.text)) > (len(used) > 1)
        return self.mostly(shared & np.isnan(self.numbers)) & [len(each) <= MOST_LABELS + 1 for each in used]

    def values(self, items: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Each text's rating, and the order of labels if there are any. `items` has the shape of `codes`."""
        layout, words = self.layout, self.text[np.isnan(self.numbers) & ~self.blank]
        used, order = set(map(_plain, words)), list(layout.options.labels)
        if order and "question" in {*layout.by_row, *layout.by_column} and not self.are_labels().any():
            order = []  # The labels are for another question.
        if not order and 0 < len(words) < 4 < len(self.text):  # Among plain numbers, "Very sure 100%" is one too.
            self.numbers[words.index] = words.str.extract(_ANCHOR).astype(float).sum(axis=1, min_count=1)
        if not order and len(used) and np.isnan(self.numbers[~self.blank]).all():
            # Without its middle label a scale may have had none, and two scales that fit give different numbers.
            fitting = [usual for usual in _USUAL_ORDERS if usual[len(usual) // 2] in used and used <= set(usual)]
            order = fitting[0] if fitting else []
        values = np.where(self.blank, np.nan, self._ranks(order) if order else self.numbers)
        if (unread := np.isnan(values) & ~self.blank).any():
            often = self.counts()[unread & ~self.says_no_answer()].sum() > 2
            if not order and (self.are_numbers().mean() < 0.5 or (often and len(values) <= MOST_LABELS + 3)):
                raise self._labels_needed(items)
            wanted = f"one of the labels {listed(map(repr, order))}" if order else "a number"
            if order and not self.mostly(~unread).any():
                raise InputError(
                    f"{layout.path}: the answers are {listed(self.text[unread])}, and not the labels given."
                )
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

    def _ranks(self, order: Sequence[str]) -> np.ndarray:
        ranks = {_plain(label): rank for rank, label in enumerate(order, start=1)}
        return np.array([ranks.get(_plain(text), np.nan) for text in self.text.tolist()], float)

    def _labels_needed(self, items: np.ndarray) -> InputError:
        name = f"'{self.columns[0][:80]}'" + " and those like it" * (len(self.columns) > 1)
        unsure = self.says_no_answer()
        if len(labels := self.text[~self.blank & ~unsure]) > 20 or labels.str.startswith("[").any():
            shown = listed((repr(label[:40]) for label in labels), 3)
            return InputError(f"{self.layout.path}: the answers in {name} are no ratings ({shown}). Give --rating.")
        # Correspondence analysis: answers that go to the same items lie close together on its first axis.
        given = np.isin(self.codes, labels.index)
        counts = pd.crosstab(items[given], self.codes[given]).to_numpy(float)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        axis = np.linalg.svd((counts - expected) / np.sqrt(expected), full_matrices=False)[2][0]
        order = labels.iloc[np.argsort(axis / np.sqrt(counts.sum(axis=0)))]
        numbers = self.numbers[order.index]
        low = order.str.contains(r"(?i)\b(?:not?\b|dis|un|low|bad|poor|never|wors)").to_numpy()
        rising = np.nan_to_num(numbers - np.nanmean(numbers)) if np.isfinite(numbers).sum() > 1 else -1.0 * low
        order = order[:: -1 if rising @ np.linspace(-1, 1, len(order)) < 0 else 1]
        in_place = np.flatnonzero(np.isfinite(self.numbers[order.index]))
        order = order.copy()
        order.iloc[in_place] = order.iloc[in_place[np.argsort(self.numbers[order.index[in_place]])]].to_numpy()
        unsaid = list(self.text[unsure])
        readings = {"If they run from lowest to highest like this": {"labels": list(order), "missing": unsaid}}
        if np.isfinite(numbers).any():
            readings["If the words mean no answer"] = {
                "missing": [*labels[np.isnan(self.numbers[labels.index])], *unsaid]
            }
        return self.layout.unclear(
            f"the answers in {name} are words, and only you know their order. The order below is a guess: correct it, "
            "and add any label that nobody chose.",
            readings,
        )


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace(",", " ").split())
