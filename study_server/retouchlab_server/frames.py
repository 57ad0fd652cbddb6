"""A study's data as pandas tables."""

from itertools import chain

import numpy as np
import pandas as pd
from sqlalchemy import select

from retouchlab_server.images import check_images
from retouchlab_server.models import Pair, Participation, Response, Step
from retouchlab_server.places import IS_RATED
from retouchlab_server.study import Study
from retouchlab_server.summaries import IS_ANALYSED, TRIAL, presentations

OBSERVER_COLUMNS = ["observer", "status", "minutes", "trials_done", "failed_checks"]


def pairs_frame(study: Study) -> pd.DataFrame:
    """See `Study.pairs`. A photo that is no longer the one that was rated is refused."""
    with study.database.read() as db:
        check_images(db, study.folder, originals_only=True)
        pairs = db.scalars(select(Pair).where(IS_RATED).order_by(Pair.id)).all()
    columns: dict[str, list] = {"item": [pair.item for pair in pairs]}
    columns["before"] = [study.folder / pair.before for pair in pairs]
    columns["after"] = [study.folder / pair.after for pair in pairs]
    columns["group"] = [pair.group for pair in pairs]
    if any(pair.mask for pair in pairs):
        columns["mask"] = [study.folder / pair.mask if pair.mask else None for pair in pairs]
    return pd.DataFrame(columns)


def ratings_frame(study: Study) -> pd.DataFrame:
    """See `Study.ratings`. Rows go straight into one array, which takes a tenth of the memory of Python objects."""
    columns = (Response.session_id, Step.pair_id, TRIAL, Response.rating, Response.toggles, Response.response_ms)
    query = presentations(*columns).where(IS_ANALYSED).order_by(Response.session_id, Response.position)
    with study.database.read() as db:
        observers = pd.Series(dict(db.execute(select(Participation.id, Participation.observer)).all()), dtype="str")
        items = pd.Series(dict(db.execute(select(Pair.id, Pair.item)).all()), dtype="str")
        batches = db.connection().execute(query.execution_options(yield_per=5000)).partitions()
        cells = np.fromiter(chain.from_iterable(chain.from_iterable(batches)), float).reshape(-1, len(columns))
    session, pair, trial, rating, toggles = cells[:, :-1].T.astype(int)
    return pd.DataFrame(
        {
            "observer": observers.loc[session].array,
            "item": items.loc[pair].array,
            "trial": trial,
            "rating": rating,
            "toggles": toggles,
            "response_ms": cells[:, -1],
        }
    )


def observers_frame(study: Study) -> pd.DataFrame:
    """See `Study.observers`."""
    sessions = study.sessions()
    rows = [(s.observer, s.outcome, s.minutes, s.trials_done, s.failed_checks) for s in sessions]
    answers = pd.DataFrame([session.answers for session in sessions]).add_prefix("answer_")
    return pd.DataFrame(rows, columns=OBSERVER_COLUMNS).join(answers).set_index("observer")
