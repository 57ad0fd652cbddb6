"""A headline, notes, plots and tables as one piece of HTML."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from retouchlab.reports.page import render

MOST_ROWS = 20
MOST_WARNINGS = 10


def view(
    headline: str,
    notes: Iterable[str] = (),
    *,
    warnings: Iterable[str] = (),
    pictures: Mapping[str, str] | None = None,
    tables: Mapping[str, pd.DataFrame] | None = None,
) -> str:
    """`pictures` are data addresses, and they and `tables` are by title."""
    shown = {
        title: Markup(table.to_html(max_rows=MOST_ROWS, float_format="{:.3f}".format, na_rep="", border=0))
        for title, table in (tables or {}).items()
        if len(table)
    }
    context = {"notes": notes, "warnings": list(warnings), "most_warnings": MOST_WARNINGS, "pictures": pictures or {}}
    return str(render("notebook.html", headline=headline, tables=shown, **context))


def frame_of(table: Any) -> pd.DataFrame:
    """A report's table of `headings` and formatted `rows`, indexed by its first column."""
    return pd.DataFrame(table.rows, columns=table.headings).set_index(table.headings[0]).rename_axis(None)
