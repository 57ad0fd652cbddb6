"""What survey tools share: a row for each observer, and a column for each answer to any question at all.

Ratings are the answers to one question about several items: the rows of a grid, the passes of a loop, or a question
that is asked again and again. A question that is asked once, such as age or consent, is none.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.answers import MOST_LABELS, Answers
from retouchlab_analysis.reading.doubts import plain_words
from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import InputError, listed

_NOT_ITEMS = r"practi[cs]e|warm ?up|attention check|paying attention|please (?:select|choose|mark) "
_ABOUT_OBSERVER = r"\b(?:age|old are|gender|sex|consent|take part|participate|education|native|comments?|your name)\b"


def read_survey(layout: Layout, observer: str, asked: pd.DataFrame) -> Layout:
    """`asked` has a row for each column of answers.

    Its ``block`` names the question on the form, whose text is ``stem``. ``row`` is the text of its row in a grid and
    ``loop`` names its pass of a loop, or they are empty. ``name`` is what to call it if it is an item.
    """
    options = layout.options
    asked = asked[asked.index.isin(layout.free(layout.cells.columns))]
    answers = Answers(layout, list(asked.index))
    everything, asked = (
        asked.index,
        asked[is_rated | answers.are_labels()]
        if len(asked) and not (is_rated := answers.are_numbers()).all()
        else asked,
    )
    if options.rating:
        named = {column: pattern for pattern in options.rating for column in layout.matching(pattern)}
        found = pd.DataFrame({"item": [*named], "question": [*named.values()]}, [*named]).loc[
            lambda each: each.index.isin(asked.index)
        ]
    else:
        text = plain_words(asked["name"] + " " + asked["row"] + " " + asked["loop"]) + " "
        is_check = text.str.contains(_NOT_ITEMS) | plain_words(asked["stem"]).str.match("practi[cs]e|attention check")
        found = _questions(layout, asked[~is_check | options.all_rows])
    if found.empty:
        raise InputError(f"{layout.path}: none of {listed(everything)} holds ratings of several items.")
    if "question" in found and found["question"].nunique() == 1 and not options.question:
        found = found.drop(columns="question")
    notes = [f"Each response is an observer, named by '{options.observer or observer}'."]
    for question, columns in found.groupby("question", sort=False) if "question" in found else [("", found)]:
        items, stem = listed((each[-40:] for each in columns["item"]), 3), asked["stem"][columns.index[0]][:100]
        notes.append(f"{question[:40] or 'The question'} ('{stem}') has {len(columns):,} items: {items}.")
    if rest := [column[:40] for column in everything if column not in found.index]:
        notes.append(f"Other questions, practice and checks, which are not analysed: {listed(rest)}.")
    by_row = {"observer": options.observer or observer} | (
        {"question": options.questions_in} if options.questions_in else {}
    )
    return replace(layout.noting(*notes[:8], *notes[8:][-1:]), by_row=by_row, by_column=found, others=[])


def _questions(layout: Layout, asked: pd.DataFrame) -> pd.DataFrame:
    """The ``item`` and ``question`` of each column of ratings."""
    looped, asked = asked[asked["loop"].ne("")], asked[asked["loop"].eq("")]
    parts = [pd.DataFrame({"item": looped["loop"], "question": (looped["block"] + " " + looped["row"]).str.strip()})]
    # A lone slider comes as a grid of one row.
    in_grid = asked["row"].ne("") & asked["block"].duplicated(keep=False)
    for _, grids in asked[in_grid].groupby(asked[in_grid].groupby("block")["row"].transform(_rows), sort=False):
        parts.append(_grid_questions(layout, grids))
    single = asked[~in_grid]
    parts.append(
        pd.DataFrame(
            {"item": single["name"], "question": (single["stem"] + " " + single["row"]).str.strip().map(names.series)}
        )
    )
    found = pd.concat(parts)
    found = _pages_joined(found, asked[in_grid])
    found = found[found.groupby("question")["item"].transform(lambda items: _is_scale(layout, items)).astype(bool)]
    sizes = found.groupby("question")["item"].transform("size")
    found = found[sizes >= min(3, max(sizes.max(), 2))] if len(found) else found
    rest = single[~single.index.isin(found.index) & ~plain_words(single["stem"]).str.contains(_ABOUT_OBSERVER)]
    rest = rest[np.array([not names.is_background(stem) for stem in rest["stem"]], bool)]
    if len(rest) < 2 or len(rest) <= len(found):
        return found
    if found.empty and rest["stem"].str.split().str[0].nunique() == 1:
        return pd.DataFrame({"item": rest["name"]})
    readings = {"If they are items, all rated in one way": {"rating": [_pattern(layout, rest.index)]}}
    for question, columns in found.groupby("question", sort=False):
        readings[f"If the ratings are '{str(question)[:60]}'"] = {"rating": [_pattern(layout, columns.index)]}
    raise layout.unclear(
        f"these are each asked once: {listed((repr(each[:50]) for each in rest['stem']), 4)}.", readings
    )


def _rows(rows: pd.Series) -> str:
    return "\n".join(sorted(rows))


def _grid_questions(layout: Layout, grids: pd.DataFrame) -> pd.DataFrame:
    """Grids with the same rows. Either each asks one thing of several items, or several things of one item."""
    rows, stems = grids["row"].unique(), grids.drop_duplicates("block")["stem"]
    rows_are_items = len({names.series(row) for row in rows}) <= len(rows) / 2 or names.kind_of(rows) == "items"
    rows_are_items |= max(map(len, rows)) == 1
    stems_are_items = len(stems) > 1 and stems.map(names.series).nunique() == 1 and stems.ne("").all()
    if not (grid := layout.options.grid):
        if stems_are_items == rows_are_items and (stems_are_items or len(stems) > max(2, len(rows))):
            raise layout.unclear(
                f"{len(stems)} grids, such as '{stems.iloc[0][:80]}', have the rows {listed(map(repr, rows), 4)}.",
                {
                    "If each row is an item, and each grid a question": {"grid": "rows"},
                    "If each grid is about one item, and each row a question": {"grid": "questions"},
                    "If each row of each grid is another item": {"grid": "cells"},
                },
            )
        grid = "questions" if stems_are_items else "rows"
    item, question = {
        "rows": (grids["name"], grids["block"]),
        "questions": (grids["block"], grids["row"]),
        "cells": (grids["block"] + " / " + grids["row"], grids["block"].iloc[0]),
    }[grid]
    return pd.DataFrame({"item": item, "question": question})


def _pages_joined(found: pd.DataFrame, grids: pd.DataFrame) -> pd.DataFrame:
    """Grids with one text and different rows are pages of one question."""
    grids = grids[found["question"][grids.index].eq(grids["block"]) & grids["stem"].ne("")]
    for _, pages in grids.groupby("stem"):
        if not pages["row"].duplicated().any():
            found.loc[pages.index, "question"] = pages["block"].iloc[0]
    return found


def _is_scale(layout: Layout, items: pd.Series) -> bool:
    """Not comments, ticked boxes or a question that nobody reached."""
    if len(items) < 2:
        return False
    answers = Answers(layout, list(items.index))
    levels = (~answers.blank).sum()
    return bool(levels > 1 and (answers.are_numbers().all() or levels <= MOST_LABELS + 2))


def _pattern(layout: Layout, columns: pd.Index) -> str:
    places = layout.cells.columns.get_indexer(columns)
    return f"{columns[0]}..{columns[-1]}" if np.ptp(places) == len(places) - 1 else "|".join(columns)
