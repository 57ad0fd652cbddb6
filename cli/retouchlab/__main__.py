"""The console script."""

import io
import sys
import warnings

from retouchlab import INTERRUPTED


def main() -> None:
    """Run the program. It is imported here, so that an early Ctrl-C prints no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot carry every character.
    warnings.filterwarnings("ignore", "Image size .* exceeds limit")  # Pillow's; our own limit is lower.
    try:
        from retouchlab.app import app

        app(prog_name="retouchlab")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
