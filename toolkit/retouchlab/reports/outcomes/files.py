"""A questionnaire's outcomes as files beside those of an analysis."""

from pathlib import Path

import pandas as pd
from markupsafe import Markup

from retouchlab_analysis.outcomes import Outcomes
from retouchlab_analysis.outcomes.reproduction import ANSWERS_FILE
from retouchlab_inputs.analysis_files import OUTCOMES, SIGNED
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.spreadsheets import write_csv


def write_outcomes(outcomes: Outcomes | None, folder: Path) -> tuple[dict[str, Path], list[Markup]]:
    """Write these files in place of any earlier ones. Give where they are, and the sections for the report."""
    made, sections = {}, []
    if outcomes:
        from retouchlab.reports.outcomes.section import outcomes_section  # Matplotlib is slow to import.

        sections = [outcomes_section(outcomes)]
        tables = {Path(ANSWERS_FILE).stem: outcomes.answers} | _stacked(outcomes)
        made = {"outcomes": folder / "outcomes.txt", "outcomes_script": folder / "outcomes.R"}
        made |= {name: folder / f"{name}.csv" for name in tables}
        for path in made.values():
            check_replaceable(path, OUTCOMES[path.name])
        for name, table in tables.items():  # The answers go first, since a withdrawal finds the rest by them.
            write_csv(table.assign(simulated=True) if outcomes.simulated else table, made[name])
        opening = ["All answers were simulated."] if outcomes.simulated else []
        paragraphs = [*opening, *(each.paragraph for each in outcomes.compared.values()), f"{SIGNED}.\n"]
        write_atomically(made["outcomes"], "\n\n".join(paragraphs))
        write_atomically(made["outcomes_script"], f"# {SIGNED}. Run it in this folder.\n{outcomes.r_code}\n")
    for path in (folder / name for name in OUTCOMES):
        if path not in made.values() and path.is_file() and OUTCOMES[path.name].encode() in path.read_bytes():
            path.unlink()
    return made, sections


def _stacked(outcomes: Outcomes) -> dict[str, pd.DataFrame]:
    parts: dict[str, dict[str, pd.DataFrame]] = {}
    for name, outcome in outcomes.compared.items():
        scale = outcome.scale
        alpha = {"alpha": scale.alpha, "alpha_low": scale.low, "alpha_high": scale.high} if scale else {}
        tables = outcome.tables | {"tests": outcome.tests.assign(p_holm=outcomes.p_holm[name], **alpha)}
        for kind, table in tables.items():
            parts.setdefault(f"outcome_{kind}", {})[name] = table
    return {kind: pd.concat(tables, names=["outcome"]).droplevel(1) for kind, tables in parts.items()}
