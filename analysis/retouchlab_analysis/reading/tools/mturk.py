"""Mechanical Turk's batch results: a row for each assignment, with ``Input.`` and ``Answer.`` columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.layout import Layout
from retouchlab_analysis.reading.tools.trials import is_scale, no_ratings, read_trials, sample
from retouchlab_inputs.errors import counted, listed
from retouchlab_inputs.tables.nested import fields_of, parse_json
from retouchlab_inputs.tables.sheets import as_text

Series = dict[tuple[int, ...], str]
_NUMBER = "number"


def recognises(layout: Layout) -> bool:
    return bool(layout.find("HITId") and layout.find("WorkerId", "AssignmentId") and _starting(layout, "answer"))


def read(layout: Layout) -> Layout:
    observer, hit = layout.require("WorkerId", "AssignmentId"), layout.require("HITId")
    layout = _with_ticks(_with_task_answers(layout))
    inputs = _series(_starting(layout, "input"))
    item = layout.options.item
    by_number = _NUMBER in (item or "").split("+") or (
        not item and layout.cells[hit].eq(layout.cells[hit].iloc[0]).all()
    )
    paired = {
        name: (answers, matching)
        for name, answers in _series(_starting(layout, "answer")).items()
        if (matching := {key: each for key, each in inputs.items() if each.keys() == answers.keys()}) or by_number
    }
    if several := bool(paired) and not {*layout.options.rating} & {*layout.cells}:
        layout, shown = _one_item_a_row(layout, paired)
    layout = layout.selected()
    if status := layout.find("AssignmentStatus"):
        layout = layout.discounting(
            layout.cells[status].isin(["Rejected", "rejected", "REJECTED"]), "of rejected assignments"
        )
    answers = [*paired] if several else _starting(layout, "answer")
    answers = [column for column in answers if column in layout.cells]
    scales = [
        column for column in answers if len(answers) == 1 or is_scale(layout, column, words=not _is_comment(column))
    ]
    if not (scales or layout.options.rating):
        raise no_ratings(layout, "its Answer columns")
    if not (several or layout.options.rating) and (numbered := _series(scales)):
        raise layout.unclear(
            f"a HIT has the answers {listed(scales)}, and no Input columns numbered like them.",
            {
                "If each rates another item": {"item": f"{hit}+{_NUMBER}"},
                "If each is a question about the whole HIT": {"rating": [name.replace("#", "*") for name in numbered]},
            },
        )
    if rest := [each for each in _starting(layout, "answer") if each not in scales and not layout.options.rating]:
        layout = layout.noting(f"Other answers, which are not analysed: {listed(rest)}.")
    item = item or (_item_of_several(layout, shown) if several else _item_of_one(layout, hit))
    others = [*_starting(layout, "input"), *["WorkTimeInSeconds"] * (not several)]
    return read_trials(layout, observer, {column: column[len("Answer.") :] for column in scales}, others, item=item)


def _starting(layout: Layout, prefix: str) -> list[str]:
    return [column for column in layout.cells if column.lower().startswith(f"{prefix}.")]


def _is_comment(column: str) -> bool:
    return bool(re.search("(?i)comment|feedback|gender|language|native", column))


def _series(columns: list[str]) -> dict[str, Series]:
    """Columns that differ only in their numbers, under a name with # for those."""
    series: dict[str, Series] = {}
    for column in columns:
        series.setdefault(re.sub(r"\d+", "#", column), {})[tuple(map(int, re.findall(r"\d+", column)))] = column
    return {name: each for name, each in series.items() if len(each) > 1}


def _with_task_answers(layout: Layout) -> Layout:
    """Crowd HTML forms may put all answers in one column, as JSON."""
    if not (column := layout.find("Answer.taskAnswers")):
        return layout
    forms = parse_json(layout.path, f"[{','.join(cell or '[]' for cell in layout.cells[column].tolist())}]")
    records = [form[0] if isinstance(form, list) and form and isinstance(form[0], dict) else {} for form in forms]
    fields = {name: pd.array(as_text(each), "str") for name, each in fields_of(layout.path, records, "Answer.").items()}
    return replace(layout, cells=layout.cells.drop(columns=column).assign(**fields))


def _with_ticks(layout: Layout) -> Layout:
    """Radio buttons come as a column each, such as ``Answer.quality.3``, of which one is true."""
    groups: dict[str, dict[str, str]] = {}
    for column in _starting(layout, "answer"):
        match = re.fullmatch(r"(answer\..*?)[._-]?(\d+)\.on", column, re.IGNORECASE) or re.fullmatch(
            r"(.+\..+)\.(.+)", column
        )
        if (match := match or re.fullmatch(r"(.+?)(\d+)", column)) and sample(layout)[column].str.lower().isin(
            ["true", "false", ""]
        ).all():
            groups.setdefault(match[1], {})[match[2]] = column
    for name, buttons in groups.items():
        ticks = np.array([layout.cells[column].str.lower().eq("true") for column in buttons.values()])
        if len(buttons) > 1 and ticks.sum(axis=0).max() == 1:
            chosen = pd.array([*buttons, ""], "str").take(
                np.where(ticks.any(axis=0), ticks.argmax(axis=0), len(buttons))
            )
            layout = replace(layout, cells=layout.cells.drop(columns=[*buttons.values()]).assign(**{name: chosen}))
    return layout


def _one_item_a_row(layout: Layout, paired: dict[str, tuple[Series, dict[str, Series]]]) -> tuple[Layout, list[str]]:
    """A row for each numbered answer, beside the inputs of its number. Also the names of those inputs."""
    first, inputs = max(paired.values(), key=lambda pair: len(pair[0]))
    series = {name: answers for name, (answers, _) in paired.items() if answers.keys() == first.keys()} | inputs
    options, numbered = layout.options, {column for each in series.values() for column in each.values()}
    wanted = [*options.where, *options.without, *options.keep, *options.ignore]
    wanted += f"{options.item}+{options.observer}".split("+")
    named = {*map(layout.find, wanted), layout.find("WorkerId", "AssignmentId"), layout.find("AssignmentStatus")}
    shared = [each for each in layout.cells if each in named | {*_starting(layout, "input")} - numbered]
    rows, places = np.divmod(np.arange(len(layout.cells) * len(first)), len(first))
    columns = {
        name: pd.concat([layout.cells[each[number]] for number in first]).array.take(places * len(layout.cells) + rows)
        for name, each in series.items()
    }
    if not inputs:
        columns[_NUMBER] = pd.array(["_".join(map(str, number)) for number in first], "str").take(places)
    note = f"Each HIT holds {counted(len(first), 'item')}, and each is a row here: # stands for its number."
    return layout.noting(note, cells=layout.cells[shared].take(rows).assign(**columns)), [*inputs] or [_NUMBER]


def _item_of_several(layout: Layout, shown: list[str]) -> str:
    """Files name themselves. The same words may be another item in another HIT's context."""
    top, context = (
        sample(layout),
        [each for each in layout.free(_starting(layout, "input")) if not re.search(r"\d|#", each)],
    )
    is_file = any(top[column].str.contains(names.MEDIA).mean() > 0.5 for column in shown)
    distinct = len(top[shown].drop_duplicates())
    if not is_file and (
        splitting := [each for each in context if len(top[[*shown, each]].drop_duplicates()) > distinct]
    ):
        raise layout.unclear(
            f"the same {listed(shown)} comes with different {listed(splitting)}.",
            {"If that makes another item": {"item": "+".join(shown + splitting)}, "If not": {"item": "+".join(shown)}},
        )
    return "+".join(shown)


def _item_of_one(layout: Layout, hit: str) -> str:
    """A HIT is an item, unless inputs were posted several times, as when batches are kept to nine assignments."""
    inputs, hits = _starting(layout, "input"), layout.cells[hit].nunique()
    if inputs and 1 < (distinct := len(layout.cells[inputs].drop_duplicates())) < 0.8 * hits:
        raise layout.unclear(
            f"its {hits:,} HITs hold only {distinct:,} different inputs.",
            {"To join them": {"item": "+".join(inputs)}, "To keep each HIT as an item": {"item": hit}},
        )
    return hit
