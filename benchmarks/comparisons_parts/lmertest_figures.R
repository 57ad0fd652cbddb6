# Runs the model.R in each folder, as a reader of the report would, and writes its figures to figures.json there.
for (folder in commandArgs(trailingOnly = TRUE)) {
  setwd(folder)
  run <- new.env()
  lines <- parse("model.R")
  # The default optimiser stops at about the fourth digit, so lmer is given a tighter one.
  run$lmer <- function(formula, d) {
    lmerTest::lmer(formula, d, control = lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10)))
  }
  printed <- lapply(lines, eval, run)
  named <- function(start) printed[startsWith(vapply(lines, deparse1, ""), start)]
  rows <- function(start) lapply(named(start), function(each) as.data.frame(summary(each)))
  column <- function(start, name) unlist(lapply(rows(start), function(table) table[[name]]))
  tests <- named("anova")[[1]]
  figures <- list(
    tests = list(F = tests[["F value"]], df2 = tests$DenDF),
    means = list(estimate = column("(means", "emmean"), se = column("(means", "SE"), df = column("(means", "df")),
    contrasts = list(
      estimate = column("pairs", "estimate"), se = column("pairs", "SE"), df = column("pairs", "df"),
      p_holm = column("pairs", "p.value"), p_equivalence = column("test", "p.value")
    ),
    trends = list(
      estimate = unlist(lapply(rows("emtrends"), `[[`, 2)), se = column("emtrends", "SE"), df = column("emtrends", "df")
    ),
    variances = list(variance = sort(as.data.frame(VarCorr(run$model))$vcov))
  )
  jsonlite::write_json(lapply(figures, Filter, f = length), "figures.json", digits = I(8))
}
