"""The analysis's verdict on the observers and the ratings so far."""

from dataclasses import dataclass

from retouchlab_analysis.estimate import Estimate
from retouchlab_analysis.reliability.figures import paper_reliability
from retouchlab_analysis.screening.verdicts import screen_observers
from retouchlab_server.study import Study
from retouchlab_server.study.data_frames import numbered_ratings


@dataclass(frozen=True)
class Quality:
    """Reasons by observer, and the paper's ICC(1,k) without the excluded ones. Flagged observers are kept."""

    excluded: dict[str, list[str]]
    flagged: dict[str, list[str]]
    reliability: Estimate | None


def assess(study: Study, screen: str = "default") -> Quality:
    """Screen the completed sessions as `retouchlab analyze` does."""
    ratings, names, _ = numbered_ratings(study.database)
    settings = study.served_settings()
    screening = screen_observers(
        ratings,
        observers=study.observers().reindex(names).set_axis(names.index),
        screen=screen,
        thresholds=settings.screening,
        scale=(settings.protocol.scale_min, settings.protocol.scale_max),
    )
    reliability = paper_reliability(ratings[~ratings["observer"].isin(screening.excluded)])
    excluded, flagged = (
        {names.loc[who]: why for who, why in found.items()} for found in (screening.excluded, screening.flagged)
    )
    return Quality(excluded, flagged, reliability)
