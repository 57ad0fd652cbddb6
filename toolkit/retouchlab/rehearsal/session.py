"""A session's answers, its photos, and the time that they take to arrive."""

import hashlib
import time

from sqlalchemy import select

from retouchlab.rehearsal.findings import Verdict, passed, stop, warning
from retouchlab.rehearsal.site import Site
from retouchlab_inputs.errors import counted
from retouchlab_server.storage.models import File
from retouchlab_server.study.photos import check_images

SLOW_MEGABITS, USUAL_MEGABITS = 5, 20  # A second, for a participant's line.
LONGEST_DOWNLOAD_SECONDS = 60


def check_photos(site: Site) -> Verdict:
    with site.study.database.read() as db:
        check_images(db, site.study.folder)
    return passed("Every photo is in the study's folder, as it was added.")


def check_session(site: Site) -> Verdict:
    return passed(f"A preview of {counted(site.preview.steps, 'step')} was completed and stored, and then deleted.")


def check_download(site: Site) -> Verdict:
    with site.study.database.read() as db:
        files = db.scalars(select(File).where(File.path.in_(site.preview.images))).all()
    size, fetched, start = sum(file.size for file in files), 0, time.monotonic()
    for file in files:
        response = site.client.get(file.path)
        if not response.is_success:
            return stop(
                f"{site.address}/{file.path} does not arrive (status {response.status_code}). Have the proxy pass on "
                "everything under stimuli/, with no limit on the rate of requests, and give each server all the photos."
            )
        if hashlib.sha256(response.content).hexdigest() != file.sha256:
            return stop(
                f"{site.address}/{file.path} is not the photo that was added, so people would rate something else. "
                "Turn off the proxy's image optimisation, and give each server the study's own stimuli folder."
            )
        fetched += file.size
        if time.monotonic() - start > LONGEST_DOWNLOAD_SECONDS:
            break
    return _judge_download(size, (time.monotonic() - start) * size / fetched, site.recruiting.minutes)


def _judge_download(size: int, seconds: float, session_minutes: int) -> Verdict:
    """Photos are fetched ahead, so nobody waits while they come faster than they are looked at."""
    slow, usual = (size * 8 / (megabits * 1e6) / 60 for megabits in (SLOW_MEGABITS, USUAL_MEGABITS))
    facts = (
        f"A session downloads {size / 1e6:,.1f} MB, which took {seconds:,.1f} seconds from here, and takes "
        f"{slow:,.1f} minutes on a slow line of {SLOW_MEGABITS} Mbit/s."
    )
    if max(slow, seconds / 60) < session_minutes / 2:
        return passed(facts)
    level = stop if max(usual, seconds / 60) > session_minutes else warning
    cure = "Use a server with a faster line" if seconds / 60 > slow else "Make the study again with a lower --max-side"
    return level(f"{facts} In a session of {counted(session_minutes, 'minute')}, people would wait for photos. {cure}.")
