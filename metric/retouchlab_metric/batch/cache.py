"""Finished measurements, one small JSON file each, so that a run can be interrupted, repeated or extended."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

import retouchlab_inputs
from retouchlab_inputs.files import file_digest, write_atomically
from retouchlab_metric.alignment.grids import PixelGrid
from retouchlab_metric.edits import Edits
from retouchlab_metric.jobs import Job, Outcome
from retouchlab_metric.regions import models_available

FOLDER_VARIABLE = "RETOUCHLAB_CACHE"


class Cache:
    """Outcomes by the content of a job's files and all else that decides them. A file's name or date plays no part."""

    def __init__(self, versions: dict[str, int | str], folder: Path | None = None) -> None:
        self.versions = versions
        self.folder = folder or _default_folder()
        self._digest = cache(file_digest)  # One before photo often serves many pairs.
        self._has_models = cache(models_available)

    def key(self, job: Job) -> str:
        """The name under which a job's outcome is kept."""
        regions = ["mask", self._has_models()] if isinstance(job.regions, Path) else job.regions
        facts = [self.versions, _source_digest(), regions, job.person, job.same_photo, [*map(self._digest, job.files)]]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()

    def get(self, key: str) -> Outcome | None:
        """The outcome kept under a key; None if there is none, or its file is damaged."""
        try:
            kept = json.loads(self._path(key).read_bytes())
            others = {int(number): dict(statistics) for number, statistics in dict(kept["others"]).items()}
            to_before, to_after, (height, width) = kept["grid"]
            grid = PixelGrid(np.array(to_before), np.array(to_after), (height, width))
            edits = Edits.from_json(kept["edits"])
            return Outcome(dict(kept["statistics"]), tuple(kept["notes"]), kept["person"], others, edits, grid)
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, outcome: Outcome) -> None:
        """Keep a success. A failure may have a passing cause, so it is tried again."""
        if outcome.edits is not None and outcome.grid:
            grid = [np.asarray(part).tolist() for part in astuple(outcome.grid)]
            kept = vars(outcome) | {"edits": outcome.edits.to_json(), "grid": grid}
            with suppress(OSError):  # A full or read-only cache must not cost the user the result in hand.
                write_atomically(self._path(key), json.dumps(kept))

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"


def _default_folder() -> Path:
    named = os.environ.get(FOLDER_VARIABLE)
    return Path(named).expanduser() if named else platformdirs.user_cache_path("retouchlab") / "measurements"


@cache
def _source_digest() -> str:
    """A digest of the code that reads and measures, since a fix to it need not raise the method's version."""
    metric, inputs = Path(__file__).parents[1], Path(retouchlab_inputs.__file__).parent
    sources = [*sorted(metric.rglob("*.py")), *sorted(inputs.rglob("*.py"))]
    digests = [file_digest(path) for path in sources if not path.is_relative_to(metric / "regression")]
    return hashlib.sha256("".join(digests).encode()).hexdigest()
