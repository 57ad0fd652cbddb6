"""Running DINOv2 on a picture. Importing this takes seconds and 400 MB, so only a process that measures does.

Oquab and others (2024), DINOv2: Learning robust visual features without supervision, TMLR.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
import transformers

from retouchlab_metric.regions import ModelsUnavailable

PATCH = 14  # In pixels.
PATCHES = 16**2  # As in the 224 pixels square that the network was trained on.
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # Of ImageNet's colours.


def patch_grid(shape: tuple[int, ...]) -> tuple[int, int]:
    """The columns and rows of patches that a picture is cut into, whatever its size."""
    height, width = shape[:2]
    zoom = np.sqrt(PATCHES / (height * width))
    return max(round(width * zoom), 1), max(round(height * zoom), 1)


def tokens(picture: np.ndarray, folder: Path, depths: tuple[float, ...]) -> np.ndarray:
    """Unit vectors of shape (depths, 1 + patches, channels) for a uint8 RGB picture. The class token is the first."""
    size = tuple(PATCH * count for count in patch_grid(picture.shape))
    shrinks = size[0] < picture.shape[1]
    pixels = cv2.resize(picture / np.float32(255), size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    batch = torch.from_numpy((pixels - MEAN) / DEVIATION).permute(2, 0, 1)[None]
    with torch.inference_mode():
        states = _load(folder)(batch, output_hidden_states=True).hidden_states
        chosen = torch.cat([states[round(depth * (len(states) - 1))] for depth in depths])
        return torch.nn.functional.normalize(chosen, dim=-1).numpy()


@cache
def _load(folder: Path) -> torch.nn.Module:
    transformers.logging.disable_progress_bar()
    try:
        network, loaded = transformers.Dinov2Model.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, dtype=torch.float32, output_loading_info=True
        )
    except Exception as error:
        raise ModelsUnavailable(f"Cannot read the network in {folder}: {error}. Copy its files again.") from error
    if loaded["missing_keys"] or network.config.patch_size != PATCH:  # Missing weights would be made up at random.
        raise ModelsUnavailable(f"{folder} does not hold the weights of DINOv2. Copy its files again.")
    return network
