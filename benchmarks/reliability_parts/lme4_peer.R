# Prints the seconds of each run of lmer on a CSV of ratings, then the item, observer and residual variances.
suppressMessages(library(lme4))
arguments <- commandArgs(trailingOnly = TRUE)
ratings <- read.csv(arguments[1], stringsAsFactors = TRUE)
control <- lmerControl(calc.derivs = FALSE)  # Its fastest documented setting.
seconds <- c()
for (run in seq_len(as.integer(arguments[2]))) {
  taken <- system.time(fit <- lmer(rating ~ 1 + (1 | item) + (1 | observer), ratings, control = control))
  seconds <- c(seconds, taken[["elapsed"]])
}
parts <- as.data.frame(VarCorr(fit))
cat(seconds, parts$vcov[match(c("item", "observer", "Residual"), parts$grp)], "\n")
