"""Named edits in words, the same in the terminal, a notebook, a picture and the gallery."""

import re
from collections import defaultdict
from typing import Any

from retouchlab_metric.edits import Edit, Edits


def capital(text: str) -> str:
    """Text with a capital first letter, and the rest as it was."""
    return text[:1].upper() + text[1:]


def kind_of(edit: Edit) -> str:
    """An edit without its amount: "waist narrower"."""
    return re.sub(r" \(.*\)| [\d.]+%", "", edit.text)


def unjudged_lines(edits: Edits) -> list[str]:
    """What could not be judged, a line for each reason."""
    if not edits.amounts:
        return [f"{capital(reason)}." for reason in dict.fromkeys(edits.unjudged.values())]
    names = defaultdict(list)
    for name, reason in edits.unjudged.items():
        names[reason].append(name.replace("_", " "))
    return [f"{capital(', '.join(parts))}: {reason}." for reason, parts in names.items()]


def plain_edits(edits: Edits) -> list[dict[str, Any]]:
    """The edits as ``--json`` gives them. Their marks mean nothing without the working grid."""
    return [{name: value for name, value in vars(edit).items() if name != "marks"} for edit in edits.found]
