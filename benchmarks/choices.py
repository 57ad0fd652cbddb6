"""Scaling forced choices beside R's bias-reduced glm, and its intervals and flags in simulated studies."""

import harness
from choices_parts import beside_r, simulated

if __name__ == "__main__":
    parts = {"speed": beside_r.speed, "agreement": beside_r.agreement}
    harness.main(parts | {"coverage": simulated.coverage, "observers": simulated.observers})
