"""What study.toml can say. The defaults are Kee and Farid's protocol; each description becomes a comment."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.settings_table import SettingsTable, plain_word
from retouchlab_server.settings.design import Design
from retouchlab_server.settings.recruiting import RecruitingSettings

Label = Annotated[str, Field(max_length=200)]
FirstImage = Annotated[Literal["before", "after", "random"], BeforeValidator(plain_word)]


class Protocol(SettingsTable):
    """What a participant sees and does. This table is fixed once the first rating is stored."""

    calibration_pairs: int = Field(
        default=20, ge=0, le=500, description="Pairs viewed first, unrated, to learn the range."
    )
    calibration_items: tuple[str, ...] = Field(
        default=(),
        max_length=500,
        description="Your own list of those pairs, by name. Empty picks them across the range.",
    )
    trials: int = Field(default=70, ge=1, le=2000, description="Rated trials in a session, repeats included.")
    repeated_pairs: int = Field(default=5, ge=0, description="Pairs shown more than once, to measure consistency.")
    showings: int = Field(default=3, ge=2, le=10, description="Times that each repeated pair is shown.")
    attention_checks: int = Field(default=0, ge=0, le=20, description="Extra trials that say which answer to give.")
    question: str = Field(
        default="How different does the person look between the two photos?",
        min_length=1,
        max_length=300,
        description="Asked on every trial.",
    )
    scale_min: int = Field(default=1, ge=-10, le=10, description="Lowest answer.")
    scale_max: int = Field(default=5, ge=-10, le=10, description="Highest answer.")
    scale_labels: tuple[Label, ...] = Field(
        default=("Very similar", "Very different"), description="Labels of the two ends, or of every answer."
    )
    first_image: FirstImage = Field(default="before", description='Shown first: "before", "after" or "random".')
    label_images: bool = Field(default=False, description='Write "Before" or "After" beside the photo.')

    @property
    def distinct_pairs(self) -> int:
        """Different pairs in one session: the size of a place."""
        return self.trials - self.repeated_pairs * (self.showings - 1)

    @property
    def scale(self) -> dict[int, str]:
        """Each answer with its label, which may be empty."""
        answers = range(self.scale_min, self.scale_max + 1)
        if len(self.scale_labels) == len(answers):
            return dict(zip(answers, self.scale_labels, strict=True))
        return dict.fromkeys(answers, "") | dict(zip((answers[0], answers[-1]), self.scale_labels, strict=True))

    def fitted_to(self, n_pairs: int) -> Self:
        """This protocol, with sessions shortened if the study has too few pairs to fill them."""
        if n_pairs >= self.distinct_pairs:
            return self
        repeated = min(self.repeated_pairs, n_pairs // 4)
        if n_pairs + repeated * (self.showings - 1) < 2 * self.showings:
            repeated = 0
        return self.model_copy(update={"trials": n_pairs + repeated * (self.showings - 1), "repeated_pairs": repeated})

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        least = max(self.repeated_pairs, 2) * self.showings
        if self.repeated_pairs and self.trials < least:
            raise ValueError(
                f"trials is {self.trials}, but showing {self.repeated_pairs} repeated_pairs {self.showings} times, "
                f"never in a row, takes at least {least}; raise trials or lower repeated_pairs"
            )
        answers = self.scale_max - self.scale_min + 1
        if not 2 <= answers <= 11:
            raise ValueError("scale_max must be from 1 to 10 above scale_min")
        if len(self.scale_labels) not in (2, answers):
            raise ValueError(f"scale_labels needs 2 labels, for the ends, or {answers}, one for each answer")
        return self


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
