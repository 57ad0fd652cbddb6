"""The further columns of a study's items, and the versions that they bring side by side."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.names import name_key
from retouchlab_server.allocation.catalogue import fold, plain
from retouchlab_server.settings.design import Design
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Pair

# The columns of ratings.csv and pairs.csv in any design, so that an item's column has one name in both.
OUR_COLUMNS = """
    observer item trial rating toggles response_ms kind first_image drawn_width drawn_height pixel_ratio focus_losses
    unfocused_ms simulated instructed_rating as_expected question arm first second chosen group before after mask person
    before_stimulus after_stimulus width height rated calibration anchor retired retired_reason
""".split()  # noqa: SIM905
FROM_THE_TABLE = "From the researcher's own table of items."


def is_rated(pair: Pair, protocol: Protocol) -> bool:
    """Whether an item is there for its ratings, and not only to calibrate, to practise on, or as gold."""
    known = map(str.casefold, (*protocol.practice_items, *protocol.gold_items))
    return pair.rated and pair.item.casefold() not in known


def exported_names(columns: Iterable[Mapping[str, str]], protocol: Protocol) -> dict[str, str]:
    """The name in our tables of each column that some item has. One that we use ourselves gets `item_` before it."""
    of_plugins = [*protocol.shown_by.columns, *(name for question in protocol.asked for name in question.columns)]
    ours = set(map(name_key, (*OUR_COLUMNS, *of_plugins)))
    theirs = dict.fromkeys(name for cells in columns for name in cells)
    taken, names = ours | set(map(name_key, theirs)), {}
    for name in theirs:
        exported = name
        while name_key(exported) in (ours if exported == name else taken):
            exported = f"item_{exported}"
        names[name] = exported
    return names


def column_for(name: str, columns: Iterable[str], protocol: Protocol) -> str:
    """What a table of answers calls the items' column that the design names."""
    exported = name if plain(name) == "group" else exported_names([{name: ""}], protocol)[name]
    return next((column for column in columns if plain(column) == plain(exported)), name)


def item_cells(db: Session, protocol: Protocol) -> tuple[list[str], dict[int, list[str | None]]]:
    """The names of the items' further columns, and each item's cells under them, by its id."""
    columns = dict(db.execute(select(Pair.id, Pair.columns).order_by(Pair.id)).all())
    names = exported_names(columns.values(), protocol)
    return [*names.values()], {item: [cells.get(name) or None for name in names] for item, cells in columns.items()}


def describe_renaming(pairs: Iterable[Pair], protocol: Protocol) -> list[str]:
    """A note on the columns that are exported under another name, if there are any."""
    names = exported_names((pair.columns for pair in pairs), protocol)
    renamed = [f"{name} as {exported}" for name, exported in names.items() if name != exported]
    return [f"Our tables use some of your columns' names, so they export {listed(renamed, 20)}."] if renamed else []


def item_noun(settings: Settings) -> str:
    """ "pair" where an item's two photos are shown, and "image" where only one is."""
    return "image" if settings.protocol.shown_by.images == 1 or settings.design.compare_within else "pair"


def version_of(group: str | None, columns: Mapping[str, str], design: Design) -> str:
    """What an item shares with those that it is compared with. It is empty if there are none."""
    wanted = plain(design.compare_within)
    cells = {"group": group or "", **columns}
    return next((fold(text) for name, text in cells.items() if wanted and plain(name) == wanted), "")


def versions(db: Session, design: Design) -> dict[str, list[Pair]]:
    """The items in use that are compared with each other, by what they share."""
    found = defaultdict(list)
    if design.compare_within:
        for pair in db.scalars(select(Pair).where(Pair.retired_at.is_(None)).order_by(Pair.id)):
            found[version_of(pair.group, pair.columns, design)].append(pair)
    return {shared: pairs for shared, pairs in found.items() if shared}


def check_versions(db: Session, design: Design) -> None:
    """Refuse versions that could be told apart by their size or file type alone."""
    for pairs in versions(db, design).values():
        looks = {(pair.width, pair.height, PurePath(pair.after_stimulus).suffix): pair.item for pair in pairs}
        if len(looks) > 1:
            sizes = listed(f"{item} is {width} × {height}" for (width, height, _), item in looks.items())
            raise InputError(
                f"Versions that are compared must look alike but for their content, and {sizes}. They were prepared "
                "for another design. Make the study from the photos again, with "
                f"`retouchlab init NEW --pairs TABLE --set compare_within={design.compare_within}`."
            )
