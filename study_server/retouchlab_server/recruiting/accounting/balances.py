"""What one person is owed: the only place where that is worked out.

The reward can reach a person in two ways. The platform pays all of it when a submission is approved, and does so once
however often it is told to. Or we pay it, or part of it, separately, which the platform knows nothing about.

Any submission but a returned one may yet be approved without us: one that timed out can still be submitted, one that
awaits review is approved automatically in the end, and a rejection can be overturned. So nothing is paid separately
until every submission is returned, and nothing is approved once anything was paid separately.
"""

from dataclasses import dataclass

from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.money import to_minor
from retouchlab_server.recruiting.platforms.base import Submission, SubmissionStatus
from retouchlab_server.recruiting.tables import DONE, IN_DOUBT, SENDABLE, TOWARD_REWARD, LedgerEntry, PaymentKind
from retouchlab_server.settings.recruiting import RecruitingSettings
from retouchlab_server.study import Study


@dataclass(frozen=True)
class Balance:
    """A person's reward, and the sums that have or may have gone toward it. Bonuses for other reasons are left out."""

    reward: int
    approved: int
    paid_separately: int
    may_yet_be_approved: list[Submission]
    is_in_doubt: bool
    is_settled: bool

    @property
    def received(self) -> int:
        """What they have had."""
        return self.approved + self.paid_separately

    @property
    def outstanding(self) -> int:
        """What is left of the reward."""
        return max(0, self.reward - self.received)

    @property
    def would_overpay(self) -> list[Submission]:
        """The submissions whose approval would take them past the reward."""
        return self.may_yet_be_approved if self.received else []


def balance_of(account: Account, settings: RecruitingSettings) -> Balance:
    """The balance by both sides' records. The reward is the one that their listing promised, if there is one."""
    submissions = account.submissions if settings.keeps_records else []
    reward = account.submission.reward if account.submission else to_minor(settings.reward)
    sent = [entry for entry in account.entries if entry.kind in TOWARD_REWARD and entry.state not in SENDABLE]
    approved = max(
        sum(each.reward for each in submissions if each.status is SubmissionStatus.APPROVED),
        sum(entry.amount for entry in sent if _is_approval(entry) and entry.state in DONE),
    )
    separately = sum(entry.amount for entry in sent if not _is_approval(entry))
    is_in_doubt = any(entry.state in IN_DOUBT for entry in sent)
    is_covered = 0 < reward <= approved + separately and not is_in_doubt
    return Balance(
        reward=reward,
        approved=approved,
        paid_separately=separately,
        may_yet_be_approved=[
            each for each in submissions if each.status not in (SubmissionStatus.APPROVED, SubmissionStatus.RETURNED)
        ],
        is_in_doubt=is_in_doubt,
        is_settled=is_covered or any(entry.kind == PaymentKind.REWARD and entry.state in DONE for entry in sent),
    )


def rewards_are_owed(settings: RecruitingSettings) -> bool:
    """False for a study of volunteers."""
    return settings.reward > 0 or settings.platform in ("prolific", "mturk", "sona")


def pays_people(study: Study) -> bool:
    """False for volunteers and for simulated observers."""
    return rewards_are_owed(study.settings.recruiting) and not study.simulated


def _is_approval(entry: LedgerEntry) -> bool:
    """A reward that the researcher paid in some other way is entered as paid, and at no cost."""
    return not entry.as_bonus and (entry.cost > 0 or entry.state not in DONE)
