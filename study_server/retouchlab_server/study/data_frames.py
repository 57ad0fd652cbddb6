"""A study's data as pandas tables."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import func, select

from retouchlab_analysis.ratings.checks import BEHAVIOUR
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Pair, Participation, Response, Step
from retouchlab_server.study.answers import AnswerTable, in_order, stream
from retouchlab_server.study.items import is_rated, item_cells
from retouchlab_server.study.photos import check_images
from retouchlab_server.study.summaries import IS_ANALYSED, SessionSummary, questionnaire_reader

ITEM_COLUMNS = ["item", "before", "after", "group", "mask", "person"]
OBSERVER_COLUMNS = ["observer", "status", "minutes", "trials_done", "failed_checks"]
ROWS_PER_FRAME = 20_000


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
    """See `Study.ratings`."""
    with database.read() as db:
        table = AnswerTable(db, settings)
        names, rows = [*table.leading, *table.trailing], table.rows(db, IS_ANALYSED)
        chunks = iter(lambda: list(islice(rows, ROWS_PER_FRAME)), [])
        texts = dict.fromkeys(["observer", "item", *table.trailing], "str")
        frames = [pd.DataFrame(chunk, columns=names).astype(texts) for chunk in chunks]
    return pd.concat(frames, ignore_index=True).infer_objects() if frames else pd.DataFrame(columns=names)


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
