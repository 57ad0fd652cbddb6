"""What a participant's browser may send, and the refusals that it may get."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, model_validator

from retouchlab_server.locales import N_
from retouchlab_server.recruiting.admission.base import Entrant
from retouchlab_server.trials.display import Milliseconds

MAX_COMMENT = 5000

Answer = Annotated[float, AfterValidator(lambda number: int(number) if number.is_integer() else number)]
Pixels = Annotated[float, Field(ge=0, le=100_000)]
NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store it.
ShortText = Annotated[str, Field(max_length=4096, pattern=NO_NUL)]
BrowserKey = Annotated[str, Field(min_length=16, max_length=128, pattern=r"^[A-Za-z0-9_-]+$")]

REFUSALS = {
    "full": (409, N_("Thank you for your interest. Every place in this study is taken at the moment.")),
    "paused": (409, N_("This study is paused for now. Thank you for your patience, and please try again later.")),
    "closed": (409, N_("This study has ended. Thank you for your interest.")),
    "took_part": (409, N_("You have already taken part in this study, or in one like it. Thank you!")),
    "elsewhere": (
        409,
        N_(
            "This participant id is already in use in another browser. Please open your link in that browser, or "
            "ask the researcher for a link that continues your session."
        ),
    ),
    "busy": (429, N_("Many people are starting this study right now. Please try again in a few minutes.")),
    "wrong_device": (409, N_("This study needs a desktop or laptop computer, with a large enough window.")),
    "consent_changed": (409, N_("The consent form has just been updated. Please reload the page, and read it again.")),
    "bad_link": (403, N_("This link is not valid, or has expired. Please open the study from your invitation.")),
    "no_session": (401, N_("This session was not found. Please open the study from your invitation.")),
    "ended": (409, N_("You have left this study, so no more answers are stored.")),
    "incomplete": (409, N_("Some of your answers have not reached us yet.")),
    "invalid": (400, N_("This request is not valid.")),
}


class Refusal(Exception):
    """A request that cannot be granted, with words for the participant. An `entrant` is sent back to their platform."""

    def __init__(self, reason: str, message: str = "", entrant: Entrant | None = None) -> None:
        self.reason, self.entrant = reason, entrant
        self.status, standard = REFUSALS[reason]
        self.message = message or standard
        super().__init__(self.message)


class _Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class EnterRequest(_Message):
    """The parameters of the link that was followed, and a random key that this browser keeps."""

    link: dict[ShortText, ShortText] = Field(max_length=40)
    key: BrowserKey


class Window(_Message):
    """The browser's window."""

    width: int = Field(ge=0, le=100_000)
    height: int = Field(ge=0, le=100_000)
    touch_only: bool = False


class ConsentRequest(_Message):
    """An adult's consent to the text with this hash."""

    ticket: ShortText
    key: BrowserKey
    consent: ShortText
    adult: Literal[True]
    window: Window


class DeclineRequest(_Message):
    """Leaving before consent, of which nothing is stored."""

    ticket: ShortText
    reason: Literal["no_consent", "wrong_device"]


class SentResponse(_Message):
    """One step's record. Times run from the first paint of the photo, on the browser's monotonic clock."""

    position: int = Field(ge=1, le=10_000)
    answers: dict[str, Answer] = Field(default_factory=dict)
    trace: dict[str, Any] = Field(default_factory=dict)
    response_ms: Milliseconds
    drawn_width: Pixels
    drawn_height: Pixels
    pixel_ratio: float = Field(gt=0, le=100)
    focus_losses: int = Field(0, ge=0, le=1_000_000)
    unfocused_ms: Milliseconds = 0

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, sent: Any) -> Any:
        """A page of release 0.1.0 sends `rating` and `toggle_ms`, and may have them queued."""
        if not isinstance(sent, dict) or "answers" in sent or "trace" in sent or "toggle_ms" not in sent:
            return sent
        rest = dict(sent)
        rating, trace = rest.pop("rating", None), {"toggle_ms": rest.pop("toggle_ms")}
        return rest | {"answers": {} if rating is None else {"rating": rating}, "trace": trace}


class SaveRequest(_Message):
    """Some responses, in any order."""

    responses: list[SentResponse] = Field(min_length=1, max_length=200)


class QuestionnaireRequest(_Message):
    """The questionnaire before or after the trials."""

    when: Literal["before", "after"] = "after"
    answers: dict[ShortText, JsonValue] = Field(default_factory=dict, max_length=100)
    comment: str = Field("", max_length=MAX_COMMENT, pattern=NO_NUL)


class QuitRequest(_Message):
    """Leaving early. `withdraw` also deletes everything that was answered."""

    withdraw: bool
