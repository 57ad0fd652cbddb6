"""The pairs that `measure` and `score` are given."""

from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import IMAGE_SUFFIXES
from retouchlab_inputs.pairs import PairList, read_pairs


def pairs_of(source: Path, sheet: str | None = None) -> PairList:
    """The pairs of a study, an archive, a folder or a table. A table's missing photos are left to fail one by one."""
    if source.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{source} is one photo. Give the retouched photo after it, or a table of pairs instead.")
    if source.is_dir():
        from retouchlab_server.exporting.reading import holds_results, open_results  # Slow, and no table needs it.

        if holds_results(source):
            with open_results(source) as study:
                return PairList(study.pairs())
    return read_pairs(source, must_exist=False, sheet=sheet)
