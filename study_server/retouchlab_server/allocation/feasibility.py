"""Refusing a design that cannot be met, with the cause and the nearest numbers that can."""

from collections import Counter
from itertools import product

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.allocation.catalogue import Catalogue, Cell, fold, plain, suggestion
from retouchlab_server.allocation.dividing import largest_size, size_step
from retouchlab_server.allocation.schedule import right_answers
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.storage.models import Kind


def spare_keys(catalogue: Catalogue, protocol: Protocol) -> int:
    """The `once_per` values that a session's own calibration and checks use up."""
    calibration = 0 if catalogue.named[Kind.CALIBRATION] else len(catalogue.calibration)
    return calibration + protocol.attention_checks if catalogue.design.once_per else 0


def fit_protocol(catalogue: Catalogue, protocol: Protocol) -> Protocol:
    """The protocol, with sessions shortened to what the items allow, or else a refusal.

    A number of trials that was chosen for a design is never changed: it is met, or refused. Nor is a session shortened
    to make room for calibration or checks, which the researcher might rather give up.
    """
    check_items(catalogue, protocol)
    n_trials, spare = min(map(len, catalogue.pools.values())), spare_keys(catalogue, protocol)
    if not spare and (catalogue.design.is_plain or protocol.trials == Protocol().trials):
        protocol = protocol.fitted_to(largest_size(catalogue, protocol.distinct_pairs) or protocol.distinct_pairs)
    check_size(catalogue, protocol)
    shown = len(catalogue.named[Kind.CALIBRATION]) or min(len(catalogue.calibration), n_trials)
    return protocol.model_copy(update={"calibration_pairs": shown})


def check_items(catalogue: Catalogue, protocol: Protocol) -> None:
    """Refuse a design that the items and their table do not bear out."""
    _check_columns(catalogue)
    _check_arms(catalogue)
    _check_keys(catalogue)
    for arm in catalogue.pools:
        _check_crossing(catalogue, arm)
    singles = [item.name for item in catalogue.items.values() if not item.is_pair]
    if singles and protocol.shown_by.images > 1 and not catalogue.design.compare_within:
        raise InputError(
            f'display = "{protocol.display}" shows a before and an after photo, but these are single images: '
            f'{listed(singles)}. Set display = "single", or compare them with design.compare_within.'
        )
    shown = {item for trials in catalogue.named.values() for trial in trials for item in trial}
    if alone := [item.name for item in catalogue.named_items if item.id not in shown]:
        raise InputError(
            f"Calibration, practice and gold items are compared too, but their list has no other item of the same "
            f"{catalogue.design.compare_within} as {listed(alone)}. Name them in twos."
        )
    for trial in (*catalogue.named[Kind.PRACTICE], *catalogue.named[Kind.GOLD]):
        right_answers(protocol, catalogue, trial)


def check_size(catalogue: Catalogue, protocol: Protocol, least: int | None = None) -> None:
    """Refuse sessions that cannot be filled as the design asks, or to the `least` size that will do."""
    size, spare, step = protocol.distinct_pairs, spare_keys(catalogue, protocol), size_step(catalogue)
    below = largest_size(catalogue, size, spare)
    if below >= (least or size):
        return
    above = largest_size(catalogue, size + step - size % step, spare)
    cures = [_settings_for(protocol, other) for other in (below, above) if other and (other == below or other > size)]
    cures = list(dict.fromkeys(cures))
    if spare and (most := largest_size(catalogue, size)) > below:
        left = min(len({*map(catalogue.key, pool)}) for pool in catalogue.pools.values()) - most
        checks = min(left, protocol.attention_checks)
        fewer = [f"calibration_pairs = {left - checks}"] * (spare > protocol.attention_checks)
        fewer += [f"attention_checks = {checks}"] * (checks < protocol.attention_checks)
        cures.append(" and ".join([_settings_for(protocol, most)] * (most != size) + fewer))
    cure = f"The nearest that can: {'; or '.join(cures)}." if cures else "No number of trials can. Add items."
    repeats = f" ({protocol.trials} trials, less repeats)" if protocol.trials != size else ""
    raise InputError(
        f"The design cannot be met with {counted(size, 'different trial')} in a session{repeats}: "
        f"{_cause(catalogue, size, spare)}. {cure}"
    )


def cell_name(catalogue: Catalogue, cell: Cell) -> str:
    """A cell in the table's own words."""
    columns = catalogue.design.balance
    return " against ".join("/".join(map(catalogue.spelled, columns, levels)) for levels in cell)


def _settings_for(protocol: Protocol, size: int) -> str:
    trials = protocol.trials - protocol.distinct_pairs + size
    if not protocol.repeated_pairs or trials >= max(protocol.repeated_pairs, 2) * protocol.showings:
        return f"trials = {trials}"
    return f"trials = {size} and repeated_pairs = 0"


def _cause(catalogue: Catalogue, size: int, spare: int) -> str:
    design = catalogue.design
    for arm, cells in catalogue.cells.items():
        there, n_keys = _in_arm(arm), len({*map(catalogue.key, cells)})
        if n_keys < size + spare and not design.once_per:
            return f"there are only {n_keys}{there}"
        if n_keys < size + spare:
            others = f", and calibration and attention checks take {spare} of them" if spare else ""
            return f"nobody may meet a {design.once_per} twice, there are {n_keys} to draw on{there}{others}"
        keys = Counter(cell for cell, _ in {(cell, catalogue.key(trial)) for trial, cell in cells.items()})
        if size % len(keys):
            return f"they cannot be shared equally among {len(keys)} levels of {' × '.join(design.balance)}{there}"
        scarcest, count = keys.most_common()[-1]
        if count < size // len(keys):
            name = cell_name(catalogue, scarcest)
            return f"each observer needs {size // len(keys)} of {name}, but can be given only {count}{there}"
    return f"some items could never be shown, as other levels need their {design.once_per} in every session"


def _check_columns(catalogue: Catalogue) -> None:
    design, items = catalogue.design, catalogue.items.values()
    known = dict.fromkeys(name for item in items for name in item.columns)
    needed = [("once_per", design.once_per), ("compare_within", design.compare_within)]
    needed = [(key, column) for key, column in (*needed, *(("balance", name) for name in design.balance)) if column]
    for key, column in (*needed, *(("arms", column) for arm in design.arms for column in arm.where)):
        if plain(column) not in map(plain, known):
            raise InputError(
                f"design.{key} names the column {column}, which the items' table does not have. "
                + suggestion(column, known, "further columns")
            )
    for key, column in needed:
        if blank := [item.name for item in items if item.rated and not catalogue.value(item.id, column)]:
            raise InputError(
                f"design.{key} needs each item's {column}, which is empty for {listed(blank)}. Fill it in."
            )


def _check_arms(catalogue: Catalogue) -> None:
    design = catalogue.design
    for arm in design.arms:
        for column, values in arm.where.items():
            known = {catalogue.value(item, column) for item in catalogue.items} - {""}
            if unknown := [value for value in values if fold(value) not in known]:
                spelled = [catalogue.spelled(column, value) for value in sorted(known)[:50]]
                raise InputError(
                    f"The arm {arm.name} takes items whose {column} is {unknown[0]}, but there is none. "
                    + suggestion(unknown[0], spelled, "values")
                )
    for name, pool in catalogue.pools.items():
        if not pool:
            causes = [f"no two items share a {design.compare_within}"] * bool(design.compare_within)
            causes += ["no item fits all of its `where`"] * bool(name)
            causes += [f"calibration, practice and gold take every {design.once_per or 'item'}"]
            raise InputError(f"There is nothing to rate{_in_arm(name)}: {', or '.join(causes)}.")


def _check_keys(catalogue: Catalogue) -> None:
    design = catalogue.design
    if not design.once_per:
        return
    named = [trial for trials in catalogue.named.values() for trial in trials]
    for trial in (trial for trials in (*catalogue.pools.values(), named) for trial in trials):
        if catalogue.key(trial) != catalogue.key(trial[::-1]):
            raise InputError(
                f"{' and '.join(catalogue.items[item].name for item in trial)} are compared, but differ in "
                f'{design.once_per}. With compare_within, set design.once_per to "{design.compare_within}", or leave '
                "it empty."
            )
    for key, count in Counter(map(catalogue.key, named)).items():
        if count > 1:
            names = (catalogue.items[item].name for trial in named if catalogue.key(trial) == key for item in trial)
            raise InputError(
                f"Everybody would meet one {design.once_per} more than once, in {listed(names)}, against "
                f"design.once_per. Give each calibration, practice and gold item a {design.once_per} of its own."
            )


def _check_crossing(catalogue: Catalogue, arm: str | None) -> None:
    """Equal numbers of each cell give equal numbers of each level only if the levels are in equally many cells."""
    columns, cells = catalogue.design.balance, set(catalogue.cells[arm].values())
    present = [levels for cell in cells for levels in cell]
    counts = [Counter(column) for column in zip(*present, strict=True)]
    for column, count in zip(columns, counts, strict=True):
        if len(set(count.values())) > 1:
            missing = next((levels for levels in product(*map(sorted, counts)) if levels not in present), None)
            cause = f"no item is {cell_name(catalogue, (missing,))}" if missing else "some levels are never compared"
            raise InputError(
                f"design.balance cannot give equal numbers of each {column}{_in_arm(arm)}, because {cause}. Add such "
                "items, or balance one column that names each item's condition."
            )


def _in_arm(arm: str | None) -> str:
    return f" in the arm {arm}" if arm else ""
