"""Agreement with R (psych, irr, lme4), pingouin, krippendorff, sureal and the ITU's published output."""

import json

import numpy as np
import pytest

from retouchlab_analysis import read_ratings, screen_observers, variance_components
from retouchlab_analysis.ratings.design import Design, first_ratings
from retouchlab_analysis.reliability.figures import all_reliability
from retouchlab_analysis.reliability.icc import MCGRAW_WONG
from retouchlab_analysis.scores.p910 import fit_p910
from retouchlab_analysis.screening.rules import SCREENS

LABELS = [
    "no paraphrase relationship",
    "approximately the same meaning, but the rewritten sentence is ungrammatical",
    "approximately the same meaning and the rewritten sentence is grammatical",
]
SETS = [
    ("agh_tv_2017/ratings.csv", "ratings", {}),
    ("avt_lab_image_quality/per_user.csv", "per_user", {}),
    ("itu_reference_samples/p910_sample_data.csv", "p910_sample_data", {"rows": "items"}),
    ("itu_reference_samples/p910_small_sample_data.csv", "p910_small_sample_data", {"rows": "items"}),
    ("london_faces/ratings.csv", "ratings", {"rows": "observers"}),
    ("mturk_batch_paraphrase/Batch_4041393_batch_results.csv", "labels", {"labels": LABELS}),
    ("nflx_public/last4outliers.csv", "last4outliers", {}),
    ("nflx_public/ratings.csv", "ratings", {}),
    ("shrout_fleiss_1979/ratings.csv", "ratings", {}),
    ("vcc2020/en_quality.csv", "en_quality", {}),
    ("vqeg_hd3/ratings.csv", "ratings", {}),
]


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "ratings"


@pytest.mark.parametrize(("name", "reference_name", "options"), SETS, ids=[name for name, *_ in SETS])
def test_a_real_set_is_read_as_it_is_and_gives_the_reference_values(folder, name, reference_name, options):
    reference = json.loads((folder / name).with_name(f"reference_{reference_name}.json").read_text())
    ratings = read_ratings(folder / name, **options).table
    counts = ratings["item"].nunique(), ratings["observer"].nunique(), len(ratings)
    assert counts == tuple(reference["input"][key] for key in ("n_items", "n_observers", "n_ratings"))

    first = Design.of(first_ratings(ratings))
    ours = all_reliability(first, seed=0).estimates
    for level, alpha in reference["krippendorff"]["values"].items():
        assert ours[f"alpha_{level}"].value == pytest.approx(alpha, abs=1e-9)
    if first.complete:
        for icc, row in zip(MCGRAW_WONG, reference["pingouin"]["values"], strict=True):
            found = [getattr(ours[icc], field) for field in ("value", "low", "high", "F", "df1", "df2", "p")]
            assert found == pytest.approx(
                [row["ICC"], *row["CI95"], *map(row.get, ("F", "df1", "df2", "pval"))], abs=1e-7
            )
    elif len(first.values) == len(ratings):
        one_way = reference["lme4_oneway"]["variances"]
        assert ours["ICC(1,1)"].value == pytest.approx(one_way["item"] / sum(one_way.values()), rel=1e-5)

    lme4 = {key.lower(): value for key, value in reference["lme4_crossed"]["variances"].items()}
    assert vars(variance_components(ratings)) == pytest.approx(lme4, rel=1e-4)

    sureal, fit = reference["p910_alternating_projection"], fit_p910(Design.of(ratings))
    if "caution" in sureal or "error" in sureal["values"]:
        assert fit.regularised
        assert fit.observers["inconsistency"].min() > 0.1
    else:
        assert fit.items["quality"].tolist() == pytest.approx(sureal["values"]["quality"], abs=1e-6)
        assert fit.observers["bias"].tolist() == pytest.approx(sureal["values"]["bias"], abs=1e-6)


@pytest.mark.parametrize("standard", ["p910", "bt500"])
def test_the_itu_sample_gives_its_published_output(folder, run, standard):
    samples = folder / "itu_reference_samples"
    published = json.loads((samples / f"{standard}_published_output.json").read_text())["blocks"][0]
    result = run("analyze", samples / f"{standard}_sample_data.csv", "--rows", "items", "--json").json
    for table, ours, theirs in [
        ("scores", "p910", "mos_j"),
        ("scores", "p910_se", "sos_j"),
        ("observers", "bias", "bias_i"),
        ("observers", "inconsistency", "inconsistency_i"),
    ]:
        assert [row[ours] for row in result[table].values()] == pytest.approx(published[theirs], abs=1e-6)


def test_a_line_of_one_comma_starts_a_block_of_repeats(folder):
    ratings = read_ratings(folder / "itu_reference_samples/bt500_small_sample_data.csv", rows="items").table
    assert (ratings["item"].nunique(), len(ratings), len(first_ratings(ratings))) == (30, 1196, 598)


def test_the_lab_log_gives_the_same_figures_as_its_wide_table(folder, run):
    log, wide = (
        run("analyze", folder / "avt_lab_image_quality" / n, "--json").json for n in ("ratings.csv", "per_user.csv")
    )
    assert log["n_ratings"] == wide["n_ratings"] + 2
    assert log["reliability"]["ICC(1,k)"]["value"] == pytest.approx(wide["reliability"]["ICC(1,k)"]["value"], abs=1e-4)


def test_the_command_gives_the_papers_icc(folder, run):
    result = run("analyze", folder / "vqeg_hd3/ratings.csv", "--screen", "none", "--json").json
    assert round(result["reliability"]["ICC(1,k)"]["value"], 6) == 0.978954


def test_corrupted_observers_rank_worst(folder):
    ratings = read_ratings(folder / "nflx_public/last4outliers.csv").table
    screening, corrupted = screen_observers(ratings), {"s27", "s28", "s29", "s30"}
    assert set(screening.observers["agreement"].nsmallest(4).index) == corrupted
    assert set(fit_p910(Design.of(ratings)).observers["inconsistency"].nlargest(4).index) == corrupted
    assert (screening.excluded, set(screening.flagged)) == ({}, corrupted)


def test_no_rule_rejects_a_careful_lab_panel_for_its_unanimous_items(folder):
    screening = screen_observers(read_ratings(folder / "avt_lab_image_quality/per_user.csv").table)
    assert all(screening.caught_by(rules) == {} for rules in SCREENS.values())


def test_scores_need_far_fewer_ratings_than_means(folder):
    from retouchlab_analysis import item_scores
    from tests.analysis.helpers import long_table

    faces, rng, errors = (
        np.loadtxt(folder / "london_faces/ratings.csv", delimiter=",", skiprows=1),
        np.random.default_rng(0),
        [],
    )
    for _ in range(12):
        faces = rng.permutation(faces)
        shown = (np.arange(102) - 30 * np.arange(68)[:, None]) % 102 < 30
        scores = item_scores(long_table(np.where(shown[:, rng.permutation(102)], faces[:68], np.nan).T))
        truth = faces[68:].mean(axis=0)[scores.index.str[1:].astype(int)]
        errors.append(scores[["mean", "score"]].sub(truth, axis=0).var())
    mean, score = np.mean(errors, axis=0)
    assert mean / score > 1.5
