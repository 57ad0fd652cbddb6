"""`retouchlab init`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from retouchlab.options import JsonFlag, Sheet
from retouchlab.preparation import DEFAULT_MAX_SIDE
from retouchlab.terminal import command, finish, print_json, say, warn
from retouchlab_inputs.errors import InputError, counted

app = typer.Typer()

MOST_FLAGS_SHOWN = 20


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    pairs: Annotated[
        Path | None, typer.Option(metavar="SOURCE", help="A folder of photos, or a table with before and after paths.")
    ] = None,
    simulated: Annotated[bool, typer.Option("--simulated", help="A rehearsal, for simulated observers.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of study.toml. Can be repeated.")
    ] = None,
    calibration: Annotated[
        str | None, typer.Option(metavar="A,B,…", help="Your own calibration pairs, by name.")
    ] = None,
    earlier: Annotated[
        Path | None, typer.Option("--from", metavar="STUDY", help="Inherit this study's settings and calibration.")
    ] = None,
    anchors: Annotated[int, typer.Option(min=0, help="With --from and --pairs: earlier pairs to rate again.")] = 10,
    keep_out: Annotated[bool, typer.Option("--keep-out", help="With --from: refuse its participants.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Add the pairs to the study in DIR, running or not.")] = False,
    regions: Annotated[
        Literal["auto", "whole"], typer.Option(help="Use whole if the photos are not of people.")
    ] = "auto",
    max_side: Annotated[
        int, typer.Option(min=64, max=8000, help="The longest side of a stimulus, in pixels.")
    ] = DEFAULT_MAX_SIDE,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a study from before/after photos."""
    from retouchlab.preparation.studies import Source, extend_study, start_study

    source = Source(pairs, sheet, max_side, look_for_people=regions == "auto") if pairs else None
    if add and (source is None or simulated or settings or calibration or earlier or keep_out):
        raise InputError("--add takes --pairs, and keeps the study's settings. Leave out the options that set them.")
    if source is None and earlier is None:
        raise InputError("Name the photos with --pairs: a folder, or a table with before and after columns.")
    if add and source:
        made = extend_study(folder, source)
    else:
        made = start_study(
            folder,
            source,
            simulated=simulated,
            settings=_parse_settings(settings or []),
            calibration=[name.strip() for name in calibration.split(",")] if calibration else None,
            inherit_from=earlier,
            anchors=anchors,
            keep_out=keep_out,
        )

    for item, flags in list(made.flags.items())[:MOST_FLAGS_SHOWN]:
        warn(f"{item}: {' '.join(flags)}")
    if as_json:
        print_json(vars(made))
        return
    kind = "simulated study" if made.simulated else "study"
    say(f"The {kind} has {counted(made.n_pairs, 'pair')}.", bold=True)
    for note in made.notes:
        say(note)
    if made.flags:
        say(f"Flagged, but kept: {counted(len(made.flags), 'pair')}. Look at the contact sheet before you launch.")
    files = {"Settings": folder / "study.toml", "Contact sheet": made.contact_sheet}
    finish({name: path for name, path in files.items() if path}, _next_steps(folder, made.simulated, add))


def _parse_settings(assignments: list[str]) -> dict[str, str]:
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value. Write it like --set trials=40.")
        settings[key.strip()] = value.strip()
    return settings


def _next_steps(folder: Path, simulated: bool, added: bool) -> dict[str, str]:
    if added:
        return {"See how many observers it needs": command("status", folder)}
    if simulated:
        return {"Preview it": command("serve", folder), "Send simulated observers": command("simulate", folder)}
    return {
        "Preview it": command("serve", folder, "--preview"),
        "Write your consent form": str(folder / "texts" / "consent.md"),
        "Open it to participants": command("serve", folder),
    }
