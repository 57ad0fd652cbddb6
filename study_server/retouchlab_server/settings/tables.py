"""What study.toml can say. The defaults are Kee and Farid's protocol; each description becomes a comment."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.settings_table import SettingsTable
from retouchlab_server.settings.design import Design
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.recruiting import RecruitingSettings

Label = Annotated[str, Field(max_length=200)]


class Enrolment(SettingsTable):
    """How many people take part, and how long a place is kept for each."""

    ratings_per_pair: int = Field(default=50, ge=1, le=5000, description="Observers who rate each pair.")
    idle_minutes: float = Field(
        default=30, gt=0, description="A place is offered again after this long without an answer."
    )
    max_minutes: float = Field(
        default=180, gt=0, description="A place is offered again this long after its session began."
    )
    per_address_per_hour: int = Field(
        default=20,
        ge=1,
        description="Most sessions begun from one network address in an hour, by links that prove nothing.",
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


class Question(SettingsTable):
    """One multiple-choice question."""

    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    text: str = Field(min_length=1, max_length=300)
    options: tuple[Label, ...] = Field(min_length=2, max_length=50)


class Questionnaire(SettingsTable):
    """Asked after the last trial. Every answer is optional."""

    comments: bool = Field(default=True, description="Offer a box for comments.")
    questions: tuple[Question, ...] = Field(
        default=(
            Question(name="age", text="Your age", options=("18-24", "25-34", "35-44", "45-54", "55-64", "65 or over")),
            Question(name="gender", text="Your gender", options=("Woman", "Man", "Non-binary", "Another")),
            Question(
                name="editing",
                text="How often do you edit photos?",
                options=("Never", "Sometimes", "Often", "For work"),
            ),
        ),
        max_length=30,
        description="Multiple-choice questions. The name heads the exported column.",
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({question.name for question in self.questions}) < len(self.questions):
            raise ValueError("two questions have the same name; rename one")
        return self


class Settings(SettingsTable):
    """Settings of this study. Restart the server after a change."""

    title: str = Field(default="Photo comparison study", min_length=1, max_length=120, description="Heads every page.")
    contact: str = Field(
        default="", max_length=200, description="Your email address, shown on participants' last page and on errors."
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
