"""How well edits are named: known warps and colours, harmless changes, pairs that others labelled, and the time."""

import sys
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).resolve().parents[1]))  # The edits are those of the tests.

from edits_parts import known, labelled

if __name__ == "__main__":
    harness.main(
        {
            "shapes": known.shapes,
            "colours": known.colours,
            "harmless": known.harmless,
            "labelled": labelled.operations,
            "speed": labelled.speed,
        }
    )
