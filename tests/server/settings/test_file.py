import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_inputs.errors import InputError
from retouchlab_server.settings.file import format_settings, override_settings, read_settings
from retouchlab_server.settings.tables import Settings

CLEAN = 'title = "Étude"\n[protocol]\ntrials = 40\nfirst_image = "after"\n'


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    return read_settings(tmp_path / "study.toml")


def test_the_defaults_are_the_papers_protocol():
    protocol = Settings().protocol
    assert (protocol.calibration_pairs, protocol.trials, protocol.distinct_pairs) == (20, 70, 60)
    assert (protocol.asked[0].limits, protocol.asked[0].labels) == ((1, 5), ("Very similar", "Very different"))
    assert Settings().enrolment.ratings_per_pair == 50


@given(st.text(min_size=1, max_size=50).filter(lambda text: any(map(str.isalnum, text))))
def test_written_settings_read_back_the_same(tmp_path, text):
    settings = override_settings(
        Settings(), {"question": text + '\x1b\x7f"\\', "scale_labels": [text, "b"], "reward": "4.5"}
    )
    assert read(tmp_path, format_settings(settings)) == settings


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(" ", "\xa0"), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        ('Title=" Étude "\n\n  [ Protocol ]\nTRIALS = "40"\nfirst-image = "After "  # mine\n', "utf-8"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_settings(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[protocol]\n\ntrails = 40", ["line 3", "protocol.trails", "Did you mean protocol.trials?"]),
        ("trials = 40", ["line 1", "Did you mean protocol.trials?"]),
        ("[protocl]\ntrials = 40", ["line 1", "Did you mean protocol?"]),
        ('[protocol]\ntrials = "many"', ["line 2", "protocol.trials is 'many'", "integer"]),
        ("[protocol]\ntrials = true", ["line 2", "protocol.trials", "number"]),
        ("[protocol]\ntrials = 10", ["at least 15", "raise trials"]),
        ('[protocol]\nscale_labels = ["a", "b", "c"]', ["2 labels", "or 5"]),
        ("[enrolment]\nidle_minutes = 7,5", ["line 2", "decimal point"]),
        ("[enrolment]\nidle_minutes = inf", ["line 2", "finite"]),
        ("title = “Mine”", ["line 1", "straight quotes"]),
        ('title = "a"\nTitle = "b"', ["title twice"]),
        ("[screening]\nconstant_share = 95", ["line 1", "constant_share", "from 0.5 to 1"]),
        ("[screening]\nmin_response = 95", ["line 2", "screening.min_response_ms"]),
        ('[recruiting]\npublic_url = "example.org"', ["line 2", "https://"]),
        ('[recruiting]\npublic_url = "https://example.org:8o/"', ["line 2", "Port"]),
        ("[recruiting]\nminutes = true", ["line 2", "number"]),
        ('[recruiting]\nreward = "£3"', ["line 2", "such as 4.50"]),
        ('[recruiting]\nbudget = "1,800"', ["line 2", "such as 4.50"]),
        ('[recruiting]\ncurrency = "£"', ["line 2", "such as GBP"]),
        ('[recruiting.prolific]\nproject = "https://prolific.example/projects/ab12"', ["line 2", "id alone"]),
        ("[recruiting]\n[device]\n[recruiting]", ["line 3", "already there"]),
        ("[recruiting]\nreward = 0\nreward = 3\n", ["line 3", "already there"]),
        ("# nothing", ["no settings"]),
    ],
)
def test_a_mistake_is_named_with_its_place_and_cure(tmp_path, text, words):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text)
    assert [word for word in ["study.toml", *words] if word not in str(caught.value)] == []


def test_recruiting_terms_are_read_as_people_type_them(tmp_path):
    text = '[recruiting]\nreward = "4,50"\nlink.completion_code = 123456\nmturk.countries = ["us"]'
    terms = read(tmp_path, text).recruiting
    assert (str(terms.reward), terms.link.completion_code, terms.mturk.countries) == ("4.50", "123456", ("US",))


def test_a_wrong_database_url_is_not_echoed(tmp_path):
    with pytest.raises(InputError, match="postgresql://") as caught:
        read(tmp_path, 'database_url = "mysql://me:hunter2@host/db"')
    assert "hunter2" not in str(caught.value)


def test_overrides_take_bare_dotted_and_nested_keys():
    changes = {"trials": "40", "device.min_width": "0", "enrolment": {"idle_minutes": 5}, "scale_labels": ["a", "b"]}
    settings = override_settings(Settings(), changes | {"title": "Mine"})
    assert (settings.protocol.trials, settings.device.min_width, settings.enrolment.idle_minutes) == (40, 0, 5)
    assert (settings.protocol.scale_labels, settings.title) == (("a", "b"), "Mine")
    with pytest.raises(InputError, match=r"Did you mean protocol\.trials"):
        override_settings(Settings(), {"trails": 40})
