# Prints the seconds for the fit, the tests, the means and all contrasts of a formula on a CSV, then the first F.
suppressMessages({library(lmerTest); library(emmeans)})
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[1], stringsAsFactors = TRUE)
emm_options(lmer.df = "satterthwaite", lmerTest.limit = Inf)
control <- lmerControl(calc.derivs = FALSE)  # Its fastest documented setting.
taken <- system.time({
  model <- lmer(as.formula(arguments[2]), ratings, control = control)
  tests <- anova(model, type = 3)
  means <- emmeans(model, strsplit(arguments[3], ",")[[1]])
  tables <- list(summary(means), summary(pairs(means, adjust = "holm")))
})
cat(taken[["elapsed"]], tests[1, "F value"], "\n")
