"""The answers of one of our own studies, as choices."""

from retouchlab_analysis.choices.conditions import SIDES
from retouchlab_analysis.choices.reading import Choices, described_by
from retouchlab_analysis.reading import Ratings


def study_choices(answers: Ratings, within: str) -> Choices:
    """`within` is the column of originals. Without it, a trial shows a pair's two photos, which make a scale."""
    rows, notes = answers.table, answers.notes
    if not within:  # What describes the pair describes its after photo.
        of_pairs = rows.loc[:, "response_ms":].columns.drop(["response_ms", "arm"], errors="ignore")
        of_photos = {f"{s}_{name}": rows[name].where(rows[s] == "after", "before") for s in SIDES for name in of_pairs}
        rows = rows.assign(**of_photos)
    described = [f"{side}_{name}" for name in described_by(rows.columns) for side in SIDES]
    table = rows[["observer", *SIDES, "chosen", "response_ms", *described]].astype({"chosen": "str"})
    names = rows[within or "item"]
    originals = names.groupby(names.str.casefold().str.split().str.join(" ")).transform("first")
    if "arm" in rows and rows["arm"].nunique() > 1:
        notes += ("The choices of all arms are pooled. For one arm, analyse the export's ratings.csv with --where.",)
    return Choices(table.assign(content=originals), notes, answers.simulated, answers.left_out)
