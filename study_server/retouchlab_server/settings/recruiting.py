"""The `[recruiting]` table of study.toml. Credentials are never settings: they come from the environment."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from retouchlab_inputs.settings_table import SettingsTable, plain_word
from retouchlab_server.locales import N_

MAXIMUM_AMOUNT = 10_000_000
TYPED_AMOUNT = r"[0-9]{1,7}(?:[.,][0-9]{1,2})?|[.,][0-9]{1,2}"

PROLIFIC_TOKEN_VARIABLE = "PROLIFIC_API_TOKEN"
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


def _check_address(address: str) -> str:
    parts = urlsplit(address)
    is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS)
    if address and not (is_safe and parts.hostname and parts.port != 0):  # Reading the port checks it.
        raise ValueError("must be a whole address that starts with https://")
    return address


def _check_base_address(address: str) -> str:
    if set("?#@; ") & set(address):
        raise ValueError("must be a plain address, with no query, password or space")
    return _check_address(address).rstrip("/")


def _matching(pattern: str, cure: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(cure)
        return text

    return check


_check_amount = _matching(TYPED_AMOUNT, "write it as a plain number, such as 4.50 or 1800")


def _typed_amount(amount: object) -> object:
    return _check_amount(amount.strip()).replace(",", ".") if isinstance(amount, str) else amount


Address = Annotated[str, AfterValidator(_check_address)]
BaseAddress = Annotated[str, AfterValidator(_check_base_address)]
Amount = Annotated[Decimal, Field(ge=0, lt=MAXIMUM_AMOUNT, decimal_places=2), BeforeValidator(_typed_amount)]
Capitals = Annotated[str, AfterValidator(str.upper)]
Currency = Annotated[Capitals, AfterValidator(_matching("[A-Z]{3}", "must be three letters, such as GBP"))]
Country = Annotated[Capitals, AfterValidator(_matching("[A-Z]{2}", "must be two letters, such as GB"))]
ProlificId = Annotated[str, AfterValidator(_matching(r"[\w-]*", "must be the id alone, without the address around it"))]
PlatformName = Annotated[Literal["link", "prolific", "mturk", "connect", "sona"], BeforeValidator(plain_word)]


class ProlificSettings(SettingsTable):
    """Prolific. The API token is read from PROLIFIC_API_TOKEN."""

    project: ProlificId = Field(
        default="", description="Id of the Prolific project. With it, the currency and funds are checked."
    )
    signed_links: bool = Field(default=False, description="Have Prolific sign each entry link (some workspaces only).")
    filter_set: ProlificId = Field(
        default="", description="Id of a filter set saved on Prolific, to choose who may take part."
    )
    exclude_studies: tuple[ProlificId, ...] = Field(
        default=(), description="Prolific studies whose participants are kept out."
    )
    api_url: BaseAddress = Field(default="https://api.prolific.com", description="Address of Prolific's API.")
    app_url: BaseAddress = Field(
        default="https://app.prolific.com", description="Where participants are sent at the end."
    )


class MTurkSettings(SettingsTable):
    """Mechanical Turk, which Amazon closed in 2026, or a compatible service. Keys are read from AWS_* variables."""

    sandbox: bool = Field(default=False, description="Use Amazon's sandbox.")
    endpoint: BaseAddress = Field(
        default="", description="Requester API of a compatible service, in place of Amazon's."
    )
    worker_site: BaseAddress = Field(
        default="", description="That service's site: it frames the study and takes submissions."
    )
    min_approval_percent: int = Field(default=95, ge=0, le=100, description="Least share of a worker's HITs approved.")
    min_approved_hits: int = Field(default=100, ge=0, description="Least number of approved HITs.")
    countries: tuple[Country, ...] = Field(
        default=(), max_length=30, description='Countries allowed, such as ["US", "GB"]. Empty allows all.'
    )
    masters: bool = Field(default=False, description="Masters only, for 5 points more in fees.")
    adult_content: bool = Field(default=False, description="Only workers who agreed to see adult content.")
    lifetime_days: int = Field(default=7, ge=1, le=365, description="How long a HIT stays on offer.")

    @model_validator(mode="after")
    def _needs_both_addresses(self) -> Self:
        if bool(self.endpoint) != bool(self.worker_site):
            raise ValueError("a compatible service needs both endpoint and worker_site")
        return self


class LinkSettings(SettingsTable):
    """Entry by link, for a lab, CloudResearch Connect or any other pool."""

    access: Annotated[Literal["id", "personal", "open"], BeforeValidator(plain_word)] = Field(
        default="id",
        description='"id": any id in the link. "personal": only links that you made. "open": no id needed.',
    )
    parameter: str = Field(default="participant", pattern=r"^[\w.-]+$", description="Name of the id in the link.")
    completion_code: str = Field(default="", description="One code for everyone. Empty gives each person their own.")
    completion_url: Address = Field(default="", description="Where finishers go. May hold {participant} and {code}.")
    no_consent_url: Address = Field(default="", description="Where those who decline go.")
    wrong_device_url: Address = Field(default="", description="Where those with too small a screen go.")
    fee_percent: Annotated[Decimal, Field(ge=0, le=200, decimal_places=2)] = Field(
        default=Decimal(0), description="The pool's fee, for quotes. Connect: 25 for academics (assumed if 0), else 40."
    )


class SonaSettings(SettingsTable):
    """Sona Systems. The credit token is read from SONA_CREDIT_TOKEN."""

    site: BaseAddress = Field(default="", description="Such as https://school.sona-systems.com.")
    experiment_id: int = Field(default=0, ge=0, description="The number in the completion address that Sona shows.")


class RecruitingSettings(SettingsTable):
    """Where participants come from and what they are paid."""

    platform: PlatformName = Field(default="link", description='"link", "prolific", "connect", "sona" or "mturk".')
    public_url: BaseAddress = Field(
        default="", description="The https:// address at which participants reach this study."
    )
    title: str = Field(
        default=N_("Rate how much photos were retouched"), max_length=128, description="Title on the platform."
    )
    description: str = Field(
        default=N_("Compare photos of people before and after retouching, and rate how much each was changed."),
        max_length=1500,
        description="Description on the platform.",
    )
    reward: Amount = Field(default=Decimal(0), description="Pay for one completed session, such as 4.50.")
    currency: Currency = Field(default="USD", description="Currency of your platform account: USD or GBP on Prolific.")
    minutes: int = Field(default=20, ge=1, le=600, description="How long a session takes. Time a pilot to find out.")
    budget: Amount = Field(default=Decimal(0), description="Most to spend in all, fees included. 0 sets no limit.")
    first_wave: int = Field(default=9, ge=1, description="Places offered at launch, so that a mistake stays cheap.")
    desktop_only: bool = Field(default=True, description="List the study for desktop and laptop computers only.")
    content_warning: str = Field(
        default=N_("Shows retouched photos of faces and bodies, which may affect people concerned about body image."),
        max_length=400,
        description="Shown on the platform before anyone starts. Empty for none.",
    )
    max_dropout_share: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="A watching sync pauses when more of the latest sessions than this are abandoned.",
    )
    prolific: ProlificSettings = ProlificSettings()
    mturk: MTurkSettings = MTurkSettings()
    link: LinkSettings = LinkSettings()
    sona: SonaSettings = SonaSettings()

    @property
    def keeps_records(self) -> bool:
        """Whether the platform sells us places, and shows us its submissions."""
        return self.platform in ("prolific", "mturk")
