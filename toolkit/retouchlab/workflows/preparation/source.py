"""The photos that the user names, read and ready to be prepared."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from retouchlab.progress import progress_bar
from retouchlab.workflows.preparation.pairs import prepare_pairs
from retouchlab.workflows.preparation.recipe import Recipe
from retouchlab.workflows.sources.pairs import Source, open_source
from retouchlab.workflows.sources.region_models import fetch_region_models
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs import PairList
from retouchlab_inputs.pairs.items import ITEM_COLUMNS, read_items
from retouchlab_metric.regions import ModelsUnavailable
from retouchlab_metric.stimuli import Shape
from retouchlab_server.allocation.catalogue import Item
from retouchlab_server.allocation.items import with_group
from retouchlab_server.allocation.planning import check_table
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study
from retouchlab_server.study.creation import NewPair
from retouchlab_server.study.items import item_noun, version_of, versions


@dataclass(frozen=True)
class NewPhotos:
    """`pairs` are prepared one by one, as they are taken."""

    pairs: Iterable[NewPair] = ()
    unpaired: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def shapes_in(study: Study, settings: Settings) -> dict[str, Shape]:
    """The size of the versions that a study has, which new ones must share to be compared with them."""
    with study.database.read() as db:
        return {shared: (first.height, first.width) for shared, (first, *_) in versions(db, settings.design).items()}


def list_items(source: Source, sheet: str | None, settings: Settings, same_photo: bool) -> PairList:
    """The items of a folder, a table or a data frame. A study keeps the user's word for a pair among its columns."""
    listed = read_items(open_source(source, sheet, ITEM_COLUMNS), loose_photos=item_noun(settings) == "image")
    frame = listed.frame.assign(same_photo=listed.frame.get("same_photo", False) | same_photo)
    if frame["before"].isna().all():
        refuse_options("single images are not compared", same_photo=same_photo)
    if same_photo:
        column = (listed.table and listed.table.find("same_photo")) or "same_photo"
        frame["columns"] = [cells | {column: "yes"} for cells in frame["columns"]]
    return replace(listed, frame=frame)


@contextmanager
def preparing(
    listed: PairList,
    recipe: Recipe,
    person: int | None,
    settings: Settings,
    shapes: dict[str, Shape],
    progress: bool,
    *,
    is_whole_study: bool = False,
) -> Iterator[NewPhotos]:
    """`person` is whom to measure in the rows that have neither a person nor a mask. See `shapes_in` for `shapes`."""
    if person is not None and person < 1:
        raise InputError(f"People are counted from 1 at the left, so --person cannot be {person}.")
    frame, warnings = listed.frame.astype({"person": object}), listed.remarks
    undecided = frame["person"].isna() & frame["mask"].isna()
    frame["version_of"] = [
        version_of(*cells, settings.design) for cells in zip(frame["group"], frame["columns"], strict=True)
    ]
    if are_single := frame["before"].isna().all():
        refuse_options("single images are not measured", person=person)
    if recipe.regions == "whole":
        refuse_options("the study's photos are taken whole (--regions whole)", person=person)
    if not undecided.any():
        refuse_options("every pair has a person or a mask of its own", person=person)
    frame.loc[undecided, "person"] = person
    if is_whole_study and not settings.design.is_plain:
        rows = enumerate(zip(frame["item"], frame["columns"], frame["group"], frame["before"].notna(), strict=True))
        items = [Item(n, name, with_group(own, group), is_pair=is_pair) for n, (name, own, group, is_pair) in rows]
        check_table(items, settings)
    look_for_people = recipe.regions == "auto" and not are_single
    if look_for_people:
        try:
            fetch_region_models(progress=progress)
        except ModelsUnavailable as error:
            look_for_people, warnings = False, (*warnings, str(error))
    with (
        progress_bar("Preparing stimuli", progress) as bar,
        closing(prepare_pairs(frame, recipe.max_side, look_for_people, shapes, bar)) as pairs,
    ):
        yield NewPhotos(pairs, listed.unpaired, warnings)
