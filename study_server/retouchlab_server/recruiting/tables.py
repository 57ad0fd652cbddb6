"""Recruiting's tables. People appear in them as keyed hashes, which outlive the erasure of their ids."""

from enum import StrEnum

from sqlalchemy import BigInteger, CheckConstraint
from sqlalchemy.orm import Mapped, mapped_column

from retouchlab_server.storage.models import Base, one_of


class PaymentKind(StrEnum):
    """What money was spent on."""

    PLACES = "places"
    REWARD = "reward"
    BONUS = "bonus"
    STRANDED = "stranded"
    FLOOR = "floor"


class PaymentState(StrEnum):
    """What is known of a payment. Only one that is planned, failed or was cleared may be sent."""

    PLANNED = "planned"
    SENDING = "sending"  # Under way, or the command died.
    UNKNOWN = "unknown"
    ACCEPTED = "accepted"  # The platform took the order, and its records have yet to show it.
    PAID = "paid"
    FAILED = "failed"
    HELD = "held"  # Not sent, because the platform shows a bonus that might be this one.
    CLEARED = "cleared"  # Held, until the researcher said that it is another.


TOWARD_REWARD = (PaymentKind.REWARD, PaymentKind.STRANDED)
SENDABLE = (PaymentState.PLANNED, PaymentState.FAILED, PaymentState.CLEARED)
IN_DOUBT = (PaymentState.SENDING, PaymentState.UNKNOWN, PaymentState.HELD)
MAYBE_SENT = (PaymentState.ACCEPTED, PaymentState.UNKNOWN, PaymentState.SENDING)
DONE = (PaymentState.ACCEPTED, PaymentState.PAID)


class LedgerEntry(Base):
    """One payment or order. The key derives from who is paid and what for, so a second one cannot be entered."""

    __tablename__ = "recruit_ledger"
    __table_args__ = (
        one_of("kind", PaymentKind),
        one_of("state", PaymentState),
        CheckConstraint("amount >= 0 AND cost >= 0", name="amounts"),
    )

    key: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    payee: Mapped[str]  # Empty for places.
    label: Mapped[str]  # The reason given, or for places the service's address.
    as_bonus: Mapped[bool]
    amount: Mapped[int] = mapped_column(BigInteger)
    cost: Mapped[int] = mapped_column(BigInteger)
    # How many places, or unexplained bonuses of this amount, the platform had before. One more proves delivery.
    baseline: Mapped[int]
    listing: Mapped[str]
    state: Mapped[str]
    note: Mapped[str]
    updated_at: Mapped[float]


class Completion(Base):
    """Proof of completed work whose session was erased or lost its id."""

    __tablename__ = "recruit_completions"

    payee: Mapped[str] = mapped_column(primary_key=True)
    # Kept only until they are paid, and only where no platform can tell us the id again.
    person: Mapped[str | None]


class ExplainedReturn(Base):
    """The keyed hash of a submission whose return is no withdrawal."""

    __tablename__ = "recruit_explained_returns"

    key: Mapped[str] = mapped_column(primary_key=True)


class Incident(Base):
    """A time when a watching sync found the server down, or too many people dropping out."""

    __tablename__ = "recruit_incidents"

    started_at: Mapped[float] = mapped_column(primary_key=True)
    ended_at: Mapped[float]
    is_outage: Mapped[bool]
