"""Every file that `analyze` writes, each with a mark that a researcher's own file of that name would lack.

The reports take their marks from here, so they can write no other file. A withdrawal deletes by the same table.
"""

SIGNED = "Written by retouchlab"
RATINGS = {
    "report.html": "<title>Ratings in",
    "methods.txt": "Analyses used retouchlab",
    "scores.csv": "item,n,mean,sd,",
    "reliability.csv": "figure,value,low,high,",
    "sensitivity.csv": "screen,excluded,share,",
    "ratings_as_read.csv": "observer,item,rating",
    "observers.csv": "observer,n,mean,",
}
COMPARISON = {
    "comparison.txt": SIGNED,
    "comparison.R": SIGNED,
    "compared_ratings.csv": "observer,item,rating,",
    "tests.csv": "term,F,df1,",
    "means.csv": "level,estimate,se,",
    "contrasts.csv": "a,b,estimate,se,",
    "marginal_means.csv": "factor,level,estimate,",
    "marginal_contrasts.csv": "factor,a,b,estimate,",
    "trends.csv": "term,level,estimate,",
    "variances.csv": "term,meaning,variance,",
}
CHOICES = {
    "report.html": "<title>Choices in",
    "choices.txt": SIGNED,
    "choices.R": SIGNED,
    "scaled_choices.csv": "observer,first,second,chosen",
    "scores.csv": "item,jod_scale,score,",
    "separate_scores.csv": "item,jod_scale,score,",
    "differences.csv": "jod_scale,a,b,",
    "observers.csv": "observer,n,first_share,",
}
OUTCOMES = {
    "outcomes.txt": SIGNED,
    "outcomes.R": SIGNED,
    "outcome_tests.csv": "outcome,term,F,",
    "outcome_means.csv": "outcome,level,estimate,",
    "outcome_contrasts.csv": "outcome,a,b,estimate,",
    "outcome_flow.csv": "outcome,arm,started,",
    "outcome_rows.csv": "outcome,row,reversed,",
    "outcome_answers.csv": "observer,arm,fate",
}
# Where images were only viewed, the outcomes have the report to themselves.
VIEWED = {"report.html": "<title>Answers in"}
# Several questions have a folder each, and these above them.
QUESTIONS = {
    "report.html": RATINGS["report.html"],
    "questions.csv": "question,items,observers,",
    "ratings_as_read.csv": RATINGS["ratings_as_read.csv"],
}
ALL = [marked for kind in (RATINGS, COMPARISON, CHOICES, OUTCOMES, VIEWED, QUESTIONS) for marked in kind.items()]
