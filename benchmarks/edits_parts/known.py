"""Named edits against the truth, on people who had no part in choosing the method's constants."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from edits_parts import cases
from harness import Targets

from retouchlab_inputs.errors import InputError
from retouchlab_metric import measure
from retouchlab_metric.edits import Edits, name_edits


def shapes(targets: Targets) -> None:
    table = _scored(cases.reshaped())
    for column in "tone", "size", "edit":
        for level, rows in table.groupby(column):
            targets.note(f"{column} {level}: {_summary(rows)}")
    targets.note(f"all, of {table.person.nunique()} people: {_summary(table)}")
    targets.at_least("edits above their floor that are named with the right sign", 100 * table.named.mean(), 95, "%")
    targets.at_most("median error from 5% up, as a share of the edit", table.error.median(), 0.2)
    large = table[table["size"] == "face of 200 px or more"]
    targets.at_most("highest floor on faces of 200 pixels or more", large.floor.max(), 3, "%")
    faces = table[table["size"] != "body"]
    targets.note(f"faces with one part edited: {faces.others.mean():.2f} other shapes named on average")
    targets.note(f"of these, {faces.untrue.sum()} in {len(faces)} pairs had not changed that way by half the floor")


def colours(targets: Targets) -> None:
    table = _scored(cases.toned())
    for column in "tone", "edit":
        for level, rows in table.groupby(column):
            targets.note(f"{column} {level}: {_summary(rows)}")
    targets.at_least("colours and textures above their floor that are named", 100 * table.named.mean(), 95, "%")


def harmless(targets: Targets) -> None:
    rows = []
    for case, edits in _named(cases.harmless()):
        rows.append({"tone": case.person.skin_tone, "size": _size(case), "clean": not edits.found})
        if edits.found:
            targets.note(f"{case.person.name}, {_size(case)}, {case.edit}: {edits.sentence}")
    table = pd.DataFrame(rows)
    for column in "tone", "size":
        for level, clean in table.groupby(column).clean:
            targets.note(f"{column} {level}: nothing named in {clean.sum()} of {len(clean)}")
    targets.at_least(f"harmless changes that name nothing, of {len(table)}", 100 * table.clean.mean(), 98, "%")


def _named(pairs: Iterable[cases.Case]) -> Iterator[tuple[cases.Case, Edits]]:
    for case in pairs:
        try:
            yield case, name_edits(measure(case.person.image, case.after))
        except InputError as error:
            print(f"{'':<7}{case.person.name}, {case.edit}, was refused and counts as not judged: {error}")
            yield case, Edits((), {}, {}, {})


def _scored(pairs: Iterable[cases.Case]) -> pd.DataFrame:
    rows = []
    for case, edits in _named(pairs):
        truth, floor = case.truths[case.edit], edits.floors.get(case.edit, np.nan)
        named = any(edit.name == case.edit and edit.amount * truth > 0 for edit in edits)
        others = [edit for edit in edits if edit.name != case.edit and edit.name in case.truths]
        rows.append(
            {
                "person": case.person.name,
                "tone": case.person.skin_tone,
                "size": _size(case),
                "edit": case.edit,
                "floor": floor,
                "named": float(named) if abs(truth) > floor else np.nan,
                "error": abs(edits.amounts.get(case.edit, np.nan) / truth - 1) if abs(truth) >= 5 else np.nan,
                "others": len(others),
                "untrue": sum(case.truths[edit.name] * np.sign(edit.amount) < edit.floor / 2 for edit in others),
            }
        )
    return pd.DataFrame(rows)


def _size(case: cases.Case) -> str:
    if case.person.mask is not None:
        return "body"
    width = case.person.regions.scale
    return f"face of {'200 px or more' if width >= 200 else '80 to 200 px' if width >= 80 else 'under 80 px'}"


def _summary(rows: pd.DataFrame) -> str:
    return (
        f"{rows.named.sum():.0f} of {rows.named.count()} named, median error {rows.error.median():.2f}, "
        f"median floor {rows.floor.median():.1f}%, {rows.floor.isna().sum()} of {len(rows)} not judged"
    )
