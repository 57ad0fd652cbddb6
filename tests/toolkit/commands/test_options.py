"""An option that cannot apply is refused, never ignored."""

import pytest

ONE_PAIR, MODEL = "before.png after.png", "--model model"


@pytest.mark.parametrize(
    ("command", "option"),
    [
        *(
            (f"measure {ONE_PAIR} --regions whole --out out", option)
            for option in ["--pictures", "--workers 2", "--sheet A", "--no-cache", "--cache", "--person 1"]
        ),
        ("measure photos --regions whole", "--sheet A"),
        ("measure photos --regions whole", "--flow total.flo"),
        ("measure photos --regions whole --cluster tcp://127.0.0.1:1", "--workers 2"),
        (f"score {ONE_PAIR} {MODEL}", "--sheet A"),
        (f"score {ONE_PAIR} {MODEL}", "--person 1"),
        (f"score photos {MODEL}", "--sheet A"),
        *(
            (command, option)
            for command in [f"score fresh.csv {MODEL}", f"evaluate fresh.csv {MODEL}", "train fresh.csv"]
            for option in ["--regions mask.png", "--person 1"]
        ),
        *(
            (command, option)
            for command in [f"evaluate fresh.csv {MODEL}", "train fresh.csv"]
            for option in ["--screen nonsense", "--screen default", "--no-link"]
        ),
        *(
            (command, option)
            for command in ["plan", "plan --variances 1 1 1"]
            for option in ["--screen none", "--threshold min_ratings=5", "--item a", "--where a=b", "--no-header"]
        ),
        ("plan ratings.csv", "--variances 1 1 1"),
        ("analyze ratings.csv", "--grid rows"),
    ],
)
def test_it_is_refused_by_name(run, samples, command, option):
    before = sorted(samples.rglob("*"))
    outcome = run(*command.split(), *option.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert f"{option.split()[0]} cannot apply, because" in outcome.stderr
    assert sorted(samples.rglob("*")) == before


@pytest.mark.parametrize("command", [f"score fresh.csv {MODEL}", f"evaluate fresh.csv {MODEL}", "train fresh.csv"])
def test_a_mask_that_does_not_exist_is_named(run, samples, command):
    outcome = run(*command.split(), "--regions", "missing.png")
    assert outcome.exit_code == 2
    assert "no file missing.png" in outcome.stderr


def test_ready_statistics_take_the_regions_that_they_were_measured_over(run, samples):
    assert run("score", "fresh.csv", "--model", "model", "--regions", "whole").exit_code == 0
    assert "was not measured with" in run("score", "fresh.csv", "--model", "model", "--regions", "auto").stderr


def test_an_option_that_every_row_overrules_is_refused(run, samples):
    (samples / "own.csv").write_text("before,after,person\nbefore.png,after.png,1\n")
    assert "--person cannot apply" in run("measure", "own.csv", "--person", 2).stderr
