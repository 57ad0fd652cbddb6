"""`measure` against elastix and OpenCV's DIS, and on edits whose effect is known."""

import sys
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).resolve().parents[1]))  # The edits are those of the tests.

from measure_parts import behaviour, elastix_tuning, registration, reshaping, scale

if __name__ == "__main__":
    harness.main(
        {
            "registration": registration.known_warps,
            "middlebury": registration.middlebury,
            "elastix-tuning": elastix_tuning.search,
            "invariance": behaviour.invariance,
            "resolution": behaviour.resolution,
            "monotonicity": behaviour.monotonicity,
            "carried": reshaping.carried,
            "heavy": reshaping.heavy_edits,
            "different": reshaping.different_photos,
            "fairness": behaviour.fairness,
            "memory": scale.large_pair,
            "batch": scale.many_pairs,
        }
    )
