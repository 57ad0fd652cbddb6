"""The lines of R with which anyone can check an outcome."""

import json
from collections.abc import Iterator

from retouchlab_analysis.outcomes.findings import OutcomeFindings
from retouchlab_analysis.outcomes.scales import AFTER, BEFORE, Question

ANSWERS_FILE = "outcome_answers.csv"
OPENING = (
    "library(emmeans)",
    f'everyone <- read.csv("{ANSWERS_FILE}", colClasses = c(arm = "character"), na.strings = "",',
    '                     check.names = FALSE, fileEncoding = "UTF-8-BOM")',
    "everyone$arm <- factor(everyone$arm, unique(everyone$arm))",
)


def r_lines(outcome: OutcomeFindings) -> list[str]:
    """What follows the `OPENING`. The file is sorted by arm, and has answers only for those who were kept."""
    lines = ['d <- everyone["arm"]']
    if outcome.earlier:
        lines += _scoring(outcome.earlier, BEFORE, "before")
    lines += _scoring(outcome.question, AFTER, "score")
    if outcome.scale:
        lines.append("psych::alpha(rows[complete.cases(d), ], warnings = FALSE)")
    lines += [f"model <- lm({outcome.formula}, d)", 'drop1(model, test = "F")']
    lines += ["(means <- emmeans(model, ~ arm))", 'pairs(means, adjust = "holm")']
    if outcome.smallest_effect is not None:
        lines.append(f'test(pairs(means), delta = {outcome.smallest_effect:g}, side = "equivalence", adjust = "none")')
    return lines


def _scoring(question: Question, prefix: str, score: str) -> Iterator[str]:
    names = [json.dumps(name, ensure_ascii=False) for name in question.columns(prefix)]  # R quotes text as JSON does.
    if not question.rows:
        yield f"d${score} <- everyone[[{names[0]}]]"
        return
    yield f"rows <- everyone[c({', '.join(names)})]"
    if question.reversed and question.ends:
        places = f"c({', '.join(str(question.rows.index(row) + 1) for row in question.reversed)})"
        yield f"rows[{places}] <- {sum(question.ends):g} - rows[{places}]"
    yield f"d${score} <- ifelse(rowSums(!is.na(rows)) >= {question.fewest_rows}, rowMeans(rows, na.rm = TRUE), NA)"
