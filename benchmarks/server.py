"""The study server beside psiTurk, under a crowd, at ten times the paper's size, through crashes, and in Chromium."""

import harness
from server_parts.allocation import allocation
from server_parts.browser import browser
from server_parts.crashes import kills, postgres_restart, restores
from server_parts.crowd import crowd
from server_parts.rush import rush
from server_parts.scale import scale
from server_parts.throughput import throughput

if __name__ == "__main__":
    harness.main(
        {
            "throughput": throughput,
            "crowd": crowd,
            "rush": rush,
            "scale": scale,
            "allocation": allocation,
            "kills": kills,
            "postgres": postgres_restart,
            "restore": restores,
            "browser": browser,
        }
    )
