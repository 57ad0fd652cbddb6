"""The admission of the platform that a study's settings name."""

from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.admission.link import ConnectAdmission, LinkAdmission, SonaAdmission
from retouchlab_server.recruiting.admission.mturk import MTurkAdmission
from retouchlab_server.recruiting.admission.prolific import ProlificAdmission
from retouchlab_server.settings.recruiting import RecruitingSettings

BY_PLATFORM: dict[str, type[Admission]] = {
    "link": LinkAdmission,
    "connect": ConnectAdmission,
    "sona": SonaAdmission,
    "mturk": MTurkAdmission,
    "prolific": ProlificAdmission,
}


def admission_for(settings: RecruitingSettings, secret: str) -> Admission:
    """Platforms share parameter names, so the settings choose, and nothing is guessed from a link."""
    return BY_PLATFORM[settings.platform](settings, secret)
