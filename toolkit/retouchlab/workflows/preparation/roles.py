"""Practice and gold items that a table marks in its `role` column."""

import pandas as pd

from retouchlab_inputs.tables import name_key
from retouchlab_server.settings.protocol import Protocol


def lists_with_roles(items: pd.DataFrame, protocol: Protocol) -> dict[str, list[str]]:
    """The protocol's lists that lack a marked item, by their full keys and with those items added."""
    roles = [
        next((name_key(cell) for name, cell in columns.items() if name_key(name) == "role"), "")
        for columns in items["columns"]
    ]
    lists = {}
    for role, named in {"practice": protocol.practice_items, "gold": protocol.gold_items}.items():
        known = {item.casefold() for item in named}
        marked = (item for item, its_role in zip(items["item"], roles, strict=True) if its_role == role)
        if new := [item for item in marked if item.casefold() not in known]:
            lists[f"protocol.{role}_items"] = [*named, *new]
    return lists
