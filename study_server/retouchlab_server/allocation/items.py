"""Reading a study's stored items into a catalogue, and choosing its calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.allocation.catalogue import Catalogue, Item
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Pair

# Under one protocol, a catalogue changes only when items are added or retired.
EDITION = select(func.count(), func.count(Pair.retired_at)).select_from(Pair)


def read_catalogue(db: Session, settings: Settings) -> Catalogue:
    """The items in use, as these settings see them."""
    query = select(Pair.id, Pair.item, Pair.group, Pair.columns, Pair.change, Pair.rated, Pair.calibrates, Pair.before)
    items = [
        Item(number, name, with_group(columns, group), change, rated, calibrates, is_pair=before is not None)
        for number, name, group, columns, change, rated, calibrates, before in db.execute(
            query.where(Pair.retired_at.is_(None)).order_by(Pair.id)
        )
    ]
    return catalogue_of(items, settings)


def catalogue_of(items: Sequence[Item], settings: Settings) -> Catalogue:
    """The catalogue of any items. Those that the protocol names for practice or as gold are not rated."""
    by_name = {item.name.casefold(): item for item in items}
    named = {
        kind: [by_name[name] for name in dict.fromkeys(map(str.casefold, names)) if name in by_name]
        for kind, names in _names(settings.protocol).items()
    }
    have_answers = {item.id for item in (*named[Kind.PRACTICE], *named[Kind.GOLD])}
    items = [replace(item, rated=False) if item.id in have_answers else item for item in items]
    return Catalogue(items, settings.design, named)


def with_group(columns: Mapping[str, str], group: str | None) -> dict[str, str]:
    """A design can name `group` like any further column."""
    return {"group": group, **columns} if group else dict(columns)


def choose_calibration(db: Session, protocol: Protocol) -> None:
    """Mark the researcher's own calibration pairs, or else ones from the least change to the most."""
    pairs = db.scalars(select(Pair).order_by(Pair.id)).all()
    by_name = {pair.item.casefold(): pair for pair in pairs}
    check_names([pair.item for pair in pairs], protocol)
    own = [by_name[name.casefold()] for name in protocol.calibration_items]
    have_answers = {by_name[name.casefold()].id for name in (*protocol.practice_items, *protocol.gold_items)}
    in_use = [pair for pair in pairs if pair.retired_at is None and pair.id not in have_answers]
    chosen = {pair.id for pair in own or across_range(in_use, protocol.calibration_pairs)}
    for pair in pairs:
        pair.calibrates = pair.id in chosen


def check_names(items: Sequence[str], protocol: Protocol) -> None:
    """Refuse a protocol that names any other items than these."""
    known = {item.casefold() for item in items}
    for kind, names in _names(protocol).items():
        if unknown := [name for name in names if name.casefold() not in known]:
            raise InputError(
                f"The {kind} list names {listed(unknown)}, but the study's pairs are called {listed(items)}. "
                f"Correct protocol.{kind}_items."
            )


def across_range(pairs: Sequence[Pair], count: int) -> list[Pair]:
    """`count` pairs at even ranks from the least change to the most.

    Those of unknown change, such as single images, only make up numbers, evenly through their table.
    """
    ranked = sorted((pair for pair in pairs if pair.change is not None), key=attrgetter("change"))
    return _evenly(ranked, count) + _evenly([pair for pair in pairs if pair.change is None], count - len(ranked))


def _evenly(pairs: list[Pair], count: int) -> list[Pair]:
    count = min(count, len(pairs))
    return [pairs[round(index * (len(pairs) - 1) / max(count - 1, 1))] for index in range(count)]


def _names(protocol: Protocol) -> dict[Kind, tuple[str, ...]]:
    return {
        Kind.CALIBRATION: protocol.calibration_items,
        Kind.PRACTICE: protocol.practice_items,
        Kind.GOLD: protocol.gold_items,
    }
