"""The platform that a study's settings name."""

from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.recruiting.platforms.base import Platform
from retouchlab_server.study import Study

PAYOUTS_FOLDER = "payouts"


def open_platform(study: Study) -> Platform:
    """The study's platform. Each client is imported only when it is needed."""
    settings = study.settings.recruiting
    admission = admission_for(settings, study.secret)
    match settings.platform:
        case "prolific":
            from retouchlab_server.recruiting.platforms.prolific import Prolific

            return Prolific(admission, study.language)
        case "mturk":
            from retouchlab_server.recruiting.platforms.mturk import MTurk

            return MTurk(admission)
        case "sona":
            from retouchlab_server.recruiting.platforms.sona import Sona

            return Sona(admission)
        case _:
            from retouchlab_server.recruiting.platforms.by_hand import ByHand

            return ByHand(admission, study.folder / PAYOUTS_FOLDER)
