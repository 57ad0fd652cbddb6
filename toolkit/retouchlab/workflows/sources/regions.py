"""The options that say where in a photo to measure."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from retouchlab.workflows.result import PathName
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.options import refuse_options


def checked_regions(regions: PathName, person: int | None) -> str:
    """The choice as text: "auto", "whole" or the path of a mask."""
    if isinstance(regions, str) and regions.lower() in ("auto", "whole"):
        regions = regions.lower()
    elif not Path(regions).is_file():
        raise InputError(f"--regions takes auto, whole or a mask, and there is no file {regions}.")
    if regions != "auto":
        refuse_options("people are counted only with --regions auto", person=person)
    if person is not None and person < 1:
        raise InputError(f"--person counts from 1 at the left, so it cannot be {person}.")
    return str(regions)


def refuse_overruled(tables: Sequence[pd.DataFrame], regions: str, person: int | None) -> None:
    """Refuse an option that every pair overrules with its own `mask` or `person`."""
    own = pd.concat([table.reindex(columns=["mask", "person"]).notna() for table in tables])
    if own["mask"].all() and regions not in ("auto", "whole"):
        refuse_options("every pair has a mask of its own", regions=regions)
    if own.any(axis="columns").all():
        refuse_options("every pair has a mask or a person of its own", person=person)
