"""A study's design in a few plain lines."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import counted, listed
from retouchlab_server.allocation.catalogue import Catalogue
from retouchlab_server.allocation.feasibility import cell_name
from retouchlab_server.allocation.items import read_catalogue
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Place

# Rough allowances, which make the paper's session about 20 minutes. A pilot gives the true time.
SECONDS_TO_READ = 180
SECONDS_PER_IMAGE = 4
SECONDS_PER_ANSWER = 4
SECONDS_PER_QUESTION = 10


def describe_design(db: Session, settings: Settings) -> list[str]:
    """What each observer does, the rules that hold, and how many observers it takes."""
    catalogue = read_catalogue(db, settings)
    places = db.execute(select(Place.arm, Place.trials).order_by(Place.id)).all()
    observers, size = Counter(place.arm for place in places), len(places[-1].trials)
    are_pairs = settings.protocol.shown_by.images == 2
    noun = "comparison" if settings.design.compare_within else "pair" if are_pairs else "image"
    quota = settings.enrolment.ratings_per_pair
    lines = [_session(catalogue, settings, size, noun), *_rules(catalogue, size)]
    if settings.design.arms:
        arms = (
            f"{arm} ({counted(observers[arm], 'observer')}, {counted(len(pool), noun)})"
            for arm, pool in catalogue.pools.items()
        )
        lines.append(f"Observers are drawn at random into arms: {listed(arms, most=50)}.")
    if catalogue.set_aside:
        lines.append(f"Never rated, {_why_set_aside(settings)}: {listed(item.name for item in catalogue.set_aside)}.")
    showings = Counter((place.arm, frozenset(trial)) for place in places for trial in place.trials)
    are_unequal = any(len(set(Counter(cells.values()).values())) > 1 for cells in catalogue.cells.values())
    if are_unequal and (most := max(showings.values())) > quota + 1:
        lines.append(f"The levels differ in size, so to keep them balanced some {noun}s get up to {most:,} ratings.")
    each = f"{counted(quota, 'rating' if settings.protocol.asked else 'viewing')} of each {noun}"
    there = " in each arm" if settings.design.arms else ""
    return [*lines, f"The study needs {counted(len(places), 'observer')} in all, for {each}{there}."]


def _session(catalogue: Catalogue, settings: Settings, size: int, noun: str) -> str:
    protocol = settings.protocol.fitted_to(size)
    calibration = len(catalogue.named[Kind.CALIBRATION] or catalogue.calibration[: protocol.calibration_pairs])
    parts = {
        f"calibration {noun}": calibration,
        f"practice {noun}": len(catalogue.named[Kind.PRACTICE]),
        f"{'rated' if protocol.asked else 'viewed'} {noun}": size,
        "repeat": protocol.trials - size,
        f"gold {noun}": len(catalogue.named[Kind.GOLD]),
        "attention check": protocol.attention_checks,
    }
    steps, questionnaire = sum(parts.values()), settings.questionnaire
    seconds = SECONDS_TO_READ + SECONDS_PER_QUESTION * len((*questionnaire.before, *questionnaire.questions))
    seconds += steps * round(max(SECONDS_PER_IMAGE * protocol.shown_by.images, protocol.least_seconds))
    seconds += (steps - calibration) * SECONDS_PER_ANSWER * len(protocol.asked)
    contents = listed(counted(count, part) for part, count in parts.items() if count)
    return f"A session has {contents}. Allow about {counted(round(seconds / 60), 'minute')}, until a pilot tells."


def _rules(catalogue: Catalogue, size: int) -> Iterator[str]:
    design = catalogue.design
    if design.compare_within:
        yield f"Each trial compares two items of one {design.compare_within}, with left and right balanced."
    if design.once_per:
        yield f"Nobody meets the same {design.once_per} twice, repeats aside."
    levels = {arm: tuple(sorted(set(cells.values()))) for arm, cells in catalogue.cells.items() if cells}
    for cells in dict.fromkeys(levels.values()) if design.balance else ():
        arms = [arm for arm in levels if levels[arm] == cells]
        who = "Each observer" if len(arms) == len(levels) else f"In {listed(arms)}, each observer"
        names = listed(cell_name(catalogue, cell) for cell in cells)
        yield f"{who} gets {size // len(cells)} of each {' × '.join(design.balance)}: {names}."


def _why_set_aside(settings: Settings) -> str:
    design, protocol = settings.design, settings.protocol
    has_named = protocol.calibration_items or protocol.practice_items or protocol.gold_items
    reasons = {
        f"their {design.once_per} is used up by calibration, practice or gold": design.once_per and has_named,
        "no arm takes them": design.arms and all(arm.where for arm in design.arms),
        "they have nothing to be compared with": design.compare_within,
    }
    return "because " + ", or ".join(reason for reason, applies in reasons.items() if applies)
