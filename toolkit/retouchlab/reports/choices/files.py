"""Scaled choices as files in a folder."""

from pathlib import Path

from retouchlab.reports.outcomes.files import write_outcomes
from retouchlab_analysis import Outcomes
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_analysis.choices.reproduction import CHOICES_FILE, r_table
from retouchlab_inputs.analysis_files import CHOICES, SIGNED
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.spreadsheets import write_csv

_TITLE = "Choices in"


def write_choices(
    found: ChoiceAnalysis, folder: Path, source: Path, outcomes: Outcomes | None = None
) -> dict[str, Path]:
    """Write the report, the tables, the paragraph and the lines of R over any earlier ones, and say where each is."""
    from retouchlab.reports.choices.section import choices_section  # Matplotlib is slow to import.
    from retouchlab.reports.page import render, write_report

    if (folder / CHOICES_FILE).resolve() == source.resolve():
        raise InputError(f"{source} is itself a result in {folder}, and would be replaced. Choose another --out.")
    tables = {
        "observers": found.observers,  # First, because a withdrawal finds the rest by it.
        "scores": found.scores.assign(jod_scale="overall")[["jod_scale", *found.scores]],
        "separate_scores": found.separate_scores,
        "differences": found.differences.replace({"jod_scale": {"": "overall"}}),
        Path(CHOICES_FILE).stem: r_table(found),
    }
    made = {"report": folder / "report.html", "results": folder / "choices.txt", "r_script": folder / "choices.R"}
    for name in [*(path.name for path in made.values()), *(f"{name}.csv" for name in tables)]:
        check_replaceable(folder / name, CHOICES[name])
    of_outcomes, sections = write_outcomes(outcomes, folder)
    sections += [choices_section(found), render("reading.html", notes=found.notes, what="choices")]
    for name, table in tables.items():
        if len(table):
            made[name] = folder / f"{name}.csv"
            write_csv(table.assign(simulated=True) if found.simulated else table, made[name])
        else:
            (folder / f"{name}.csv").unlink(missing_ok=True)
    write_atomically(made["results"], f"{found.paragraph}\n\n{SIGNED}.\n")
    write_atomically(made["r_script"], f"# {SIGNED}. Run it in this folder.\n{found.r_code}\n")
    write_report(made["report"], f"{_TITLE} {source.resolve().name}", sections, simulated=found.simulated)
    return made | of_outcomes
