"""The study's tables. Only Alembic revisions create them. Times are seconds since 1970, UTC."""

import time
from enum import StrEnum
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, CheckConstraint, Double, ForeignKey, ForeignKeyConstraint, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class State(StrEnum):
    """Whether newcomers are admitted. People who have begun can always finish."""

    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Status(StrEnum):
    """How far a session got."""

    ACTIVE = "active"
    COMPLETED = "completed"
    QUIT = "quit"
    WITHDRAWN = "withdrawn"


class Kind(StrEnum):
    """Why an item is presented. Only RATING counts toward its quota."""

    CALIBRATION = "calibration"
    PRACTICE = "practice"
    RATING = "rating"
    REPEAT = "repeat"
    CHECK = "check"
    GOLD = "gold"


class Action(StrEnum):
    """What the log of events records."""

    SET_STATE = "set state"
    SET_QUOTA = "set ratings_per_pair"
    ADD_PAIRS = "add pairs"
    RETIRE_PAIR = "retire pair"
    REOPEN_PLACE = "reopen place"
    EXPORT = "export"
    COPY = "copy study"
    RESTORE = "restore backup"
    ERASE = "erase participant"
    DESTROY_IDS = "destroy ids"


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, float: Double, dict[str, Any]: JSON(none_as_null=True)}


def one_of(column: str, choices: type[StrEnum]) -> CheckConstraint:
    """A constraint that keeps a column to an enumeration's values."""
    return CheckConstraint(f"{column} IN ({', '.join(repr(choice.value) for choice in choices)})", name=column)


class StudyRecord(Base):
    """The one row that describes the study."""

    __tablename__ = "study"
    __table_args__ = (CheckConstraint("id = 1", name="single_row"), one_of("state", State))

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, default=1)
    fingerprint: Mapped[str]
    simulated: Mapped[bool]
    state: Mapped[str] = mapped_column(default=State.OPEN)
    created_at: Mapped[float] = mapped_column(default=time.time)
    launch_settings: Mapped[dict[str, Any]]
    requested_protocol: Mapped[dict[str, Any]]  # Before it was shrunk to fit, for a larger study to inherit.
    planned_quota: Mapped[int]
    ids_destroyed_at: Mapped[float | None]
    # The options of `init` that later pairs are prepared with. Release 0.1.0 did not record them.
    max_side: Mapped[int | None]
    regions: Mapped[str | None]


class Pair(Base):
    """An item: two photos, or a single image, which has no `before`. Paths are relative to the study's folder."""

    __tablename__ = "pairs"
    __table_args__ = (
        CheckConstraint("width > 0 AND height > 0", name="size"),
        CheckConstraint("(retired_at IS NULL) = (retired_reason IS NULL)", name="retirement"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    item: Mapped[str] = mapped_column(unique=True)
    group: Mapped[str | None] = mapped_column("group_name")
    columns: Mapped[dict[str, Any]] = mapped_column(default=dict)  # The further columns of its table, as text.
    before: Mapped[str | None] = mapped_column(ForeignKey("files.path"))
    after: Mapped[str] = mapped_column(ForeignKey("files.path"))
    mask: Mapped[str | None] = mapped_column(ForeignKey("files.path"))
    person: Mapped[int | None]  # Whom to measure, counted from 1 at the left. None means whoever was retouched.
    subject_notes: Mapped[str | None]  # What `init` said of the people and the framing, a note a line.
    before_stimulus: Mapped[str | None] = mapped_column(ForeignKey("files.path"))
    after_stimulus: Mapped[str] = mapped_column(ForeignKey("files.path"))
    width: Mapped[int]
    height: Mapped[int]
    change: Mapped[float | None]
    rated: Mapped[bool] = mapped_column(default=True)  # False for a pair inherited only to calibrate.
    calibrates: Mapped[bool] = mapped_column(default=False, index=True)
    anchor: Mapped[bool] = mapped_column(default=False)
    retired_at: Mapped[float | None]
    retired_reason: Mapped[str | None]


class File(Base):
    """An image as it was when it joined the study."""

    __tablename__ = "files"

    path: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    modified_ns: Mapped[int] = mapped_column(BigInteger)


class Place(Base):
    """The trials that one observer is to do. It is free until a session holds it."""

    __tablename__ = "places"

    id: Mapped[int] = mapped_column(primary_key=True)
    arm: Mapped[str | None]
    trials: Mapped[list[list[int]]] = mapped_column(JSON)  # Each has one item's id, or two to compare.


class ShownText(Base):
    """One version of the consent form or the instructions."""

    __tablename__ = "texts"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    markdown: Mapped[str]


class Participation(Base):
    """One person's session, from the moment that they consent."""

    __tablename__ = "sessions"
    __table_args__ = (
        one_of("status", Status),
        CheckConstraint("status <> 'completed' OR completed_at IS NOT NULL", name="completion"),
        CheckConstraint("held_place_id IS NULL OR (NOT preview AND status IN ('active', 'completed'))", name="lease"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    observer: Mapped[str] = mapped_column(unique=True)
    person: Mapped[str | None]
    person_key: Mapped[str | None] = mapped_column(unique=True)
    attempt: Mapped[str | None]
    batch: Mapped[str | None]
    verified: Mapped[bool]
    browser_key: Mapped[str | None]
    preview: Mapped[bool]
    status: Mapped[str] = mapped_column(default=Status.ACTIVE, index=True)
    place_id: Mapped[int | None] = mapped_column(ForeignKey("places.id", ondelete="SET NULL"), index=True)
    held_place_id: Mapped[int | None] = mapped_column(ForeignKey("places.id"), unique=True)
    replaced: Mapped[bool] = mapped_column(default=False)  # Its place was reopened after screening.
    arm: Mapped[str | None]
    n_calibration: Mapped[int]  # The steps before the first trial: calibration and practice.
    n_steps: Mapped[int]
    consent: Mapped[str] = mapped_column(ForeignKey("texts.sha256"))
    instructions: Mapped[str] = mapped_column(ForeignKey("texts.sha256"))
    window_width: Mapped[int]
    window_height: Mapped[int]
    started_at: Mapped[float]
    last_seen_at: Mapped[float]
    completed_at: Mapped[float | None]
    answers_before: Mapped[dict[str, Any] | None]  # None until the first questionnaire arrives.
    answered_at: Mapped[float | None]
    answers: Mapped[dict[str, Any]] = mapped_column(default=dict)
    comment: Mapped[str] = mapped_column(default="")


class Step(Base):
    """One planned presentation in a session. Positions count from 1, and calibration comes first."""

    __tablename__ = "steps"
    __table_args__ = (one_of("kind", Kind), {"sqlite_with_rowid": False})

    session_id: Mapped[int] = mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    pair_id: Mapped[int] = mapped_column(ForeignKey("pairs.id"))
    second_pair_id: Mapped[int | None] = mapped_column(ForeignKey("pairs.id"))  # Compared with it, on the right.
    kind: Mapped[str]
    before_first: Mapped[bool]
    expected: Mapped[dict[str, Any] | None]  # The lowest and highest right answer, by question.


class Response(Base):
    """What happened at one step. A trigger refuses every update, so nothing can overwrite a rating."""

    __tablename__ = "responses"
    __table_args__ = (
        ForeignKeyConstraint(["session_id", "position"], ["steps.session_id", "steps.position"], ondelete="CASCADE"),
        CheckConstraint("response_ms >= 0", name="time"),
        {"sqlite_with_rowid": False},
    )

    session_id: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    answers: Mapped[dict[str, Any]]  # By question. Empty if the step was only viewed.
    trace: Mapped[dict[str, Any]]  # The display's own record.
    response_ms: Mapped[float]
    drawn_width: Mapped[float]
    drawn_height: Mapped[float]
    pixel_ratio: Mapped[float]
    focus_losses: Mapped[int]
    unfocused_ms: Mapped[float]
    received_at: Mapped[float]


class Barred(Base):
    """The keyed hash of someone who took part in an earlier study, and is kept out of this one."""

    __tablename__ = "barred"

    person_key: Mapped[str] = mapped_column(primary_key=True)


class Event(Base):
    """Something that the researcher did to the study."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[float] = mapped_column(default=time.time)
    action: Mapped[str]
    detail: Mapped[str] = mapped_column(default="")
