"""Comparisons of conditions beside lmerTest with emmeans, and their error rates in simulated studies."""

import harness
from comparisons_parts import beside_r, error_rates, power

if __name__ == "__main__":
    harness.main(
        {
            "speed": beside_r.speed,
            "agreement": beside_r.agreement,
            "error-rates": error_rates.error_rates,
            "few-originals": error_rates.few_originals,
            "power": power.power,
            "further-power": power.further_power,
        }
    )
