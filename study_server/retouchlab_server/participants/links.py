"""The addresses that a researcher hands out or opens."""

from retouchlab_server.recruiting.admission.choosing import admission_for
from retouchlab_server.study import Study
from retouchlab_server.study.administration import find_session


def study_links(study: Study, base: str) -> dict[str, str]:
    """The entry link for participants, and the researcher's two secret ones."""
    recruiting = study.settings.recruiting.model_copy(update={"public_url": base})
    return {
        "participants": admission_for(recruiting, study.secret).entry_url(),
        "preview": f"{base}/?preview={study.keys.preview}",
        "dashboard": f"{base}/dashboard/#{study.keys.dashboard}",
    }


def session_link(study: Study, base: str, who: str) -> str:
    """The link that continues one person's session in any browser."""
    with study.database.read() as db:
        return f"{base}/#token={study.keys.token(find_session(db, study, who).observer)}"
