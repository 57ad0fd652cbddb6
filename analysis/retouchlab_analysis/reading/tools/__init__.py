"""One reader for each rating tool. Each has `recognises`, which looks for the tool's own marks, and `read`."""

from dataclasses import replace

from retouchlab_analysis.reading.layout import Layout
from retouchlab_analysis.reading.tools import (
    avrate,
    google_forms,
    gorilla,
    itu,
    jspsych,
    mturk,
    psychopy,
    qualtrics,
    sureal,
    webmushra,
)
from retouchlab_inputs.options import refuse_options

__all__ = ["MARKS", "itu", "read_export", "sureal"]

_SURVEYS = {"Qualtrics": qualtrics, "Google Forms": google_forms}
_TRIALS = {
    "Mechanical Turk": mturk,
    "Gorilla": gorilla,
    "jsPsych": jspsych,
    "PsychoPy": psychopy,
    "webMUSHRA": webmushra,
    "AVrate": avrate,
}
MARKS = (
    *("ResponseId", "StartDate", "RecordedDate", "WorkerId", "HITId", "Participant Private ID", "Event Index"),
    *("trial_type", "trial_index", "psychopyVersion", "expName", "session_test_id", "trial_id"),
)
"""Names that show which row is the header, and which files of a folder hold results."""


def read_export(layout: Layout) -> Layout | None:
    """None, unless a tool wrote the table. With ``rows``, the user says that a tool's trials were made a matrix."""
    for name, tool in (_SURVEYS | ({} if layout.options.rows else _TRIALS)).items():
        if tool.recognises(layout):
            if name in _TRIALS:
                refuse_options(f"{name} has no grid questions", grid=layout.options.grid)
            return tool.read(replace(layout.noting(f"It is an export from {name}."), tool=name))
    return None
