"""How many more observers the study needs once screening has had its say."""

from dataclasses import dataclass

from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.recruiting.accounting.records import Records


@dataclass(frozen=True)
class Shortfall:
    """`needed` more completed sessions bring every pair to its quota; `on_offer` places may yet bring one."""

    needed: int
    on_offer: int
    to_replace: list[str]
    screen: str

    @property
    def unfilled(self) -> int:
        """Places that a newcomer could take now, before any excluded observer's is reopened."""
        return self.needed - len(self.to_replace)

    @property
    def to_buy(self) -> int:
        """Places that are needed and not yet bought."""
        return max(0, self.needed - self.on_offer)


def find_shortfall(records: Records, screen: str = "default") -> Shortfall:
    """Count the places that nobody has completed, and those completed by observers whom screening excludes."""
    progress = study_progress(records.study)
    holders = {session.observer for session in progress.sessions if session.holds_place and session.completed_at}
    to_replace = []
    if holders:
        from retouchlab_server.monitoring.quality import assess  # Slow to import, and of no use before launch.

        to_replace = sorted(holders & set(assess(records.study, screen).excluded))
    on_offer = sum(records.on_offer(listing) for listing in records.published)
    return Shortfall(progress.places_remaining + len(to_replace), on_offer, to_replace, screen)
