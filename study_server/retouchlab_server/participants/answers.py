"""Storing the questionnaires. The first one sent stands, so a retry or a second tab changes nothing."""

import time
from collections.abc import Sequence

from retouchlab_server.participants.enrolment import Enroller
from retouchlab_server.participants.messages import QuestionnaireRequest, Refusal
from retouchlab_server.participants.sessions import load_session
from retouchlab_server.questionnaires.questions import Question
from retouchlab_server.storage.models import Participation, Status
from retouchlab_server.study import Study


def store_before(study: Study, enroller: Enroller, observer: str, sent: QuestionnaireRequest) -> Participation:
    """Store the first questionnaire, and only then give the session its arm and steps."""
    questions = study.settings.questionnaire.before
    with study.database.write() as db:
        session = load_session(db, observer)
        if not session.n_steps:
            if session.status != Status.ACTIVE:
                raise Refusal("ended")
            _check_answers(questions, sent)
            _check_required(questions, sent)
            session.answers_before, session.last_seen_at = sent.answers, time.time()
            enroller.assign(db, session)
        return session


def store_after(study: Study, observer: str, sent: QuestionnaireRequest) -> Participation:
    """Store the last questionnaire. Its session is complete already, so no answer is demanded."""
    questionnaire = study.settings.questionnaire
    _check_answers(questionnaire.questions, sent)
    with study.database.write() as db:
        session = load_session(db, observer)
        if session.status != Status.COMPLETED:
            raise Refusal("incomplete" if session.status == Status.ACTIVE else "ended")
        if session.answered_at is None:
            session.answered_at, session.answers = time.time(), sent.answers
            session.comment = sent.comment.strip() if questionnaire.comments else ""
        return session


def not_stored(session: Participation, sent: QuestionnaireRequest) -> list[str]:
    """The questions, and the comment, for which the session holds something other than what was sent."""
    stored = (session.answers_before or {}) if sent.when == "before" else session.answers
    names = [name for name, answer in sent.answers.items() if stored.get(name) != answer]
    return names if sent.comment.strip() in ("", session.comment) else [*names, "comment"]


def _check_answers(questions: Sequence[Question], sent: QuestionnaireRequest) -> None:
    by_name = {question.name: question for question in questions}
    for name, answer in sent.answers.items():
        if name not in by_name or not by_name[name].accepts(answer):
            raise Refusal("invalid", f"The answer to {name[:40]} does not fit its question.")


def _check_required(questions: Sequence[Question], sent: QuestionnaireRequest) -> None:
    for question in questions:
        if question.required and not (question.name in sent.answers and question.is_whole(sent.answers[question.name])):
            raise Refusal("invalid", f"{question.name} needs an answer.")
