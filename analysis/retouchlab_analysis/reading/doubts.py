"""Rows and answers that would pass for ratings and spoil the figures. Each is settled for certain, or asked about."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.answers import Answers
from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import counted, listed
from retouchlab_inputs.numbers import MISSING, parse_numbers
from retouchlab_inputs.tables import name_key
from retouchlab_inputs.tables.folders import FILE_COLUMN

_CERTAIN = r"practi[cs]e\w*|prac|warm.?up|(?:attention|attn) ?check\w*|catch ?trials?|familiari[sz]ation"
_LIKELY = r"training|tutorial|demo|examples?|instructions?|catch|attention|attn|[uü]e?bung|entra[iî]nement"
_ANY_WORD = rf"{_CERTAIN}|{_LIKELY}|checks?|trap\w*|gold|dummy|sanity|screening"
PRACTICE = rf"(?:^| )(?:{_ANY_WORD})(?: |$)"
_FLAG = re.compile(rf"(?:is )?(?:{_CERTAIN}|{_LIKELY}|check|trap|gold)(?: trial)?")
_CONDITIONS = {"condition", "cond", "version", "variant", "system", "codec", "method", "tool", "edit", "treatment"}
_MAIN = ("main", "experiment", "experimental", "exp", "real", "test", "rating")
_PHASES = {"phase", "stage", "part", "testpart", "section", "task", "trialtype", "trialkind", "display", "loop"}
_COUNTERS = {
    "repeat",
    "repetition",
    "rep",
    "replicate",
    "session",
    "round",
    "run",
    "block",
    "showing",
    "trial",
    "order",
}
_CHANGE = r"(?i)chang|revis|updat|correction|re-?rat"
_REPEAT = r"(?i)^(?:repeat|repetition|retest)"
_YES = ("1", "1.0", "true", "True", "TRUE", "yes", "Yes", "y", "Y")
_FEW = 12


def plain_words(texts: pd.Series) -> pd.Series:
    """``practiceTrial_1`` becomes ``practice trial``."""
    spaced = texts.astype("str").str.replace(r"([a-z])([A-Z])", r"\1 \2", regex=True).str.lower()
    return spaced.str.replace(r"[^a-zà-ÿ]+", " ", regex=True).str.strip()


def without_practice(layout: Layout, columns: Sequence[str], by_row: Mapping[str, str], labels: bool = False) -> Layout:
    """Practice and attention checks, as a column marks them. A tool's export loses them; of a plain table we ask.

    A photo may be called ``training``, so such a word is certain only among a few `labels` for kinds of trial.
    """
    decided = [layout.find(name) for name in layout.options.where] + [layout.options.questions_in]
    for column in (column for column in columns if column not in decided and not layout.options.all_rows):
        cells, is_flag = layout.cells[column], bool(_FLAG.fullmatch(" ".join(names.words(column))))
        if not is_flag and all(
            cell[-1:].isdigit() and not cell[0].isalpha() for cell in cells[:: len(cells) // 50 + 1]
        ):
            continue  # Numbers and times.
        values = pd.Series(layout.coded(column)[1])
        if not (is_flag or values.str.contains(_ANY_WORD, case=False).any()):
            continue
        is_file, is_item = values.str.contains(names.MEDIA), column == by_row.get("item")
        words = plain_words(
            values.mask(is_file, values.str.replace(r"(?s)[^.]*[/\\]([^/\\]*[/\\])", r"\1", regex=True))
        )
        words = words.where(
            is_file | (words.str.count(" ") < (3 if labels or is_item or len(values) <= _FEW else 0)), ""
        )
        marks = values.isin(_YES) & (len(values) <= 3) if is_flag else words.str.contains(PRACTICE)
        if not 0 < marks.sum() < len(values) - (len(values) > 1 and values.eq("").any() and is_file.any()):
            continue
        rows = cells.isin(values[marks])
        if "observer" in by_row and not _varies_within(rows, layout.ids(by_row["observer"])):
            continue  # A group of observers, not a kind of trial.
        are_labels = labels or not (is_item or is_file.any() or len(values) > _FEW)
        certain = f"{_CERTAIN}|{_LIKELY}" if are_labels else _CERTAIN
        shown = listed((repr(value[:60]) for value in values[marks]), 4)
        if not (layout.tool and (is_flag or words[marks].str.contains(rf"(?:^| )(?:{certain})(?: |$)").all())):
            raise layout.unclear(
                f"'{column}' is {shown} in {counted(int(rows.sum()), 'row')}, which may be practice or checks.",
                {
                    "If those rows do not count": {"without": {column: "|".join(values[marks])}},
                    "If they do": {"all_rows": True},
                },
            )
        layout = layout.without(rows, f"of practice or checks, where '{column}' was {shown}")
    return layout


def refuse_mixtures(layout: Layout) -> None:
    """Kinds of trial that we have no word for, and versions of an item, must not be pooled unasked."""
    named = [part for name in layout.by_row.values() for part in layout.parts(name)]
    decided = [*named, *(layout.find(name) for name in layout.options.where)]
    for column in (
        column for column in layout.free(layout.others) if column not in decided and not layout.options.all_rows
    ):
        cells, item = layout.cells[column], layout.by_row.get("item")
        some = cells[:: len(cells) // 50 + 1]
        is_block = name_key(column) == "block" and not some.str.contains(r"\d").any()
        is_phase = name_key(column) in _PHASES or is_block or some.isin(_MAIN).mean() > 0.4
        if not (is_phase or name_key(column) in _CONDITIONS):
            continue
        if len(layout.coded(column)[1]) < 2 or not _varies_within(cells, layout.ids(layout.by_row["observer"])):
            continue
        counts = cells.value_counts()
        if counts.index.str.contains(f"{_CHANGE}|repeat|calibration").any():
            continue
        shares_items = item and _varies_within(cells, layout.ids(item))
        if shares_items and layout.options.repeats:
            continue
        if is_phase and len(counts) <= _FEW:
            readings: dict[str, dict] = {
                f"If only '{kind}' counts": {"where": {**layout.options.where, column: kind}}
                for kind in counts.index[:4]
            }
            readings["If each is a question"] = {"questions_in": column}
        elif shares_items:
            readings = {"If an item under each is another stimulus": {"item": f"{item}+{column}"}}
        else:
            continue
        kinds = listed(f"'{kind}' ({count:,})" for kind, count in counts.items())
        readings["If it makes no difference"] = {"ignore": [column]}
        raise layout.unclear(f"'{column}' holds different kinds of trial: {kinds}.", readings)


def refuse_codes(answers: Answers, values: np.ndarray) -> None:
    """A code for no answer, or a slip of the keyboard. A stated scale settles what is one."""
    layout, scale = answers.layout, answers.layout.options.scale
    if scale and (outside := (values < scale[0]) | (values > scale[1])).any():
        raise answers.doubt(outside, "is outside the scale. Correct it if it is a slip.")
    given = ~np.isnan(values)
    levels, places = np.unique(values[given], return_inverse=True)
    if scale or len(levels) < 3:
        return
    counts = np.bincount(places, answers.counts()[given])
    ends = (float(levels[0]), float(levels[-1]))
    if (labelled := answers.says_no_answer()).any():
        raise answers.doubt(labelled, "is labelled as no answer.", ends)
    if layout.numbers_choices and len(levels) <= 9 and counts.min() >= 5 and np.ptp(np.diff(levels)) >= 1:
        codes = [f"{level:g}" for level in levels]
        raise layout.unclear(
            f"the answers in '{answers.columns[0]}' and those like it are numbered {listed(codes, 9)}, with gaps.",
            {
                "If these are even steps, from lowest to highest": {"labels": codes},
                f"If {codes[-1]} means no answer": {"missing": codes[-1:]},
                "If the numbers are meant as they are": {"scale": ends},
            },
        )
    if layout.numbers_choices and len(levels) <= 9 and 3 <= counts[-1] <= len(layout.cells) and len(answers.codes) > 2:
        top, below = ((values == level).take(answers.codes).any(axis=1) for level in levels[[-1, -2]])
        if top.sum() == 1 and not (top & below).any():
            problem = (
                f"is in no other column, and this one never has {levels[-2]:g}. If it stands for that, correct it."
            )
            raise answers.doubt(values == levels[-1], problem, ends)
    if len(strays := _strays(levels, counts)):
        raise answers.doubt(np.isin(values, strays), "lies far from all other ratings.", ends)
    if "item" not in layout.by_row or "observer" not in layout.by_row:
        if levels[0] == 0 and given.all() and counts[0] > max(0.3 * counts.sum(), 4 * counts[1], 10):
            raise answers.doubt(values == 0, "is one of many zeros, in a table with no empty cell.", ends)
        return
    for end in ends if layout.others else ():
        rows = (values == end).take(answers.codes[0])
        some = np.flatnonzero(rows)[:200]
        for column in layout.others if len(some) > 2 else ():
            cells = layout.cells[column]
            mark = cells.iloc[some[0]]
            coincides = cells.iloc[some].eq(mark).all() and np.array_equal(cells.eq(mark), rows)
            # A mark is a flag, a status or a time that was not measured. A column of labels coincides too.
            if coincides and (cells.nunique() < min(5, len(levels)) or mark.lower() in {*MISSING, "0", "-1"}):
                raise answers.doubt(values == end, f"is given exactly where '{column}' is '{mark}'.", ends)


def _strays(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Up to three values beyond a wide gap, a lone negative one, or a 9 after a scale that stops short of 8."""
    gaps = np.diff(levels)
    below, above = np.split(levels, [gaps.argmax() + 1])
    main, strays = (above, below) if len(below) < len(above) else (below, above)
    in_main = counts[np.isin(levels, main)].sum()
    if len(strays) <= 3 and len(main) > 1 and in_main >= max(15, counts.sum() / 2):
        is_scale = len(main) <= 11 and np.ptp(np.diff(main)) == 0 and in_main >= 10 * len(main)
        steps = 2 if strays[-1] == 9 and len(main) > 3 else 4
        if gaps.max() > 3 * np.ptp(main) or (is_scale and gaps.max() >= steps * (main[1] - main[0])):
            return strays
    is_lone = levels[0] < 0 <= levels[1] and len(levels) > 4 and levels[0] % 1 == 0 and counts.sum() > 15
    return levels[: int(is_lone)]


def refuse_false_repeats(layout: Layout, entries: pd.DataFrame, rows: np.ndarray, pairs: np.ndarray) -> None:
    """Different stimuli, questions or corrections must not pass for repeats. `pairs` numbers observer and item."""
    again = pd.Series(pairs).duplicated().to_numpy()
    involved = np.isin(pairs, pairs[again])
    found = f"in {counted(int(again.sum()), 'row')} an observer rates an item again"
    readings: dict[str, dict] = {
        "If the later rating corrects the earlier": {"repeats": "last"},
        "If they are repeats, and the first counts": {"repeats": "first"},
        "To average each observer's ratings of an item": {"repeats": "mean"},
    }
    item = layout.by_row.get("item")
    if any(layout.cells[column].iloc[rows[again][:500]].str.contains(_REPEAT).mean() > 0.4 for column in layout.others):
        return
    behaviour = {layout.find(name) for name in (*names.TOGGLES, *names.TIMES)}
    for column in sorted(
        (each for each in layout.others if each not in behaviour),
        key=lambda column: not names.fit(column, "item", names.ITEMS),
    ):
        split = pd.DataFrame({"pair": pairs, "item": entries["item"], "other": layout.cells[column].array[rows]})
        counts_up = _COUNTERS & {*names.words(column)} and parse_numbers(split["other"][:500]).notna().all()
        if counts_up or split[involved].duplicated(["pair", "other"]).sum() > 0.7 * again.sum():
            continue
        is_shared = split.duplicated(["item", "other"]).mean() >= 0.4  # Unlike a time.
        if column == FILE_COLUMN:
            readings = {"If each file is another observer": {"observer": column}} | readings
        elif not is_shared and not names.fit(column, "item", names.ITEMS) > 1:
            continue
        elif not split["other"][again][:500].str.contains(_CHANGE).any():
            if split["other"].nunique() < 30:
                readings = {"If they are different questions": {"questions_in": column}} | readings
            readings = ({"If they are different items": {"item": f"{item}+{column}"}} if item else {}) | readings
        shown = listed((repr(value[:40]) for value in split["other"][involved].unique()), 4)
        raise layout.unclear(f"{found}, under another '{column}' ({shown}).", readings)
    about = {word for column in layout.others for word in names.words(column)}
    at_once = (pd.Series(pairs).groupby(entries["observer"].array).diff() == 0).sum() >= 0.9 * again.sum()
    changed = entries["rating"].groupby(pairs).diff()[again].ne(0).mean() >= 0.9
    is_log = about & {"timestamp", "datetime", "created", "updated", "event", "action"} or (at_once and changed)
    if item and is_log and again.sum() > 2 and not ("trial" in entries or about & _COUNTERS):
        raise layout.unclear(f"{found}, as in a log of changes ({listed(layout.others)}).", readings)


def _varies_within(values: pd.Series, observers: pd.Series) -> bool:
    return bool(values.groupby(observers.array).nunique().max() > 1)
