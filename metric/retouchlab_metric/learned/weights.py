"""Where the network's weights come from: the hub, or a folder that the user names."""

import os
from importlib.util import find_spec
from pathlib import Path

from retouchlab_inputs.errors import InputError, listed
from retouchlab_metric.regions import ModelsUnavailable

FOLDER_VARIABLE = "RETOUCHLAB_NETWORK"
REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # So that a stored model can always be given its weights.
WEIGHTS = "model.safetensors"  # Never a pickle, which can run code when it is read.
FILES = ("config.json", WEIGHTS)


def fetch_network() -> Path:
    """The folder that RETOUCHLAB_NETWORK names, or else the hub's copy, which is downloaded once (88 MB)."""
    if missing := [name for name in ("torch", "transformers", "huggingface_hub") if not find_spec(name)]:
        raise ModelsUnavailable(
            f"The learned features need the extra 'learned', and this installation lacks {listed(missing)}. "
            "Install it: pip install '.[learned]'"
        )
    named = os.environ.get(FOLDER_VARIABLE)
    folder = Path(named).expanduser() if named else _from_hub()
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(
            f"{FOLDER_VARIABLE} names {folder}, which lacks {listed(missing)}. "
            f"Copy {' and '.join(FILES)} there from https://huggingface.co/{REPOSITORY}."
        )
    return folder


def _from_hub() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        for name in FILES:  # Downloading calls the hub even for a file that is in the cache.
            kept = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
            path = kept if isinstance(kept, str) else hf_hub_download(REPOSITORY, name, revision=REVISION)
    except Exception as error:  # The client raises its own errors, its HTTP library's and the disk's.
        raise ModelsUnavailable(
            f"Could not download {REPOSITORY} ({type(error).__name__}). Check the network, or copy "
            f"{' and '.join(FILES)} from https://huggingface.co/{REPOSITORY} into a folder, and name that folder in "
            f"the environment variable {FOLDER_VARIABLE}."
        ) from error
    return Path(path).parent
