"""The researcher's own lists of participants."""

from collections.abc import Callable, Sequence
from pathlib import Path

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.tables import Table, read_table
from retouchlab_server.recruiting.admission.base import ID_PATTERN, Admission
from retouchlab_server.recruiting.admission.link import LinkAdmission
from retouchlab_server.recruiting.money import parse_amount

PERSON_COLUMNS = ("participant", "participant_id", "PROLIFIC_PID", "workerId", "id")
AMOUNT_COLUMNS = ("amount", "bonus")


def read_people(path: Path, tell: Callable[[str], None]) -> list[str]:
    """The ids in a table's participant column. `tell` hears of lines that were passed over."""
    return _people(_read(path, PERSON_COLUMNS, tell))


def read_amounts(path: Path, tell: Callable[[str], None]) -> dict[str, int]:
    """Each participant's amount, in minor units."""
    table = _read(path, PERSON_COLUMNS + AMOUNT_COLUMNS, tell)
    amounts = {}
    for person, (line, text) in zip(_people(table), table.cells[table.require(*AMOUNT_COLUMNS)].items(), strict=True):
        try:
            amounts[person] = parse_amount(text)
        except InputError as error:
            raise table.error(line, str(error)) from None
    return amounts


def personal_links(admission: Admission, people: Sequence[str]) -> dict[str, str]:
    """A link for each of these people."""
    if not (people and isinstance(admission, LinkAdmission)):
        if admission.settings.platform == "link" and admission.settings.link.access == "personal":
            raise InputError("This study takes personal links only. Name each --participant, or give a --table.")
        return {}
    if unusable := [person for person in people if not ID_PATTERN.fullmatch(person.strip())]:
        raise InputError(
            f"An id takes letters, digits, spaces and . @ + : ' - _, unlike {listed(map(repr, unusable))}."
        )
    return {person: admission.personal_url(person.strip()) for person in people}


def _read(path: Path, columns: Sequence[str], tell: Callable[[str], None]) -> Table:
    table = read_table(path, expect=columns)
    for remark in table.remarks:
        tell(remark)
    return table


def _people(table: Table) -> list[str]:
    people = table.cells[table.require(*PERSON_COLUMNS)]
    if len(wrong := people[people.eq("") | people.str.casefold().duplicated()]):
        problem = f"{wrong.iloc[0]} is listed twice." if wrong.iloc[0] else "the participant is missing."
        raise table.error(wrong.index[0], problem)
    return list(people)
