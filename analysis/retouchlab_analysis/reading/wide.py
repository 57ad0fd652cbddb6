"""Plain tables with items down and observers across, or the reverse."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.answers import Answers
from retouchlab_analysis.reading.doubts import PRACTICE, plain_words, without_practice
from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import name_key

ROW_NUMBER = "row number"
_OTHER = {"items": "observers", "observers": "items"}
_IF_LONG = "If each row is one rating, name its columns with --observer, --item and --rating."
_SAMPLE = 300  # Rows that show what a column holds.


def read_wide(layout: Layout) -> Layout:
    """A matrix, without its column of ids and the rows and columns whose names say that they summarise or describe."""
    options, ids = layout.options, _id_column(layout)
    rest = layout.free(layout.cells.columns[int(_counts_rows(layout)) :])
    rest = [column for column in rest if column not in (layout.parts(ids) if ids else ()) and column != ROW_NUMBER]
    question = options.questions_in or next((each for each in map(layout.find, names.QUESTIONS) if each in rest), None)
    question = question if options.questions_in or (ids and layout.ids(ids).duplicated().any()) else None
    rest = [column for column in rest if column != question]
    rated = [column for column in rest if not names.is_background(column)]
    questions = {
        column: pattern
        for pattern in options.rating
        for column in layout.matching(pattern)
        if column in pattern.split("|") or (column in rated and not names.is_summary(column))
    }
    columns = [*questions] or rated
    if ids and any(map(names.is_summary, foot := layout.ids(ids)[-30:])):
        numbers = _numbers(layout, columns, slice(-30, None))
        aside = (_summaries(numbers.T.set_axis(foot, axis=1)) | numbers.isna().all(axis=1).to_numpy())[::-1]
        lines = foot.index[np.logical_and.accumulate(aside)[::-1] & foot.map(names.is_summary).to_numpy(bool)]
        layout = layout.without(layout.cells.index.isin(lines), "of summaries", rated=False)
    columns = [*questions] or _rating_columns(layout, columns)
    rows = _orientation(layout, ids, columns)
    if not questions:
        _refuse_other_columns(layout, columns, rows)
    if not (questions or options.scale):
        _refuse_other_rows(layout, ids, columns, rows)
    if left_out := [column for column in rest if column not in columns]:
        layout = layout.noting(f"Columns that summarise or describe, and hold no ratings: {listed(left_out, 20)}.")
    if not ids:
        ids, places = ROW_NUMBER, layout.cells.get(ROW_NUMBER, np.arange(len(layout.cells)))
        layout = layout.adding(**{ROW_NUMBER: numbered(rows, places)})
    elif not (options.rows or question) and (twice := (named := layout.ids(ids)).duplicated() & named.ne("")).any():
        found = (
            f"'{named[twice].iloc[0]}' already has a row. If two columns name a row, add --{rows[:-1]} A+B. {_IF_LONG}"
        )
        raise layout.unclear(found, {"If these are repeats": {"rows": rows}}, twice.idxmax())
    by_row = {rows[:-1]: ids} | ({"question": question} if question else {})
    layout = without_practice(layout, layout.parts(ids), by_row) if rows == "items" else layout
    across = columns if layout.has_header else numbered(_OTHER[rows], np.arange(len(columns)))
    by_column = pd.DataFrame({_OTHER[rows][:-1]: list(across)}, columns)
    note = (
        f"A wide table: {rows} in rows, named by '{ids}'; {_OTHER[rows]} in columns, '{columns[0]}' to '{columns[-1]}'."
    )
    by_column = by_column.assign(question=pd.Series(questions)) if len(options.rating) > 1 else by_column
    return replace(layout.noting(note), by_row=by_row, by_column=by_column, others=left_out)


def numbered(kind: str, places: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Names such as ``observer01``."""
    numbers = pd.Series(np.asarray(places) + 1).astype("str")
    return (kind[:-1] + numbers.str.pad(len(str(max(places) + 1)), fillchar="0")).array


def _id_column(layout: Layout) -> str | None:
    if name := layout.options.item or layout.options.observer:
        return name
    top, first = layout.cells[:_SAMPLE], layout.cells.columns[0]
    wrong_kind = _OTHER.get(layout.options.rows or "", "")  # Where rows are observers, "face" is one of the items.
    named = [column for column in top.columns[:20] if names.is_id(column) and names.kind_of([column]) != wrong_kind]
    if distinct := [column for column in named if top[column].nunique() > 0.75 * len(top)]:
        return max(distinct, key=lambda column: names.kind_of([column]) is not None)
    is_text = top[first].nunique() > 0.75 * len(top) and not Answers(layout, [first], slice(_SAMPLE)).are_numbers()[0]
    is_label = top[first].str.lower().isin([label.lower() for label in layout.options.labels]).any()
    return first if first in named or (is_text and not is_label) or _counts_rows(layout) else None


def _counts_rows(layout: Layout) -> bool:
    """Whether the first column has no name where the others have, or just counts the rows."""
    first = layout.cells.iloc[:_SAMPLE, 0]
    counts = len(first) > 5 and bool(parse_numbers(first).diff()[1:].eq(1).all())
    return counts or (layout.has_header and first.name == "column 1")


def _numbers(layout: Layout, columns: list[str], rows: slice = slice(_SAMPLE)) -> pd.DataFrame:
    answers = Answers(layout, columns, rows)
    return pd.DataFrame(
        np.where(answers.blank, np.nan, answers.numbers)[answers.codes].T, layout.cells.index[rows], columns
    )


def _rating_columns(layout: Layout, columns: list[str]) -> list[str]:
    columns = [
        each for each, summary in zip(columns, _summaries(_numbers(layout, columns)), strict=True) if not summary
    ]
    answers = Answers(layout, columns, slice(_SAMPLE))
    rated = answers.are_numbers()
    if columns and (layout.options.labels or rated.mean() < 0.25):
        rated = answers.are_labels()
    if not rated.any():
        raise InputError(
            f"{layout.path}: no column of {listed(layout.cells.columns, 20)} holds ratings as plain numbers, without "
            f"units or signs such as %. {_IF_LONG}"
        )
    return [column for column, is_rated in zip(columns, rated, strict=True) if is_rated]


def _summaries(numbers: pd.DataFrame) -> np.ndarray:
    """Which columns are called something like ``mean``. For ``SD`` and ``Max``, perhaps people, cells decide."""
    keys = [name_key(name) for name in numbers.columns]
    named = np.array([names.is_summary(name) for name in numbers.columns], bool)
    rest = numbers.loc[
        :, ~named | np.array([len(key) < 3 for key in keys], bool) & ~_fractional(numbers).to_numpy(bool)
    ]
    for place in [place for place in np.flatnonzero(named) if len(keys[place]) < 3 or keys[place] in ("min", "max")]:
        own, statistic = numbers.iloc[:, place], {"min": "min", "max": "max", "n": "count"}.get(keys[place], "std")
        others = rest.drop(columns=own.name, errors="ignore")
        is_statistic = others.shape[1] > 1 and (own - others.agg(statistic, axis=1).round()).abs().max() == 0
        named[place] = is_statistic or own.nunique() < 2 or (_fractional(own) and not _fractional(rest).any())
        named[place] |= _fractional(own) and not own.corr(rest.mean(axis=1)) > 0.5
    return named


def _orientation(layout: Layout, ids: str | None, columns: list[str]) -> str:
    """What each row is. Only names can tell: the numbers alone fit either way."""
    options = layout.options
    if options.rows or options.item or options.observer:
        return options.rows or ("items" if options.item else "observers")
    across = names.kind_of(columns[:200]) or names.kind_of(layout.labels.get(each, "") for each in columns[:200])
    down = [names.kind_of([ids]), names.kind_of(layout.cells[ids][:200])] if ids else []
    votes = {kind for kind in down if kind in _OTHER} | ({_OTHER[across]} if across in _OTHER else set())
    if any(name_key(column) in ("mos", "dmos") for column in layout.cells) or (not votes and across == "people"):
        votes.add("items")
    if not votes and ids and "participant" in names.words(ids):
        votes.add("observers")
    if len(votes) == 1:
        return votes.pop()
    raise layout.unclear(
        f"nothing says which way round this table is. It has {len(layout.cells):,} rows, and ratings in "
        f"{listed(columns)}. {_IF_LONG}",
        {f"If each row is an {rows[:-1]}": {"rows": rows} for rows in _OTHER},
    )


def _refuse_other_columns(layout: Layout, columns: list[str], rows: str) -> None:
    """Columns that break a numbered series or are unlike the rest, and series that may be different questions."""
    series = pd.Series([names.series(column).lower().replace(" ", "") for column in columns], columns)
    sizes, numbers = Counter(series), _numbers(layout, columns)
    in_series = series.map(sizes) > 2
    odd = _unlike(numbers, on_scale=bool(layout.options.scale))
    if not layout.options.scale:
        odd |= (series.map(sizes) == 1) & (in_series.sum() >= max(4, 0.6 * len(columns)))
    odd |= plain_words(pd.Series(columns, columns)).str.contains(PRACTICE) & (not layout.options.all_rows)
    if odd.any():
        everything = {"rows": rows, "rating": ["|".join(dict.fromkeys(map(names.series, columns)))]}
        raise layout.unclear(
            f"the columns {listed(map(repr, odd.index[odd]))} are unlike the others, or worked out from them.",
            {"If they are no ratings": {"ignore": [*odd.index[odd]]}, "If they are": everything},
        )
    patterns = [*dict.fromkeys(names.series(column) for column in series.index[in_series])]
    patterns = patterns if len({sizes[each] for each in series[in_series]}) == 1 else []
    if rows == "observers" and len(patterns := patterns if len(patterns) > 1 else _crossed(columns)) > 1:
        raise layout.unclear(
            f"its columns form {len(patterns)} series of one length: {listed(patterns)}.",
            {
                "If each series is a question": {"rows": rows, "rating": patterns},
                "If they are all items of one question": {"rows": rows, "rating": ["|".join(patterns)]},
            },
        )


def _crossed(columns: list[str]) -> list[str]:
    """``*_warm`` and ``*_able``, for names such as ``anna_warm`` that pair each of many words with each of a few."""
    starts, _, ends = ({*parts} for parts in zip(*(column.rpartition("_") for column in columns), strict=True))
    if len(starts) * len(ends) != len(columns) or max(len(starts), len(ends)) < 3:
        return []
    return sorted([f"*_{end}" for end in ends] if len(ends) < len(starts) else [f"{start}_*" for start in starts])


def _refuse_other_rows(layout: Layout, ids: str | None, columns: list[str], rows: str) -> None:
    numbers = _numbers(layout, columns, slice(-_SAMPLE, None))
    ratings = {"If they are ratings": {"scale": (numbers.min(axis=None), numbers.max(axis=None))}}
    if (
        rows == "items"
        and len(numbers) >= 8
        and len(columns) > 2
        and numbers.sum(axis=1).round(1).nunique() == 1 < numbers.nunique().max()
    ):
        raise layout.unclear("the numbers seem to count how often each answer was given, which is not enough.", ratings)
    odd = _unlike(numbers.T, on_scale=len(numbers) < 8)  # Of a few items, one may well lie far from the others.
    if ids and len(top := layout.ids(ids).iloc[0]) > 2 and (names.is_background(top) or names.is_summary(top)):
        odd[layout.cells.index[0]] = True  # Such as the raters' ages, right below their names.
    if odd.any():
        found = "the numbers are unlike the others, or worked out from them. If they are no ratings, delete the row."
        raise layout.unclear(found, ratings, odd.idxmax())


def _unlike(numbers: pd.DataFrame, *, on_scale: bool) -> pd.Series:
    """Which columns lie far from the others, or come last and are their mean or sum, or alone have fractions."""
    odd, numbers = pd.Series(False, numbers.columns), numbers.dropna(axis=1, how="all")
    if numbers.shape[1] < 3:
        return odd
    if not on_scale:
        low, high = np.sort(numbers.min())[1], np.sort(numbers.max())[-2]  # The others' range, whichever is odd.
        odd[numbers.columns] = (numbers.median() - (low + high) / 2).abs() > max(high - low, 4)
    for own, others in ((numbers.iloc[:, -1], numbers.iloc[:, :-1]), (numbers.iloc[:, 0], numbers.iloc[:, 1:])):
        rounding = 0.501 if own.max() - own.min() > 20 else 0.051
        is_mean, is_sum = ((own - others.agg(how, axis=1)).abs().max() <= rounding for how in ("mean", "sum"))
        disagreements = (others.max(axis=1) - others.min(axis=1) > 2 * rounding).sum()
        odd[own.name] |= others.shape[1] > 2 and (is_mean or is_sum) and disagreements > (1 if _fractional(own) else 5)
    fractional = _fractional(numbers)
    if not on_scale and fractional.mean() <= 0.4 and fractional.is_monotonic_increasing:
        odd[fractional.index[fractional]] = True
    return odd


def _fractional(numbers: pd.DataFrame | pd.Series) -> pd.Series:
    return (numbers * 2 % 1 > 0).mean() > 0.2
