"""An analysis as files in a folder."""

from pathlib import Path

import pandas as pd

from retouchlab_analysis.result import Analysis
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import write_atomically
from retouchlab_inputs.spreadsheets import write_csv

_RECORD = "methods.txt"


def write_analysis(analysis: Analysis, folder: Path, source: Path) -> dict[str, Path]:
    """Write the report, the tables and the methods paragraph over any earlier analysis, and say where each is."""
    from retouchlab.reports.analysis import analysis_section  # Matplotlib is slow to import.
    from retouchlab.reports.page import write_report

    tables: dict[str, pd.DataFrame] = {
        "scores": analysis.scores,
        "observers": analysis.observers,
        "reliability": analysis.reliability,
        "sensitivity": analysis.sensitivity,
    }
    made = {"report": folder / "report.html", **{name: folder / f"{name}.csv" for name in tables}}
    for path in made.values():
        # An export has an observers.csv of its own, and ratings are often called scores.csv.
        if path.exists() and (not (folder / _RECORD).exists() or path.samefile(source)):
            raise InputError(f"{path} exists, and is not from an earlier analysis. Give --out another folder.")
    section = analysis_section(analysis)
    write_atomically(folder / _RECORD, analysis.methods + "\n")
    for name, table in tables.items():
        write_csv(table.assign(simulated=True) if analysis.simulated else table, made[name])
    write_report(made["report"], f"Ratings in {source.resolve().name}", [section], simulated=analysis.simulated)
    return made | {"methods": folder / _RECORD}
