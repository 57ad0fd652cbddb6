"""Planned power beside the share of simulated studies that show the effect."""

from collections.abc import Mapping

import numpy as np
from comparisons_parts.planned import FURTHER, PLANNED, QuestionnaireStudy, RatingStudy
from harness import Targets
from joblib import Parallel, delayed

STUDIES = 2000
PILOT_SIZE = 1200  # So large that its variances are near the truth, and a gap is the method's own.
_AT_ONCE = 250


def _check(targets: Targets, studies: Mapping[str, RatingStudy | QuestionnaireStudy]) -> None:
    for name, study in studies.items():
        plan = study.plan(PILOT_SIZE)
        batches = (delayed(study.shown)(plan, range(s, s + _AT_ONCE)) for s in range(1, STUDIES, _AT_ONCE))
        size, simulated = plan.suggested, np.mean(Parallel(n_jobs=-1)(batches))
        detail = f"planned {size.power:.1%}, simulated {simulated:.1%} (target: within 4 points)"
        counts = f"{size.analysed} observers" + (f", {size.items} items" if size.items else "")
        targets.check(f"{name} ({counts})", abs(size.power - simulated) <= 0.04, detail)


def power(targets: Targets) -> None:
    _check(targets, PLANNED)


def further_power(targets: Targets) -> None:
    _check(targets, FURTHER)
