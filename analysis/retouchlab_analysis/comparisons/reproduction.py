"""The table and the lines of R with which anyone can check a comparison."""

import pandas as pd

from retouchlab_analysis.comparisons.cells import CELL
from retouchlab_analysis.comparisons.factors import formula_name
from retouchlab_analysis.comparisons.findings import Findings

RATINGS_FILE = "compared_ratings.csv"


def r_table(findings: Findings) -> pd.DataFrame:
    """The compared ratings under the formula's names, sorted so that levels first appear in their order."""
    table = findings.ratings.sort_values([*findings.by[::-1]], key=_conditions_only, kind="stable")
    return table.rename(columns=formula_name).reset_index(drop=True)


def _conditions_only(column: pd.Series) -> pd.Series:
    return column if isinstance(column.dtype, pd.CategoricalDtype) else column * 0


def r_code(findings: Findings) -> str:
    """Reads `r_table` from `RATINGS_FILE`. Labels stay in that file, so none is ever run as code."""
    trends = [formula_name(name) for name in findings.by if findings.is_trend(name)]
    factors = [formula_name(name) for name in findings.by if not findings.is_trend(name)]
    lines = [
        "library(lmerTest); library(emmeans)",
        'options(contrasts = c("contr.sum", "contr.poly"))',
        'emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)',
        f'd <- read.csv("{RATINGS_FILE}", colClasses = "character", na.strings = "", fileEncoding = "UTF-8-BOM")',
        "d$rating <- as.numeric(d$rating)",
        *(f"d${name} <- as.numeric(d${name}) - mean(as.numeric(d${name}))" for name in trends),
    ]
    if findings.empty_cells:
        lines.append(f'd${CELL} <- paste(d${factors[0]}, d${factors[1]}, sep = ":")')
        factors = [CELL]
    lines += [f"d${name} <- factor(d${name}, unique(d${name}))" for name in factors]
    lines += [f"model <- lmer({findings.formula}, d)", "anova(model, type = 3)"]
    if factors:
        lines += [f"(means <- emmeans(model, ~ {' * '.join(factors)}))", 'pairs(means, adjust = "holm")']
    if factors and findings.smallest_effect is not None:
        lines.append(f'test(pairs(means), delta = {findings.smallest_effect:g}, side = "equivalence", adjust = "none")')
    lines += [f'emtrends(model, ~ {factors[0] if factors else 1}, var = "{name}")' for name in trends]
    return "\n".join([*lines, 'print(VarCorr(model), comp = "Variance")'])
