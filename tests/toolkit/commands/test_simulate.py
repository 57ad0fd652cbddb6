from retouchlab_server.study import Study
from retouchlab_server.web.serving import running_server


def make(run, folder, photos, *options):
    settings = "--set", "ratings_per_pair=6", "--regions", "whole"
    assert run("init", folder, "--pairs", photos, *settings, *options).exit_code == 0
    return folder


def test_a_real_study_refuses_simulated_observers(run, photos, tmp_path):
    result = run("simulate", make(run, tmp_path / "real", photos), "--observers", 1)
    assert result.exit_code == 2
    assert "is a real study" in result.stderr


def test_observers_fill_the_study_on_its_own_scale(run, photos, tmp_path):
    scale = "--set", "scale_min=-3", "--set", "scale_max=3", "--set", "attention_checks=1"
    folder = make(run, tmp_path / "study", photos, "--simulated", *scale)
    other = make(run, tmp_path / "other", photos, "--simulated")
    with running_server(folder) as url:
        assert "does not serve" in run("simulate", other, "--url", url).stderr
        endings = run("simulate", folder, "--url", url, "--observers", 8, "--careless", 0, "--json").json
    assert endings == {"simulated": True, "completed": 6, "dropped_out": 0, "turned_away": 2}
    assert "did not answer" in run("simulate", folder, "--url", url).stderr
    with Study.open(folder) as study:
        ratings, observers = study.ratings(), study.observers()
    assert list(ratings.groupby("item")["observer"].nunique()) == [6] * 4
    assert ratings["rating"].between(-3, 3).all() and ratings["rating"].min() < 1
    assert observers["failed_checks"].sum() == 0


def test_observers_drop_out_when_asked(run, photos, tmp_path):
    folder = make(run, tmp_path / "study", photos, "--simulated")
    endings = run("simulate", folder, "--observers", 4, "--dropouts", 0.5, "--json").json
    assert (endings["completed"], endings["dropped_out"]) == (2, 2)
