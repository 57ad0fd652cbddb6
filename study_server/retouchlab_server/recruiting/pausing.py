"""Pausing, resuming and stopping the study on its platform."""

from collections.abc import Collection

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.accounting.records import known_listings
from retouchlab_server.recruiting.clients.calls import PlatformError, Refused
from retouchlab_server.recruiting.platforms.base import ListingState, Platform
from retouchlab_server.recruiting.platforms.choosing import open_platform
from retouchlab_server.recruiting.readiness import check_ready
from retouchlab_server.storage.models import State
from retouchlab_server.study import Study
from retouchlab_server.study.administration import set_state

MOVES = {
    State.OPEN: ("resumed", ListingState.OPEN, {ListingState.PAUSED}),
    State.PAUSED: ("paused", ListingState.PAUSED, {ListingState.OPEN}),
    State.CLOSED: ("stopped", ListingState.ENDED, {ListingState.OPEN, ListingState.PAUSED}),
}


def change_state(study: Study, state: State | str) -> list[str]:
    """Pause, resume or close the study, here and on its platform, and return lines for the researcher."""
    set_state(study, state)
    return tell_platform(study)


def tell_platform(study: Study) -> list[str]:
    """Bring the platform into line with the study's state, or raise an `InputError` that says it was not told.

    A platform that does not answer can keep this waiting for minutes. If the state changes meanwhile, it is told again.
    """
    if study.simulated:
        return []
    state = study.state()
    try:
        platform = open_platform(study)
        listings = known_listings(Ledger(study).entries(), platform)
        if state == State.OPEN and platform.keeps_records:
            check_ready(study)
        lines = move_listings(platform, listings, state)
    except InputError as error:
        raise InputError(
            f"The study is {state} here, but the platform was NOT told, so change it there. {error}"
        ) from error
    return lines if study.state() == state else lines + tell_platform(study)


def move_listings(platform: Platform, known_ids: Collection[str], state: State) -> list[str]:
    """Bring every listing into line with the study's state, and say what was done. Needs no database."""
    if not platform.keeps_records:
        is_listed = platform.settings.platform != "link"
        return [f"We cannot reach the listing on {platform.name}: make it {state} there too."] if is_listed else []
    verb, target, sources = MOVES[state]
    moved, refusals = [], {}
    for listing in platform.listings(known_ids):
        if listing.state in sources:
            try:
                platform.move(listing, target)
            except Refused as error:
                refusals[listing.id] = error
            else:
                moved.append(listing.id)
    # A move is also refused when it has just been made, by a call whose answer was lost or by another command.
    for listing in platform.listings(known_ids) if refusals else []:
        if listing.id in refusals and listing.state in sources:
            raise PlatformError(f"{listing.id} was not {verb}. {refusals[listing.id]}")
    return [f"On {platform.name}, {verb} {listed(moved)}."] if moved else []
