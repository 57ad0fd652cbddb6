"""What study.toml can say. The defaults are Kee and Farid's protocol; each description becomes a comment."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.settings_table import SettingsTable
from retouchlab_server.locales import N_
from retouchlab_server.locales.catalogues import language_code
from retouchlab_server.settings.design import Design
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.questionnaire import Questionnaire
from retouchlab_server.settings.recruiting import RecruitingSettings

Label = Annotated[str, Field(max_length=200)]


class Enrolment(SettingsTable):
    """How many people take part, and how long a place is kept for each."""

    ratings_per_pair: int = Field(
        default=50, ge=1, le=5000, description="Observers who rate each pair, in each arm. At most 5,000."
    )
    idle_minutes: float = Field(
        default=30,
        gt=0,
        description="A place is offered again after this long without an answer. Its holder can still finish.",
    )
    max_minutes: float = Field(
        default=180, gt=0, description="A place is offered again this long after its session began."
    )
    per_address_per_hour: int = Field(
        default=20,
        ge=1,
        description="Most sessions begun from one network address in an hour, by links that prove nothing. "
        "Raise it for a classroom.",
    )
    max_in_progress: int = Field(default=200, ge=1, description="Most sessions under way at once, by such links.")
    resume_by_id: bool = Field(
        default=False,
        description="Let a bare id reopen its session in another browser. Only for ids that nobody can guess.",
    )


class Device(SettingsTable):
    """Who is asked to come back on a larger screen. Phones hide skin smoothing."""

    min_width: int = Field(default=900, ge=0, description="Least width of the browser window, in CSS pixels.")
    min_height: int = Field(default=500, ge=0, description="Least height of the browser window.")
    allow_touch_only: bool = Field(default=False, description="Admit phones and tablets that are large enough.")


class Settings(SettingsTable):
    """Settings of this study. Restart the server after a change. Only [protocol] and [design] become fixed."""

    title: str = Field(
        default=N_("Photo comparison study"), min_length=1, max_length=120, description="Heads every page."
    )
    language: Annotated[str, BeforeValidator(language_code)] = Field(
        default="en",
        description="Of all that participants read: en, de, fr, es, pt, zh, ja, ar, or your own.",
    )
    contact: str = Field(
        default="",
        max_length=200,
        description="Your email address, shown on participants' last page and on errors. "
        "Without it, those pages offer the consent form.",
    )
    database_url: str = Field(
        default="",
        pattern=r"^(postgres(ql)?(\+psycopg)?://.*)?$",
        description="Empty for SQLite, or postgresql://user@host/name. RETOUCHLAB_DATABASE_URL overrides it.",
    )
    protocol: Protocol = Protocol()
    design: Design = Design()
    enrolment: Enrolment = Enrolment()
    device: Device = Device()
    questionnaire: Questionnaire = Questionnaire()
    screening: Thresholds = Thresholds()
    recruiting: RecruitingSettings = RecruitingSettings()

    @model_validator(mode="after")
    def _comparisons_can_be_shown(self) -> Self:
        if self.design.compare_within:
            if self.protocol.display != "side_by_side":
                raise ValueError('design.compare_within needs display = "side_by_side"')
            if self.protocol.label_images or self.protocol.first_image != "before":
                raise ValueError("design.compare_within shows no before photo; delete first_image and label_images")
        return self
