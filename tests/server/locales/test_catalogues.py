"""The shipped catalogues are whole, and a study can reword them or add its own."""

import re

import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_server.locales.catalogues import (
    SHIPPED,
    TEMPLATE,
    fault,
    forms,
    load_language,
    read_catalogue,
    wordings,
)
from retouchlab_server.locales.refresh import marked_messages
from retouchlab_server.settings.examples import read_design
from retouchlab_server.settings.file import format_settings, override_settings, translate_settings
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study
from retouchlab_server.study.creation import create_study
from retouchlab_server.study.launch import prepare
from tests.server.helpers import SHORT, Participant, edit_settings, new_pairs

LANGUAGES = ["ar", "de", "es", "fr", "ja", "pt", "zh"]
TEXTS = ["consent.md", "instructions.md", "debrief.md"]


def messages_of(catalogue):
    return {forms(message.id) for message in catalogue if message.id}


@pytest.fixture(scope="module")
def marked():
    return messages_of(marked_messages())


@pytest.fixture
def init(tmp_path, closing):
    def init(name="study", inherit_from=None, **settings):
        pairs = [] if inherit_from else new_pairs(tmp_path / "originals", 12)
        study, notes = create_study(tmp_path / name, pairs, settings=SHORT | settings, inherit_from=inherit_from)
        return closing(study), " ".join(notes)

    return init


def text(study, name):
    return (study.folder / "texts" / name).read_text(encoding="utf-8")


def write(study, name, content):
    (study.folder / "texts" / name).write_text(content, encoding="utf-8")


def test_the_template_has_just_the_messages_of_the_source(marked):
    assert messages_of(read_catalogue(TEMPLATE)) == marked, "Run `make messages`."


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_entry_is_missing_outdated_or_broken(code, marked):
    catalogue = read_catalogue(SHIPPED / f"{code}.po", code)
    assert messages_of(catalogue) == marked, "Run `make messages`."
    assert {english[0] for english in marked} - wordings(catalogue).keys() == set()
    assert not any(message.fuzzy or fault(message, catalogue.num_plurals) for message in catalogue if message.id)
    assert "Model-translated: to be checked by a native speaker" in catalogue.header_comment


def test_no_script_has_a_sentence_that_is_not_marked(marked):
    scripts = [path for path in SHIPPED.parent.rglob("*.js") if path.name != "dashboard.js"]
    code = re.sub(r"(?m)//.*$|^\s*/?\*.*$", "", "\n".join(path.read_text(encoding="utf-8") for path in scripts))
    sentences = set(re.findall(r"""["`]([A-Z][a-z]+,? [a-z][^"`\n]*)["`]""", code))
    assert len(sentences) > 50
    assert sentences - {form for english in marked for form in english} == set()


def test_plurals_follow_each_language():
    def pairs(code, *counts):
        return [load_language(code).ngettext("{count} pair", "{count} pairs", count).split()[:2] for count in counts]

    assert [words[1] for words in pairs("fr", 0, 1, 2) + pairs("de", 0, 1, 2)] == [
        *("paire", "paire", "paires"),
        *("Paare", "Paar", "Paare"),
    ]
    assert [words[1] for words in pairs("ar", 3, 10, 11, 99, 100, 103)] == ["أزواج"] * 2 + ["زوجًا"] * 2 + [
        "زوج",
        "أزواج",
    ]


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_language_alone_gives_a_study_in_it_that_still_asks_to_be_filled_in(init, code):
    study, notes = init(language=code)
    english, _ = init("english")
    assert "native speaker" in notes
    for name in TEXTS:
        assert set(text(study, name).splitlines()) & set(text(english, name).splitlines()) == {""}
    for field in ("title", "description", "content_warning"):
        assert getattr(study.settings.recruiting, field) != getattr(english.settings.recruiting, field)
    assert study.settings.protocol.question in (study.folder / "study.toml").read_text(encoding="utf-8")
    for ours, theirs in zip(*(each.settings.questionnaire.questions for each in (study, english)), strict=True):
        assert (ours.values, ours.text == theirs.text) == (theirs.values, False)
    assert text(study, "consent.md").count("[FILL IN") == 3
    with pytest.raises(InputError, match=r"FILL IN.*consent.md"):
        prepare(study)


def test_unedited_texts_follow_the_language_and_display_and_edited_ones_stay(init, closing):
    study, _ = init()
    write(study, "consent.md", "Mine.")
    assert "Switch between the two" in text(study, "instructions.md")
    edit_settings(study, language="DE", display="side_by_side")
    prepare(changed := closing(Study.open(study.folder)))
    assert (changed.settings.protocol.scale_labels[0], text(study, "consent.md")) == ("Sehr ähnlich", "Mine.")
    assert ("nebeneinander" in text(study, "instructions.md"), "Wechseln" in text(study, "instructions.md")) == (
        True,
        False,
    )


@pytest.mark.parametrize("design", ["labels", "dcr"])
def test_an_example_design_is_translated_whole(design):
    english = override_settings(Settings(), read_design(design).settings)
    arabic = translate_settings(override_settings(english, {"language": "ar"}), None)
    shown = re.findall(r"(?:title|description|text|caption|labels) = (\[.*?\]|\".*?\")", format_settings(arabic))
    assert len(shown) > 8
    assert [text for text in shown if re.search("[A-Za-z]", text)] == []


def test_the_researchers_own_words_are_never_taken_for_english(init):
    room = {"name": "room", "text": "Wo sind Sie?", "options": ["Bad", "Küche"]}
    settings = init(language="de", before=[room], scale_labels=["Unfair", "Fair"])[0].settings
    assert (settings.questionnaire.before[0].options[0].text, settings.protocol.scale_labels[1]) == ("Bad", "Fair")


def test_a_follow_up_can_have_another_language(init):
    pilot, _ = init(language="de", title="Meine Studie")
    main, _ = init("main", inherit_from=pilot.folder, language="fr")
    assert (main.settings.title, main.settings.protocol.scale_labels[0]) == ("Meine Studie", "Très semblable")
    assert main.settings.questionnaire.questions[1].options[0].model_dump() == {"value": "Woman", "text": "Femme"}
    assert "Vous verrez" in text(main, "instructions.md")


def test_a_rewording_is_shown_as_text_and_a_stray_one_is_pointed_out(init, start, caplog):
    study, _ = init()
    write(study, "consent.md", "Mine.")
    link = "This link is not valid, or has expired. Please open the study from your invitation."
    write(
        study,
        "en.po",
        f'msgid "Begin"\nmsgstr "</script><b>Go</b>"\nmsgid "{link}"\nmsgstr "100% no"\nmsgid "Finnish"\nmsgstr "End"',
    )
    client = start(study)
    page = client.get("/").text
    assert ("&lt;/script&gt;&lt;b&gt;Go" in page, "<b>Go" in page) == (True, False)
    assert Participant(client, None, ticket="wrong").enter().json()["message"] == "100% no"
    assert "no message “Finnish”. Did you mean “Finish”?" in caplog.text


@pytest.mark.parametrize(
    ("entry", "cure"),
    [
        ('msgid "Yours is {size}."\nmsgstr "It is {Größe}."', r"line 1: .* Keep \{size\} exactly so"),
        ('msgid "Yours is {size}."\nmsgstr "It is small."', r"Keep \{size\}"),
        ('msgid "Yours is {size}."\nmsgstr "It is {size} {size.__class__}."', r"no other braces"),
        ('msgid "Begin"\nmsgstr Start', "line 2 cannot be read"),
        ('msgid "Begin"\nmsgstr “Start”', "straight quotes"),
        ('msgid "Begin"\nmsgstr "Go"\n\nmsgid "Begin"\nmsgstr "Start"', "line 4: “Begin” is already on line 1"),
        ('msgid "{count} pair"\nmsgstr "{count} couple"', "msgid_plural"),
        ('msgid "{count} pair"\nmsgid_plural "{count} pairs"\nmsgstr[0] "a couple"', r"msgstr\[1\]"),
    ],
)
def test_a_broken_rewording_stops_serving_but_not_opening(init, closing, entry, cure):
    study, _ = init()
    write(study, "en.po", entry)
    opened = closing(Study.open(study.folder))
    with pytest.raises(InputError, match=cure):
        prepare(opened, preview_only=True)


def test_an_added_language_opens_only_once_it_is_translated(init, closing):
    study, notes = init(language="he")
    write(study, "consent.md", "Mine.")
    assert "Translate texts/he.po" in notes
    with pytest.raises(InputError, match=r"he.po leaves \d+ messages in English"):
        prepare(study)
    prepare(study, preview_only=True)
    assert load_language("he", study.folder).direction == "rtl"


def test_a_language_is_named_by_its_code(init):
    assert init(language="pt_br")[0].settings.title == "Estudo de comparação de fotos"
    assert "has no Chinese" in init("taiwan", language="zh-TW")[1]
    with pytest.raises(InputError, match="language's code, such as ar, de, en"):
        init("named", language="German")
