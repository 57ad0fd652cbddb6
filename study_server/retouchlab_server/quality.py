"""The analysis's verdict on the observers and the ratings so far."""

from dataclasses import dataclass

from retouchlab_analysis.estimate import Estimate
from retouchlab_analysis.reliability import paper_reliability
from retouchlab_analysis.screening import screen_observers
from retouchlab_server.study import Study


@dataclass(frozen=True)
class Quality:
    """Reasons by observer, and the paper's ICC(1,k) without the excluded ones. Flagged observers are kept."""

    excluded: dict[str, list[str]]
    flagged: dict[str, list[str]]
    reliability: Estimate | None


def assess(study: Study, screen: str = "default") -> Quality:
    """Screen the completed sessions as `retouchlab analyze` does."""
    ratings, settings = study.ratings(), study.served_settings()
    scale = (settings.protocol.scale_min, settings.protocol.scale_max)
    screening = screen_observers(
        ratings, observers=study.observers(), screen=screen, thresholds=settings.screening, scale=scale
    )
    kept = ratings[~ratings["observer"].isin(screening.excluded)]
    return Quality(screening.excluded, screening.flagged, paper_reliability(kept))
