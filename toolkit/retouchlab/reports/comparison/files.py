"""A comparison as files beside those of its analysis."""

from pathlib import Path

from retouchlab_analysis.comparisons import Comparison
from retouchlab_analysis.comparisons.reproduction import RATINGS_FILE, r_table
from retouchlab_inputs.analysis_files import COMPARISON, SIGNED
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.spreadsheets import write_csv


def write_comparison(comparison: Comparison | None, folder: Path, source: Path, simulated: bool) -> dict[str, Path]:
    """Write these files, and delete any of an earlier comparison, which would pass for part of the new report."""
    if (folder / RATINGS_FILE).resolve() == source.resolve():
        raise InputError(f"{source} is itself a result in {folder}, and would be replaced. Choose another --out.")
    made = {}
    if comparison:
        tables = comparison.tables | {Path(RATINGS_FILE).stem: r_table(comparison)}
        made = {"results": folder / "comparison.txt", "r_script": folder / "comparison.R"}
        made |= {name: folder / f"{name}.csv" for name in tables}
        for path in made.values():
            check_replaceable(path, COMPARISON[path.name])
        opening = "All ratings were simulated. " if simulated else ""
        write_atomically(made["results"], f"{opening}{comparison.paragraph}\n\n{SIGNED}.\n")
        write_atomically(made["r_script"], f"# {SIGNED}. Run it in this folder.\n{comparison.r_code}\n")
        for name, table in tables.items():
            write_csv(table.assign(simulated=True) if simulated else table, made[name])
    if _is_ours(folder / "comparison.R"):
        for path in filter(_is_ours, {folder / name for name in COMPARISON} - set(made.values())):
            path.unlink()
    return made


def _is_ours(path: Path) -> bool:
    return path.is_file() and COMPARISON[path.name].encode() in path.read_bytes()
