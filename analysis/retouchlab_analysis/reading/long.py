"""Tables with one rating to a row."""

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.omissions import NO_ANSWER, omitted
from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.options import Layout, Ratings, ReadOptions
from retouchlab_analysis.reading.values import read_answers
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import Table

Candidates = dict[str, list[str]]
_HIDDEN_DIMENSION = 1.6  # Ratings per observer and item: our repeats give 1.5 at most, and a second question 2.
_OR = {"item": " Or join them with +.", "observer": " If each is one observer, add --rows items.", "rating": ""}
_REPEAT_WORDS = {"repeat", "repetition", "rep", "replicate", "session", "round", "run", "block", "showing", "trial"}


def candidate_columns(table: Table, options: ReadOptions) -> Candidates:
    """For each role, the columns that were named for it, or else those whose names fit it best."""
    named = {role: [table.require(name)] for role in names.WORDS if (name := getattr(options, role))}
    free = [column for column in table.cells if [column] not in named.values()]
    found = {role: named.get(role) or names.best_fitting(free, role, words) for role, words in names.WORDS.items()}
    if "observer" not in named:  # `image_rater` names a rater.
        found["item"] = [column for column in found["item"] if column not in found["observer"]]
    people = names.best_fitting(free, "observer", names.PEOPLE)
    if not found["observer"]:
        found["observer"] = people
    elif not found["item"]:
        found["item"] = [column for column in people if column not in found["observer"]]
    return found


def is_long(table: Table, candidates: Candidates, options: ReadOptions) -> bool:
    """A wide table has at most one column of ids, in which none repeats."""
    if options.rows or options.rating or (options.item and options.observer):
        return not options.rows
    ids = [candidates[role] for role in ("observer", "item") if candidates[role]]
    if candidates["rating"] and len(ids) == 2:
        return True
    single = [table.cells[columns[0]] for columns in ids if len(columns) == 1]
    repeats = [cells.duplicated().mean() > 0.25 for cells in single if cells.ne("").any()]
    return bool(repeats) and all(repeats)


def read_long(table: Table, candidates: Candidates, options: ReadOptions) -> tuple[Ratings, Layout]:
    """The ratings, with trial order, toggles and response times where the table has them."""
    columns = {role: _choose(table, role, candidates) for role in ("observer", "item", "rating")}
    if len(set(columns.values())) < 3:
        raise InputError(f"{table.path}: --observer, --item and --rating must name three different columns.")
    values, order = read_answers(table.cells[[columns["rating"]]], table, options)
    rated = ~np.isnan(values[:, 0])
    frame = pd.DataFrame({role: _ids(table, role, columns[role], rated) for role in ("observer", "item")})
    frame["rating"] = values[rated, 0]
    notes = ["One rating a row: observer in '{observer}', item in '{item}', rating in '{rating}'.".format(**columns)]
    if not rated.all():
        empty = table.cells.index[~rated]
        notes.append(f"Passed over {counted(len(empty), 'row')} with no rating, on line {listed(empty)}.")
    unused = [column for column in table.cells if column not in columns.values()]
    for role, (column, numbers, note) in _behaviour(table, unused, frame).items():
        frame[role] = numbers
        unused.remove(column)
        notes.append(note)
    if not options.item:
        _refuse_hidden_dimension(table, frame, columns["item"], unused)
    if unused:
        notes.append(f"Columns not used: {listed(unused)}.")
    layout = Layout({role: columns[role] for role in ("observer", "item")})
    unanswered = pd.DataFrame({role: table.cells.loc[~rated, column] for role, column in layout.columns.items()})
    ratings = Ratings(
        frame.reset_index(drop=True),
        (*notes, *label_notes(order)),
        options.scale or label_scale(order),
        left_out=(omitted(NO_ANSWER, unanswered),),
    )
    return ratings, layout


def label_notes(order: tuple[str, ...]) -> list[str]:
    """What each text label counted as."""
    numbered = "; ".join(f"{number} = {label}" for number, label in enumerate(order, start=1))
    return [f"Labels were counted as {numbered}."] if order else []


def label_scale(order: tuple[str, ...]) -> tuple[float, float] | None:
    """The ends of a scale of labels."""
    return (1, len(order)) if len(order) > 1 else None


def _choose(table: Table, role: str, candidates: Candidates) -> str:
    columns = candidates[role]
    if not columns and len(table.cells.columns) == 3 and sum(map(len, candidates.values())) == 2:
        return next(column for column in table.cells if [column] not in candidates.values())
    if len(columns) > 1 and role != "rating":
        columns = _without_equivalents(table, columns)
    if len(columns) > 1 and role == "item" and len(candidates["observer"]) == 1:
        observers = table.cells[candidates["observer"][0]]
        columns = [column for column in columns if not _is_playlist_position(table, column, columns, observers)]
    if len(columns) == 1:
        return columns[0]
    if columns:
        choices = " or ".join(f'--{role} "{column}"' for column in columns[:6])
        raise InputError(f"{table.path}: more than one column could hold the {role}. Choose with {choices}.{_OR[role]}")
    raise InputError(
        f"{table.path}: no column is recognisable as the {role}. Name one of {listed(table.cells.columns, 20)} with "
        f"--{role}. If the table is wide, say what each row is with --rows items or --rows observers."
    )


def _without_equivalents(table: Table, columns: list[str]) -> list[str]:
    """An id and a name that always go together are one choice."""
    groupings = {column: pd.factorize(table.cells[column])[0].tobytes() for column in columns}
    return [columns[0]] if len(set(groupings.values())) == 1 else columns


def _is_playlist_position(table: Table, column: str, rivals: list[str], observers: pd.Series) -> bool:
    """Some tools log ``video_ID`` as the place in a shuffled playlist: it counts up, while as many names do not."""
    numbers = parse_numbers(table.cells[column])
    counts_up = numbers.notna().all() and numbers.groupby(observers).diff().dropna().isin([0, 1]).all()
    named = [rival for rival in rivals if parse_numbers(table.cells[rival]).isna().all()]
    return bool(counts_up) and any(table.cells[rival].nunique() == numbers.nunique() for rival in named)


def _ids(table: Table, role: str, column: str, rated: np.ndarray) -> pd.Series:
    ids = table.cells.loc[rated, column]
    if (empty := ids.eq("")).any():
        raise table.error(empty.idxmax(), f"there is a rating but no {role} in '{column}'. Fill it in.")
    return ids


def _behaviour(table: Table, unused: list[str], frame: pd.DataFrame) -> dict[str, tuple[str, pd.Series, str]]:
    """For each kind of behaviour that was recorded: its column, its numbers, and a note."""

    def first_of(spellings: tuple[str, ...]) -> str | None:
        return next((column for column in map(table.find, spellings) if column in unused), None)

    def numbers(column: str) -> pd.Series:
        return table.numbers(column)[frame.index]

    found = {}
    if column := first_of(names.TRIALS):  # Such a column may also hold a condition's name, or start again in a block.
        trial = parse_numbers(table.cells[column])[frame.index]
        if trial.notna().all() and not frame.assign(trial=trial).duplicated(["observer", "trial"]).any():
            found["trial"] = (column, trial, f"The order of trials is in '{column}'.")
    if column := first_of(names.TOGGLES):
        found["toggles"] = (column, numbers(column), f"Toggles are in '{column}'.")
    if column := first_of(names.MILLISECONDS + names.SECONDS + names.TIMES):
        times = numbers(column).where(lambda time: time > 0)  # Tools write 0 or -1 for a time that was not measured.
        # Nobody answers in under 100 ms as a rule, and hardly anybody takes over 100 s.
        in_seconds = not first_of(names.MILLISECONDS) and (first_of(names.SECONDS) or times.dropna().median() < 100)
        factor, unit = (1000, "seconds") if in_seconds else (1, "milliseconds")
        found["response_ms"] = (column, times * factor, f"Response times are in '{column}', in {unit}.")
    return found


def _refuse_hidden_dimension(table: Table, frame: pd.DataFrame, item: str, unused: list[str]) -> None:
    """Ratings of several conditions or questions must not pass for repeats of one."""
    cells_rated = len(frame) - frame.duplicated(["observer", "item"]).sum()
    if len(frame) < _HIDDEN_DIMENSION * cells_rated:
        return
    for column in (column for column in unused if not _REPEAT_WORDS & set(names.words(column))):
        split = frame.assign(other=(cells := table.cells.loc[frame.index, column]))
        is_shared = split.duplicated(["item", "other"]).mean() >= 0.4  # Unlike a time stamp.
        if is_shared and len(split.drop_duplicates(["observer", "item", "other"])) >= _HIDDEN_DIMENSION * cells_rated:
            raise InputError(
                f"{table.path}: observers rated each '{item}' several times, under different values of '{column}'. "
                f'If those are different items, add --item "{item}+{column}". To analyse one of them, add --where '
                f'"{column}={cells.iloc[0]}". If they are repeats, add --item "{item}".'
            )
