"""A study's data as pandas tables."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic_core import from_json
from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import Session

from retouchlab_analysis.ratings.checks import BEHAVIOUR
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Pair, Participation, Response, Step
from retouchlab_server.study.answers import AnswerTable, in_order, stream
from retouchlab_server.study.items import is_rated, item_cells
from retouchlab_server.study.photos import check_images
from retouchlab_server.study.summaries import IS_ANALYSED, TRIAL, SessionSummary, questionnaire_reader
from retouchlab_server.trials.display import Display

ITEM_COLUMNS = ["item", "before", "after", "group", "mask", "person"]
OBSERVER_COLUMNS = ["observer", "status", "minutes", "trials_done", "failed_checks"]
ROWS_AT_ONCE = 500  # So few stay in the processor's cache.
_SESSION, _CASE = 0, 1  # Columns to join by. Numbers, so that no column of the items can have their names.


def pairs_frame(database: Database, folder: Path, settings: Settings) -> pd.DataFrame:
    """See `Study.pairs`. A photo that is no longer the one that was rated is refused."""
    with database.read() as db:
        check_images(db, folder, originals_only=True)
        in_use = db.scalars(select(Pair).where(Pair.retired_at.is_(None)).order_by(Pair.id))
        pairs = [pair for pair in in_use if is_rated(pair, settings.protocol)]
        names, cells = item_cells(db, settings.protocol)
    rows = [(p.item, p.before, p.after, p.group, p.mask, p.person, *cells[p.id]) for p in pairs]
    return items_frame(rows, names, folder)


def items_frame(rows: Sequence[Sequence], further: Sequence[str], folder: Path) -> pd.DataFrame:
    """The table of items, from rows of its columns with paths as they are stored."""
    frame = pd.DataFrame(rows, columns=[*ITEM_COLUMNS, *further], dtype=object)
    for name in ("before", "after", "mask"):
        frame[name] = [folder / path if path else None for path in frame[name]]
    frame = frame.assign(group=list(frame["group"])).astype(dict.fromkeys(["item", *further], "str"))
    return frame if frame["mask"].any() else frame.drop(columns="mask")


def ratings_frame(database: Database, settings: Settings) -> pd.DataFrame:
    """See `Study.ratings`. Many presentations have the same items and answers, whose cells are worked out just once."""
    with database.read() as db:
        table = AnswerTable(db, settings)
        presented, cases = _presented(db, table.display)
        sessions = db.execute(select(Participation.id, Participation.observer, Participation.arm)).all()
    names = [*table.leading, *table.trailing]
    if not cases:
        return pd.DataFrame(columns=names)
    rows = [
        (case, name, *answer, question, *of_items)
        for case, (item, second, before_first, answers) in enumerate(cases)
        for name, answer, question, of_items in table.answered(item, second, before_first, from_json(answers))
    ]
    texts = ["item", "question", *table.item_columns]
    cells = pd.DataFrame(rows, columns=[_CASE, "item", *table.answer_columns, *texts[1:]])
    people = pd.DataFrame(sessions, columns=[_SESSION, "observer", "arm"]).set_index(_SESSION).astype("str")
    frame = presented.join(people, on=_SESSION)
    return frame.merge(cells.astype(dict.fromkeys(texts, "str")), "left", _CASE)[names].set_axis(names, axis=1)


def _presented(db: Session, display: Display) -> tuple[pd.DataFrame, list[tuple]]:
    """What is each presentation's own, with the number of its case, and the distinct cases: items, order, answers."""
    case = Step.pair_id, Step.second_pair_id, Step.before_first, cast(Response.answers, Text)
    query = in_order(IS_ANALYSED, Response.session_id, TRIAL, Response.response_ms, cast(Response.trace, Text), *case)
    numbers: dict[tuple, int] = defaultdict(count().__next__)
    kinds = {_SESSION: "q", _CASE: "q", "trial": "q", "response_ms": "d"}
    own = {name: array(kind) for name, kind in kinds.items()}
    traced: dict[str, list] = {name: [] for name in display.columns}
    with db.connection().execute(query) as result:
        # The cursor's plain tuples come in half the time of SQLAlchemy's rows.
        while rows := result.cursor.fetchmany(ROWS_AT_ONCE):
            sessions, trials, times, traces, *cases = zip(*rows, strict=True)
            numbered = map(numbers.__getitem__, zip(*cases, strict=True))
            for column, values in zip(own.values(), (sessions, numbered, trials, times), strict=True):
                column.fromlist([*values])
            recorded = [*map(display.cells, from_json(f"[{','.join(traces)}]"))]
            for name, cells in traced.items():
                cells += [each.get(name) for each in recorded]
    return pd.DataFrame({name: np.asarray(column) for name, column in own.items()} | traced), list(numbers)


def numbered_ratings(database: Database, settings: Settings) -> tuple[dict[str, pd.DataFrame], pd.Series]:
    """Each question's answers in the least memory, with numbers for observers and items, and the observers' codes.

    Of two items that are compared, `item` is the first. The rows are in the order of the trials, and have no `trial`,
    which spares the analysis a sorted copy.
    """
    display, questions = settings.protocol.shown_by, [question.name for question in settings.protocol.asked]
    traced = [name for name in display.columns if name in BEHAVIOUR]
    query = in_order(
        IS_ANALYSED, Response.session_id, Step.pair_id, Response.response_ms, Response.trace, Response.answers
    )

    def numbers() -> Iterator[tuple]:
        for *start, trace, answers in stream(db, query):
            yield *start, *map(display.cells(trace).get, traced), [*map(answers.get, questions)]

    with database.read() as db:
        observers = pd.Series(dict(db.execute(select(Participation.id, Participation.observer)).all()), dtype="str")
        largest = max(db.scalar(select(func.max(column))) or 0 for column in (Participation.id, Pair.id))
        common = dict.fromkeys(["observer", "item"], np.min_scalar_type(largest))
        common |= dict.fromkeys(["response_ms", *traced], np.dtype(float))
        cells = np.fromiter(numbers(), np.dtype([*common.items(), ("ratings", float, (len(questions),))]))
    shared, ratings = {name: cells[name] for name in common}, zip(questions, cells["ratings"].T, strict=True)
    return {name: pd.DataFrame(shared | {"rating": given}, copy=False) for name, given in ratings}, observers


def observers_frame(sessions: list[SessionSummary], settings: Settings) -> pd.DataFrame:
    """See `Study.observers`."""
    rows = [(s.observer, s.outcome, s.minutes, s.trials_done, s.failed_checks) for s in sessions]
    frame, columns_of = pd.DataFrame(rows, columns=OBSERVER_COLUMNS), questionnaire_reader(settings)
    if settings.design.arms:
        frame["arm"] = pd.Series([session.arm for session in sessions], dtype="str")
    given = (columns_of(session.answers_before, session.answers).values() for session in sessions)
    answers = [{c.name: c.value for c in columns if not c.is_free_text} for columns in given]
    return frame.join(pd.DataFrame(answers).dropna(axis="columns", how="all")).set_index("observer")
