"""Commands and public functions at two sizes, and the limits of size and nesting under a cap on memory and time."""

import sys
from pathlib import Path

import harness

sys.path.append(str(Path(__file__).resolve().parents[1]))  # Simulated data and stand-ins are those of the tests.

from everything_parts import commands, functions, limits

if __name__ == "__main__":
    harness.main(
        {
            "photo-commands": commands.on_photos,
            "table-commands": commands.on_tables,
            "study-commands": commands.on_a_study,
            "recruit-commands": commands.on_a_platform,
            "functions": functions.public_functions,
            "past-limits": limits.past_limits,
            "at-limits": limits.at_limits,
        }
    )
