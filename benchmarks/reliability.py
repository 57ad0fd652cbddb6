"""The analysis beside lme4 and sureal, and its accuracy on real and simulated ratings."""

import harness
from reliability_parts import accuracy, speed

if __name__ == "__main__":
    harness.main(
        {
            "reml": speed.reml,
            "itu": speed.itu,
            "command": speed.command,
            "efficiency": accuracy.efficiency,
            "other-sets": accuracy.other_sets,
            "coverage": accuracy.coverage,
            "screening": accuracy.screening,
            "paper-rule": accuracy.paper_rule,
            "real-screening": accuracy.real_screening,
        }
    )
