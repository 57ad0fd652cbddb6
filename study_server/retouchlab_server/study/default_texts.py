"""The texts that a study starts with: true of its design, and in the current language."""

from retouchlab_server.locales import _
from retouchlab_server.settings.tables import Settings

# These are for the researcher. As placeholders they stay the same in every language, and so does the check for them.
BLANKS = {
    "researcher": "[FILL IN: your name, institution and email address]",
    "board": "[FILL IN: your ethics board and its reference number]",
    "duration": "[FILL IN: the time that it takes, and the pay]",
}


def default_texts(settings: Settings) -> dict[str, str]:
    """Markdown, by file name. Each sentence has its own line, which joins the paragraph when shown."""
    texts = {
        "consent.md": _consent(settings),
        "instructions.md": _instructions(settings),
        "debrief.md": _debrief(settings),
    }
    return {name: "\n\n".join("\n".join(filter(None, lines)) for lines in text) + "\n" for name, text in texts.items()}


def _is_as_in_paper(settings: Settings) -> bool:
    """Whether the one question is how much retouching has changed a person."""
    protocol = settings.protocol
    usual = type(protocol).model_fields["question"].default
    is_pair = protocol.shown_by.images == 2 and not settings.design.compare_within
    return is_pair and [question.text for question in protocol.asked] in ([usual], [_(usual)])


def _consent(settings: Settings) -> list[list[str]]:
    if _is_as_in_paper(settings):
        task = _("You will compare photos of people before and after retouching, and rate how different they look.")
    elif settings.protocol.asked:
        task = _("You will look at photos, and answer questions about them.")
    else:
        task = _("You will look at photos.")
    return [
        [_("This study is run by {researcher}.", **BLANKS), _("It was approved by {board}.", **BLANKS)],
        [
            _heading(_("What you will do.")),
            task,
            _("Before that, we ask a few questions.") if settings.questionnaire.before else "",
            _("It takes about {duration}.", **BLANKS),
        ],
        [
            _heading(_("Content warning.")),
            _("The photos show faces and bodies that may have been slimmed, smoothed or otherwise altered."),
            _(
                "Please do not take part if such images could upset you, for example because of concerns about body "
                "image or eating."
            ),
        ],
        [
            _heading(_("What we record.")),
            _("Your answers and their timing, the size of your browser window, and whether the window loses focus."),
            _("We also record when you switch between photos.") if settings.protocol.display == "toggle" else "",
            _("We keep your participant id apart from the published data, and use it to pay you."),
            _("We do not record your IP address."),
            _("Your answers may be published without anything that identifies you."),
        ],
        [
            _heading(_("Your choice.")),
            _("Taking part is voluntary."),
            _(
                "You can leave at any time, and have your answers deleted, with the “{button}” button.",
                button=_("Leave the study"),
            ),
        ],
    ]


def _instructions(settings: Settings) -> list[list[str]]:
    protocol = settings.protocol
    if protocol.shown_by.images == 1:
        items = _("You will see photos, one at a time.")
    elif settings.design.compare_within:
        items = _("You will compare photos, two at a time.")
    elif _is_as_in_paper(settings):
        items = _(
            "You will see pairs of photos of the same person: one is the original, and the other may have been "
            "retouched."
        )
    else:
        items = _("You will see pairs of photos: one is the original, and the other may have been changed.")
    display = {
        "toggle": _("Only one photo shows at a time. Switch between the two as often as you like."),
        "side_by_side": _("The two are shown side by side."),
    }
    if _is_as_in_paper(settings):
        task = [_("Judge how much the **person's appearance** differs between them."), _("Try to use the whole scale.")]
    else:
        task = [
            _("Look carefully, and then answer by your own impression.") if protocol.asked else _("Look carefully.")
        ]
    if protocol.asked and not (protocol.practice_items or protocol.gold_items):
        task.append(_("There are no right or wrong answers."))
    return [[items, display.get(protocol.display, "")], [*task, _("Take as much time as you need.")]]


def _debrief(settings: Settings) -> list[list[str]]:
    if _is_as_in_paper(settings):
        purpose = _(
            "Your ratings help us to measure how much retouching changes a person's appearance, and to build a tool "
            "that estimates this automatically."
        )
    else:
        purpose = _("Your answers help us to understand how people perceive photos.")
    return [
        [purpose],
        [
            _("Published photos are often altered, and many show faces and bodies that nobody really has."),
            _(
                "If the images left you uneasy about your own appearance, it can help to talk to someone you trust, or "
                "to a doctor."
            ),
        ],
    ]


def _heading(words: str) -> str:
    return f"**{words}**"
