"""The [protocol] table of study.toml."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, field_validator, model_validator

from retouchlab_inputs.settings_table import SettingsTable, plain_word
from retouchlab_server.locales import N_
from retouchlab_server.trials import plugins
from retouchlab_server.trials.display import Display
from retouchlab_server.trials.question import Label, TrialQuestion
from retouchlab_server.trials.responses.scale import Scale

SHORT_FORM = ("question", "scale_min", "scale_max", "scale_labels")
DISPLAY_SETTINGS = ("first_image", "label_images", "image_labels")


def _as_its_kind(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    response = plain_word(entry.get("response", "scale"))
    return plugins.find("responses", response).kind.model_validate(entry | {"response": response})


FirstImage = Annotated[Literal["before", "after", "random"], BeforeValidator(plain_word)]
AnyQuestion = Annotated[SerializeAsAny[TrialQuestion], BeforeValidator(_as_its_kind)]


class Protocol(SettingsTable):
    """What a participant sees and does. This table is fixed once the first rating is stored."""

    display: Annotated[str, BeforeValidator(plain_word)] = Field(
        default="toggle", description='How an item is shown: "toggle", "side_by_side" or "single".'
    )
    calibration_pairs: int = Field(
        default=20, ge=0, le=500, description="Pairs viewed first, unrated, to learn the range."
    )
    calibration_items: tuple[str, ...] = Field(
        default=(),
        max_length=500,
        description="Your own list of those pairs, by name. Empty picks them across the range.",
    )
    trials: int = Field(
        default=70,
        ge=1,
        le=2000,
        description="Rated trials in a session, repeats included. `init` lowers it if the items are too few.",
    )
    repeated_pairs: int = Field(default=5, ge=0, description="Pairs shown more than once, to measure consistency.")
    showings: int = Field(default=3, ge=2, le=10, description="Times that each repeated pair is shown.")
    attention_checks: int = Field(
        default=0,
        ge=0,
        le=20,
        description="Extra trials, spread through the session, that say which answer to give.",
    )
    practice_items: tuple[str, ...] = Field(
        default=(),
        max_length=100,
        description="Items answered first, with feedback, by name. Their table needs a column called answer.",
    )
    gold_items: tuple[str, ...] = Field(
        default=(),
        max_length=100,
        description="Items with such a known answer that are hidden among the trials, to screen observers.",
    )
    least_seconds: float = Field(default=0, ge=0, le=600, description="Time for which each item must be viewed.")
    rated: bool = Field(default=True, description="False if items are only viewed, with no question.")
    questions: tuple[AnyQuestion, ...] = Field(
        default=(),
        max_length=10,
        description="Asked of each item, as {name, text, response}. See docs/reference/trials.md.",
    )
    question: str = Field(
        default=N_("How different does the person look between the two photos?"),
        min_length=1,
        max_length=300,
        description="Asked on every trial, if there is no list of questions.",
    )
    scale_min: int = Field(default=1, ge=-10, le=10, description="Lowest answer.")
    scale_max: int = Field(default=5, ge=-10, le=10, description="Highest answer.")
    scale_labels: tuple[Label, ...] = Field(
        default=(N_("Very similar"), N_("Very different")), description="Labels of the two ends, or of every answer."
    )
    first_image: FirstImage = Field(
        default="before", description='First, or on the left: "before", "after" or "random".'
    )
    label_images: bool = Field(default=False, description='Write "Before" or "After" beside the photo.')
    image_labels: tuple[Label, ...] = Field(
        default=(), description='Two words to write in their place, such as ["Reference", "Test"].'
    )

    @property
    def asked(self) -> tuple[TrialQuestion, ...]:
        """The questions in force, in whichever form they were written."""
        if self.questions or not self.rated:
            return self.questions
        scale = {"min": self.scale_min, "max": self.scale_max, "labels": self.scale_labels}
        return (Scale.model_validate({"name": "rating", "text": self.question, "response": "scale"} | scale),)

    @property
    def shown_by(self) -> Display:
        """The display's plugin."""
        display: Display = plugins.find("displays", self.display).kind()
        return display

    @property
    def unused_keys(self) -> dict[str, str]:
        """The keys that cannot apply, each with the reason."""
        unused = {key: f'display is "{self.display}"' for key in DISPLAY_SETTINGS if key not in self.shown_by.settings}
        if not self.label_images:
            unused.setdefault("image_labels", "label_images is false")
        if self.questions:
            unused |= dict.fromkeys(SHORT_FORM, "there is a list of questions")
        if not self.rated:
            about_answers = (*SHORT_FORM, "questions", "attention_checks", "practice_items", "gold_items")
            unused |= dict.fromkeys(about_answers, "rated is false")
        return unused

    @property
    def distinct_pairs(self) -> int:
        """Different pairs in one session: the size of a place."""
        return self.trials - self.repeated_pairs * (self.showings - 1)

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

    @field_validator("display")
    @classmethod
    def _display_exists(cls, name: str) -> str:
        name = name.replace("-", "_").replace(" ", "_")
        plugins.find("displays", name)
        return name

    @model_validator(mode="after")
    def _everything_applies(self) -> Self:
        for key, reason in self.unused_keys.items():
            if getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"{key} cannot apply, because {reason}; delete it")
        if len({question.name.casefold() for question in self.questions}) < len(self.questions):
            raise ValueError("two questions have the same name; rename one")
        for question in self.questions:
            if question.picks_image and self.display != "side_by_side":
                raise ValueError(f'{question.name} chooses an image; give it options, or set display = "side_by_side"')
        if len(self.image_labels) not in (0, 2):
            raise ValueError("image_labels needs two labels: one for the before photo, and one for the after photo")
        known = [item.casefold() for item in (*self.practice_items, *self.gold_items)]
        if twice := [item for item in known if known.count(item) > 1]:
            raise ValueError(f"practice_items and gold_items name {twice[0]} twice; name it once")
        return self
