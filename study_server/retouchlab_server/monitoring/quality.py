"""The analysis's verdict on the observers and the ratings so far."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from retouchlab_analysis.estimate import Estimate
from retouchlab_analysis.ratings.checks import REQUIRED
from retouchlab_analysis.reliability.figures import paper_reliability
from retouchlab_analysis.screening.verdicts import rules_of, screen_observers
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study
from retouchlab_server.study.data_frames import numbered_ratings
from retouchlab_server.study.items import column_for
from retouchlab_server.study.summaries import failed_checks
from retouchlab_server.trials.question import TrialQuestion

# The rules that do not look at the answers, so that they can judge choices too.
RULES_FOR_CHOICES = ("checks", "speed")
Reasons = dict[str, list[str]]


@dataclass(frozen=True)
class QuestionQuality:
    """Reasons by observer, and the paper's ICC(1,k) without the excluded ones. Flagged observers are kept."""

    excluded: Reasons
    flagged: Reasons
    reliability: Estimate | None


@dataclass(frozen=True)
class Quality:
    """Each question is screened by itself. An observer who is excluded from one leaves its items short of ratings."""

    questions: dict[str, QuestionQuality]

    @cached_property
    def excluded(self) -> Reasons:
        """Those who are excluded from any question."""
        return _merged({name: each.excluded for name, each in self.questions.items()})

    @cached_property
    def flagged(self) -> Reasons:
        """Those who are flagged on any question, and excluded from none."""
        flagged = _merged({name: each.flagged for name, each in self.questions.items()})
        return {who: why for who, why in flagged.items() if who not in self.excluded}


def assess(study: Study, screen: str = "default") -> Quality:
    """Screen the completed sessions as `retouchlab analyze` does."""
    settings, applied = study.served_settings(), rules_of(screen)
    answers, names = numbered_ratings(study.database, settings)
    with study.database.read() as db:
        failed = failed_checks(db)
    observers = pd.DataFrame({"failed_checks": [failed[session] for session in names.index]}, names.index)

    def judge(question: TrialQuestion) -> QuestionQuality:
        ratings = answers[question.name]
        verdicts = screen_observers(
            ratings, observers=observers, screen=screen, thresholds=settings.screening, scale=question.limits
        )
        if not question.is_rating:
            excluded = named(verdicts.caught_by(r for r in applied if r in RULES_FOR_CHOICES))
            if question.picks_image and "agreement" in applied and len(excluded) < ratings["observer"].nunique():
                excluded |= _choosing_at_random(study, settings, question, excluded)
            return QuestionQuality(excluded, {}, None)
        reliability = paper_reliability(ratings[list(REQUIRED)][~ratings["observer"].isin(verdicts.excluded)])
        return QuestionQuality(named(verdicts.excluded), named(verdicts.flagged), reliability)

    def named(found: dict) -> Reasons:
        return {names.loc[who]: why for who, why in found.items()}

    return Quality({question.name: judge(question) for question in settings.protocol.asked})


def _choosing_at_random(study: Study, settings: Settings, question: TrialQuestion, excluded: Reasons) -> Reasons:
    """Those who disagree with the scale of all who are not yet `excluded`."""
    # Imported here: the dashboard never screens by agreement, and the server need not hold these.
    from retouchlab_analysis.choices import analyze_choices
    from retouchlab_analysis.choices.studies import study_choices
    from retouchlab_analysis.reading import Ratings

    table, within = study.ratings(), settings.design.compare_within
    answers = Ratings(table[~table["observer"].isin(excluded)]).by_question()[question.name]
    choices = study_choices(answers, within and column_for(within, table.columns, settings.protocol))
    found = analyze_choices(choices, screen="agreement", thresholds=settings.screening)
    return {str(who): why for who, why in found.excluded.items()}


def _merged(by_question: dict[str, Reasons]) -> Reasons:
    """A reason names its questions, unless it holds for them all."""
    questions: dict[tuple[str, str], list[str]] = defaultdict(list)
    for question, reasons in by_question.items():
        for who, own in reasons.items():
            for why in own:
                questions[who, why].append(question)
    merged: Reasons = {}
    for (who, why), names in questions.items():
        merged.setdefault(who, []).append(why if len(names) == len(by_question) else f"{why} ({', '.join(names)})")
    return merged
