"""An analysis as files in a folder."""

from pathlib import Path

import pandas as pd

from retouchlab.reports.comparison.files import write_comparison
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.spreadsheets import write_csv

_TITLE = "Ratings in"


def write_analysis(analysis: Analysis, folder: Path, source: Path) -> dict[str, Path]:
    """Write the report, the tables and the methods paragraph over any earlier analysis, and say where each is."""
    from retouchlab.reports.analysis.section import analysis_section  # Matplotlib is slow to import.
    from retouchlab.reports.comparison.section import comparison_section
    from retouchlab.reports.page import write_report

    tables: dict[str, pd.DataFrame] = {
        "scores": analysis.scores,
        "observers": analysis.observers,
        "reliability": analysis.reliability,
        "sensitivity": analysis.sensitivity,
    }
    made = {"report": folder / "report.html", "methods": folder / "methods.txt"}
    made |= {name: folder / f"{name}.csv" for name in tables}
    marks = {name: ",".join(table.columns[:5]) for name, table in tables.items()}
    for name, mark in (marks | {"report": f"<title>{_TITLE}", "methods": "Analyses used retouchlab"}).items():
        check_replaceable(made[name], mark)
    sections = [comparison_section(analysis.comparison, len(analysis.excluded))] if analysis.comparison else []
    sections.append(analysis_section(analysis))
    made |= write_comparison(analysis.comparison, folder, source, analysis.simulated)
    write_atomically(made["methods"], analysis.methods + "\n")
    for name, table in tables.items():
        write_csv(table.assign(simulated=True) if analysis.simulated else table, made[name])
    write_report(made["report"], f"{_TITLE} {source.resolve().name}", sections, simulated=analysis.simulated)
    return made
