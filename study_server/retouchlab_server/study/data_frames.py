"""A study's data as pandas tables."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from sqlalchemy import select

from retouchlab_server.allocation.places import IS_RATED
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Pair, Participation, Response, Step
from retouchlab_server.study.photos import check_images
from retouchlab_server.study.summaries import IS_ANALYSED, RATING, TOGGLES, TRIAL, SessionSummary, presentations

RATING_COLUMNS = ["observer", "item", "trial", "rating", "toggles", "response_ms"]
OBSERVER_COLUMNS = ["observer", "status", "minutes", "trials_done", "failed_checks"]


def pairs_frame(database: Database, folder: Path) -> pd.DataFrame:
    """See `Study.pairs`. A photo that is no longer the one that was rated is refused."""
    with database.read() as db:
        check_images(db, folder, originals_only=True)
        pairs = db.scalars(select(Pair).where(IS_RATED).order_by(Pair.id)).all()
    columns: dict[str, list] = {"item": [pair.item for pair in pairs]}
    columns["before"] = [folder / pair.before if pair.before else None for pair in pairs]
    columns["after"] = [folder / pair.after for pair in pairs]
    columns["group"] = [pair.group for pair in pairs]
    if any(pair.mask for pair in pairs):
        columns["mask"] = [folder / pair.mask if pair.mask else None for pair in pairs]
    return pd.DataFrame(columns).assign(person=pd.Series([pair.person for pair in pairs], dtype=object))


def ratings_frame(database: Database) -> pd.DataFrame:
    """See `Study.ratings`."""
    ratings, observers, items = numbered_ratings(database)
    named = ratings.assign(observer=observers.loc[ratings["observer"]].array, item=items.loc[ratings["item"]].array)
    return named.astype(dict.fromkeys(["trial", "rating", "toggles"], int))


def numbered_ratings(database: Database) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The ratings in the least memory, with numbers for observers and items, and the names behind those numbers."""
    columns = (Response.session_id, Step.pair_id, TRIAL, RATING, TOGGLES, Response.response_ms)
    query = presentations(*columns).where(IS_ANALYSED).order_by(Response.session_id, Response.position)
    with database.read() as db:
        observers = pd.Series(dict(db.execute(select(Participation.id, Participation.observer)).all()), dtype="str")
        items = pd.Series(dict(db.execute(select(Pair.id, Pair.item)).all()), dtype="str")
        batches = db.connection().execute(query.execution_options(yield_per=1000)).partitions()
        cells = np.fromiter(chain.from_iterable(chain.from_iterable(batches)), float).reshape(-1, len(columns))
    return pd.DataFrame(cells, columns=RATING_COLUMNS, copy=False), observers, items


def observers_frame(sessions: list[SessionSummary]) -> pd.DataFrame:
    """See `Study.observers`."""
    rows = [(s.observer, s.outcome, s.minutes, s.trials_done, s.failed_checks) for s in sessions]
    answers = pd.DataFrame([session.answers for session in sessions]).add_prefix("answer_")
    return pd.DataFrame(rows, columns=OBSERVER_COLUMNS).join(answers).set_index("observer")
