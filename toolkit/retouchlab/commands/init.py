"""`retouchlab init`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import retouchlab
from retouchlab.commands.options import JsonFlag, SamePhoto, Sheet
from retouchlab.commands.terminal import command, finish, print_json, say, warn
from retouchlab.workflows.preparation import DEFAULT_MAX_SIDE, GREATEST_SIDE, LEAST_SIDE
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.options import refuse_options

app = typer.Typer()

MOST_FLAGS_SHOWN = 20


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    pairs: Annotated[
        Path | None, typer.Option(metavar="SOURCE", help="A folder of photos, or a table: before and after, or image.")
    ] = None,
    design: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Start from paper, tools, labels, choice, acr or dcr, or from a .toml file."),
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
    anchors: Annotated[
        int | None, typer.Option(min=0, help="With --from and --pairs: earlier pairs to rate again. By default, 10.")
    ] = None,
    keep_out: Annotated[bool, typer.Option("--keep-out", help="With --from: refuse its participants.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Add the pairs to the study in DIR, running or not.")] = False,
    regions: Annotated[
        Literal["auto", "whole"] | None,
        typer.Option(help="Use whole if the photos are not of people. By default auto, or the study's own."),
    ] = None,
    person: Annotated[
        int | None,
        typer.Option(min=1, help="Whom to measure, from 1 at the left, in pairs that have no person of their own."),
    ] = None,
    same_photo: SamePhoto = False,
    max_side: Annotated[
        int | None,
        typer.Option(
            min=LEAST_SIDE,
            max=GREATEST_SIDE,
            help=f"The longest side of a stimulus, in pixels. By default {DEFAULT_MAX_SIDE}, or the study's own.",
        ),
    ] = None,
    sheet: Sheet = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a study from before/after photos, or from single images."""
    from retouchlab_server.settings.file import parse_assignments

    preparing: dict[str, Any] = {"regions": regions, "person": person, "max_side": max_side, "sheet": sheet}
    preparing["same_photo"] = same_photo
    if add:
        of_a_new_study: dict[str, Any] = {
            "simulated": simulated,
            "set": settings or None,
            "calibration": calibration,
            "from": earlier,
        }
        of_a_new_study |= {"design": design, "anchors": anchors, "keep_out": keep_out}
        refuse_options("--add keeps the study's settings", **of_a_new_study)
        if pairs is None:
            raise InputError("Name the photos to add with --pairs.")
        with retouchlab.Study.open(folder) as study:
            made = study.add(pairs, **preparing, progress=True)
    else:
        with retouchlab.Study.create(
            folder,
            pairs,
            design=design,
            simulated=simulated,
            settings=parse_assignments(settings or []),
            calibration=calibration,
            inherit_from=earlier,
            anchors=anchors,
            keep_out=keep_out,
            **preparing,
            progress=True,
        ) as study:
            assert study.report
            made = study.report

    for doubt in made.doubts[: len(made.warnings) + MOST_FLAGS_SHOWN]:
        warn(doubt)
    if as_json:
        print_json(made.to_dict())
        return
    say(made.headline, bold=True)
    for note in made.notes:
        say(note)
    if made.flags:
        say(f"Flagged, but kept: {counted(len(made.flags), made.noun)}. Look at the contact sheet before you launch.")
    files = {"Settings": folder / "study.toml", "Contact sheet": made.contact_sheet}
    finish(files, _next_steps(folder, made.simulated, add))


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
