"""`retouchlab.Study` does what the commands do."""

import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import retouchlab
from retouchlab.commands.terminal import print_json
from tests.server.helpers import edit_settings


def as_printed(result, capsys):
    assert capsys.readouterr() == ("", "")
    print_json(result)
    return json.loads(capsys.readouterr().out)


def without_paths(report):
    return {name: value for name, value in report.items() if name not in ("folder", "contact_sheet")}


def create(**options):
    return retouchlab.Study.create("by-method", "photos", regions="whole", **options)


def test_making_and_adding_give_what_the_commands_do(run, samples, capsys):
    options = "--regions", "whole", "--max-side", 100, "--set", "ratings_per_pair=3", "--calibration", "b", "--json"
    (samples / "more.csv").write_text("item,before,after\nc,before.png,after.png\n")
    made = run("init", "by-command", "--pairs", "pairs.csv", *options).json
    added = run("init", "by-command", "--add", "--pairs", "more.csv", "--json").json
    keywords = {"regions": "whole", "max_side": 100, "settings": {"ratings_per_pair": 3}, "calibration": ["b"]}
    with retouchlab.Study.create("by-method", pairs=pd.read_csv("pairs.csv"), **keywords) as study:
        assert without_paths(as_printed(study.report.to_dict(), capsys)) == without_paths(made)
        assert without_paths(as_printed(study.add("more.csv").to_dict(), capsys)) == without_paths(added)
        assert as_printed(study.status(), capsys) == run("status", "by-command", "--json").json
    assert (samples / "by-method/study.toml").read_text() == (samples / "by-command/study.toml").read_text()


def test_a_rehearsal_follows_the_settings_file_and_feeds_the_next_step(run, samples, capsys):
    with create(simulated=True) as study:
        edit_settings(study, ratings_per_pair=4)
        endings = as_printed(study.simulate(careless=0), capsys)
        assert endings == {"simulated": True, "completed": 4, "dropped_out": 0, "turned_away": 0}
        assert as_printed(study.status(), capsys) == run("status", "by-method", "--json").json
        names = [file.name for file in study.export("export")]
        assert names == run("export", "by-method", "--out", "again", "--json").json["files"]
        scores = retouchlab.analyze(study, screen="none").scores
        for copy in ("export", study.archive("archive"), study.backup("copy")):
            pd.testing.assert_frame_equal(retouchlab.analyze(copy, screen="none").scores, scores)
        assert study.backup().parent == study.folder / "backups"
        assert list(retouchlab.measure(study, regions="whole").statistics.index) == ["a", "b"]


def test_status_names_a_copy_elsewhere_that_holds_removed_data(run, samples):
    with create(simulated=True, settings={"ratings_per_pair": 2}) as study:
        study.simulate()
        study.export("export")
        assert run("erase", study.folder, study.sessions()[0].observer, "--yes").exit_code == 0
    assert f"Removed data are still held in {samples / 'export'}" in run("status", "by-method").stdout


def test_it_shows_briefly_and_without_secrets(samples):
    with create(settings={"title": "<script>"}) as study:
        page = BeautifulSoup(study._repr_html_(), "html.parser")
        assert not page.find("script") and "<script>: open, 2 pairs, 0 of 50 places" in page.get_text()
        assert len(repr(study)) < 300 and study.keys.dashboard not in repr(study) + str(page)


@pytest.mark.parametrize("options", [{"max_side": 0}, {"anchors": 3}, {"person": 0}, {"settings": {"question": ["a"]}}])
def test_a_bad_option_is_refused(samples, options):
    with pytest.raises(retouchlab.InputError):
        create(**options)
    assert not (samples / "by-method").exists()
