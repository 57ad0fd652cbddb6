"""The table and the lines of R with which anyone can check a scale."""

import pandas as pd

from retouchlab_analysis.choices.findings import Findings

CHOICES_FILE = "scaled_choices.csv"
_FUNCTION = """scale_in_jod <- function(d) {
  items <- sort(unique(c(d$first, d$second)))
  X <- (outer(d$first, items, "==") - outer(d$second, items, "=="))[, -1, drop = FALSE]
  fit <- glm(d$chosen == d$first ~ 0 + X, binomial("probit"),
    method = "brglmFit", type = "AS_mean", maxit = 1000)
  centre <- 1.4826 * (diag(length(items)) - 1 / length(items))[, -1, drop = FALSE]
  V <- if (length(unique(d$observer)) > 1) vcovCL(fit, d$observer, type = "HC0") else vcov(fit)
  data.frame(item = items, score = centre %*% coef(fit), se = sqrt(diag(centre %*% V %*% t(centre))))
}"""


def r_table(found: Findings) -> pd.DataFrame:
    """The choices that were scaled."""
    leading = ["observer", "first", "second", "chosen"]
    return found.kept[[*leading, *(name for name in found.kept if name not in leading)]]


def r_code(found: Findings) -> str:
    """Reads `r_table` from `CHOICES_FILE`. Names stay in that file, so none is ever run as code."""
    lines = [
        "library(brglm2); library(sandwich)",
        f'd <- read.csv("{CHOICES_FILE}", colClasses = "character", na.strings = "", encoding = "UTF-8")',
        _FUNCTION,
    ]
    if len(found.separate_scores):
        lines.append("(separate <- lapply(split(d, d$jod_scale), scale_in_jod))")
    if len(found.scores) and "first_condition" in found.kept:
        lines += [
            "d <- subset(d, first_condition != second_condition)",
            "d <- transform(d, chosen = ifelse(chosen == first, first_condition, second_condition),",
            "  first = first_condition, second = second_condition)",
        ]
    return "\n".join([*lines, *(["(overall <- scale_in_jod(d))"] if len(found.scores) else [])])
