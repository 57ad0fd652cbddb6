"""The tables of what was shown and answered."""

from collections.abc import Iterator

from sqlalchemy import case, literal
from sqlalchemy.orm import Session

from retouchlab_server.exporting.table import Columns, Table, meanings_of
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Response, Step
from retouchlab_server.study.answers import WHERE_AND_WHAT, AnswerTable
from retouchlab_server.study.items import item_noun
from retouchlab_server.study.removal.tables import HEADINGS, TRACES_FILE
from retouchlab_server.study.summaries import IS_ANALYSED

RATINGS_FILE = "ratings.csv"
# What ratings.csv has beside the columns of `Study.ratings`.
DETAILS: Columns = {
    "kind": (Step.kind, f"One of {', '.join(Kind)}. A rating is the observer's first of that item."),
    "first_image": (case((Step.before_first, "before"), else_="after"), "The photo shown first, or on the left."),
    "drawn_width": (Response.drawn_width, "The photo's width on the screen, in CSS pixels."),
    "drawn_height": (Response.drawn_height, "Its height."),
    "pixel_ratio": (Response.pixel_ratio, "Screen pixels per CSS pixel, the browser's zoom included."),
    "focus_losses": (Response.focus_losses, "Times that the window lost focus."),
    "unfocused_ms": (Response.unfocused_ms, "Milliseconds spent without focus."),
    "simulated": (None, "True if a program gave this answer, and not a person."),
}
EXPECTATIONS = {
    "instructed_rating": "The answer that an attention check asked for, if that was one value. Choices count from 1.",
    "as_expected": "Whether the answer was right, where one was expected: in a check, in practice or on a gold item.",
}


def presentation_tables(db: Session, settings: Settings, simulated: bool) -> list[Table]:
    """The presentations that are analysed and all others, each with the events in their traces, if there are any."""
    table = AnswerTable(db, settings)
    details = DETAILS | {"simulated": (literal(simulated), DETAILS["simulated"][1])}
    if item_noun(settings) != "pair":
        del details["first_image"]
    start, added = table.leading | meanings_of(details), [source for source, _ in details.values()]

    def other_rows() -> Iterator[tuple]:
        for row in table.rows(db, ~IS_ANALYSED, *added, Step.expected, Response.answers):
            cells, (expected, answers, question, *end) = row[: len(start)], row[len(start) :]
            instructed = is_right = None
            if expected and question in expected:
                lowest, highest = expected[question]
                instructed = lowest if lowest == highest and cells[len(table.leading)] == Kind.CHECK else None
                is_right = lowest <= answers[question] <= highest
            yield *cells, instructed, is_right, question, *end

    found = [
        Table(RATINGS_FILE, start | table.trailing, lambda: table.rows(db, IS_ANALYSED, *added)),
        Table("other_presentations.csv", start | EXPECTATIONS | table.trailing, other_rows),
    ]
    if name := events_file(settings):
        meanings = WHERE_AND_WHAT | table.display.event_columns
        found.insert(1, Table(name, meanings, lambda: table.events(db, IS_ANALYSED)))
        found.append(Table(f"other_{name}", meanings, lambda: table.events(db, ~IS_ANALYSED)))
    return found


def events_file(settings: Settings) -> str | None:
    """The file for the display's events. Withdrawal finds files by name, so only a name that it knows is used."""
    if not (events := settings.protocol.shown_by.events):
        return None
    return f"{events}.csv" if f"other_{events}.csv" in HEADINGS else TRACES_FILE
