"""Pausing, resuming and stopping the platform's listings."""

from collections.abc import Collection

from retouchlab_inputs.errors import listed
from retouchlab_server.models import State
from retouchlab_server.recruiting.platforms.base import ListingState, Platform
from retouchlab_server.recruiting.platforms.calls import PlatformError, Refused

MOVES = {
    State.OPEN: ("resumed", ListingState.OPEN, {ListingState.PAUSED}),
    State.PAUSED: ("paused", ListingState.PAUSED, {ListingState.OPEN}),
    State.CLOSED: ("stopped", ListingState.ENDED, {ListingState.OPEN, ListingState.PAUSED}),
}


def steer(platform: Platform, known_ids: Collection[str], state: State) -> list[str]:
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
