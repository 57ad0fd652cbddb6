"""How long completed sessions took."""

import statistics

from retouchlab_server.recruiting.accounting.records import Records


def session_minutes(records: Records) -> list[float]:
    """How long each completed session took: by the platform's clock if it has one, as it judges pay by that."""
    minutes = []
    for account in records.accounts.values():
        submission, session = account.submission, account.session
        if account.completed and submission and submission.started_at and submission.completed_at:
            minutes.append((submission.completed_at - submission.started_at).total_seconds() / 60)
        elif session and session.completed_at:
            minutes.append((session.completed_at - session.started_at) / 60)
    return minutes


def median_minutes(records: Records) -> float | None:
    """The median of those times."""
    minutes = session_minutes(records)
    return statistics.median(minutes) if minutes else None
