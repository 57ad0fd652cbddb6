"""`retouchlab demo`."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag
from retouchlab.commands.terminal import command, finish, open_in_browser, print_json, say, warn

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")] = Path("demo"),
    photos: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Retouch these portraits instead.")] = None,
    pairs: Annotated[int, typer.Option(min=10, max=5000, help="How many before/after pairs to make.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the editor and the observers.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Run the whole pipeline with simulated observers."""
    from retouchlab.demo.pipeline import MODEL, REPORT, STUDY, run_demo
    from retouchlab.demo.report import write_demo_report

    result = run_demo(folder, photos, pairs, seed, warn)
    write_demo_report(folder / REPORT, result)
    made = {"Study": folder / STUDY, "Model": folder / MODEL, "Report": folder / REPORT}
    if as_json:
        figures = {"reliability": result.analysis.headline.value, "pearson": result.training.accuracy["pearson"].value}
        paths = {name.lower(): path for name, path in made.items()}
        print_json({"simulated": True, "n_pairs": pairs, "regions": result.regions, **figures, **paths})
        return
    say(f"{result.crowd.observers:,} simulated observers rated {pairs:,} pairs.", bold=True)
    say(f"Reliability: {result.analysis.headline}, with {len(result.analysis.excluded)} observers excluded.")
    if result.analysis.comparison:
        say(f"Comparison: {result.analysis.comparison.answer}")
    say(f"Metric: {result.training.headline}")
    example = result.pairs[0]
    next_steps = {
        "Score a pair": command("score", example.before, example.after, "--model", folder / MODEL),
        "Preview the study in a browser, by the link that this prints": command("serve", folder / STUDY),
    }
    finish(made, next_steps)
    open_in_browser(folder / REPORT)
