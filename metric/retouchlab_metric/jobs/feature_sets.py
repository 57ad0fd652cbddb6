"""What each choice of `features` adds to the paper's statistics."""

from retouchlab_inputs.errors import InputError
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.features.methods import METHOD_VERSION
from retouchlab_metric.learned import learned_settings, learned_statistics
from retouchlab_metric.pair.extended import EXTENDED_VERSION, extended_statistics


def versions_of(features: str) -> dict[str, int | str]:
    """The versions of all that is measured. It fetches the network, if that is needed, or says why it cannot."""
    if features not in ("paper", "extended", "learned"):
        raise InputError(f"There are no features called '{features}'. Choose paper, extended or learned.")
    extended = {"extended_version": EXTENDED_VERSION} if features != "paper" else {}
    return {"method_version": METHOD_VERSION, **extended, **(learned_settings() if features == "learned" else {})}


def further_statistics(measurement: Measurement, features: str) -> dict[str, float]:
    """The statistics beyond the paper's."""
    extended = extended_statistics(measurement) if features != "paper" else {}
    return extended | (learned_statistics(measurement) if features == "learned" else {})
