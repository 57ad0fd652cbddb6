"""Each command in a process of its own, start-up included."""

import os
import shlex
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from everything_parts import inputs
from everything_parts.sizes import compare_sizes
from harness import RETOUCHLAB, Targets, Usage, resident_mb, run_measured
from server_parts.studies import free_port, make_study, serving

from retouchlab_server.web.serving import LOOPBACK, local_address, wait_until_served
from tests.server.recruiting.labs import ProlificLab, make_template
from tests.server.recruiting.stand_ins.prolific import TOKEN, ProlificStandIn


def on_photos(targets: Targets) -> None:
    def work(scale):
        inputs.write_photos(20 * scale)
        inputs.write_pair(2 * scale)
        yield "init", _run("init study --pairs photos --simulated --set ratings_per_pair=10")
        _run("simulate study")
        yield from _each(
            "init next --from study",
            "measure photos --out measured",
            "train study",
            "score photos --model study",
            "measure before.jpg after.jpg",
            "measure before.jpg after.jpg --out pair",
            "score before.jpg after.jpg --model study",
            "patterns before.jpg",
        )
        yield "demo", _run(f"demo --pairs {12 * scale}")

    targets.note("20 pairs of 900 px, and one of 2 megapixels. After `measure`, the pairs are in the cache.")
    compare_sizes(targets, work)


def on_tables(targets: Targets) -> None:
    def work(scale):
        inputs.write_ratings(468 * scale, 390 * scale)
        inputs.write_statistics(468 * scale)
        yield from _each(
            "plan",
            "plan ratings.csv",
            "analyze ratings.csv",
            "analyze ratings.csv --out results",
            "train statistics.csv",
            "score fresh.csv --model model",
            "evaluate fresh.csv --model model",
        )

    targets.note("468 items and 390 observers")
    compare_sizes(targets, work)


def on_a_study(targets: Targets) -> None:
    def work(scale):
        with make_study(Path.cwd(), 468 * scale) as study:
            yield from _each("simulate study")
            yield "serve study, until it answers", _start_serving(study)
            observer = study.sessions()[0].observer
        yield from _each("status study", "links study", "analyze study", "plan study", "pause study", "resume study")
        yield from _each("reopen study", "retire study pair1 --reason test", "export study --out export")
        yield from _each("archive study --out archive.zip", "backup study", "backup study --out copy")
        yield "erase study ID", _run(f"erase study {observer} --yes")
        yield from _each("close study", "destroy-ids study --yes")

    targets.note("468 pairs and 390 simulated observers")
    compare_sizes(targets, work)


def on_a_platform(targets: Targets) -> None:
    def work(scale):
        places = 390 * scale
        with ExitStack() as stack, patch.dict(os.environ, PROLIFIC_API_TOKEN=TOKEN):
            platform = stack.enter_context(ProlificStandIn())
            platform.balance, platform.largest_page = 10**9, 100
            lab = ProlificLab(
                make_template(Path("study").resolve()), None, stack, {"ratings_per_pair": places}, platform
            )
            yield from _each("recruit quote study", "recruit draft study", "recruit publish study --yes")
            yield from _each("recruit top-up study --yes")
            lab.record_finishers(places)
            yield from _each("recruit sync study", "recruit approve study --yes")
            yield from _each("recruit bonus study --amount 1 --reason Thanks --yes")
            yield "recruit sync study, which settles the bonuses", _run("recruit sync study")
            yield from _each("recruit raise-pay study --hourly 30 --yes", "recruit ledger study", "recruit link study")
            # These three read everyone's records, and find nobody to act on.
            yield from _each("recruit compensate study --since 2020-01-01", "recruit ask-return study")
            yield from _each("recruit resolve study --all --paid")
            yield from _each("recruit pause study", "recruit resume study", "recruit stop study")

    targets.note("390 people, on a stand-in for Prolific that answers at once")
    compare_sizes(targets, work)


def _run(line: str) -> Usage:
    return run_measured([*RETOUCHLAB, *shlex.split(line)])


def _each(*lines: str):
    return ((line, _run(line)) for line in lines)


def _start_serving(study) -> Usage:
    start, port = time.perf_counter(), free_port()
    with serving(study, port) as server:
        wait_until_served(local_address(LOOPBACK, port))
        return Usage(time.perf_counter() - start, resident_mb(server.pid), "", "", 0)
