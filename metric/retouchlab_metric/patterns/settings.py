"""The choices that a partition depends on, with the recommended and the paper's literal sets."""

from dataclasses import dataclass
from typing import Literal

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns.measures import check_measure


@dataclass(frozen=True)
class Settings:
    """How to choose, compare and group the bands. Change one with `dataclasses.replace`.

    Attributes:
        window: Taper the image before choosing bands, so that its borders do not streak the spectrum.
        floor: Ignore what is weaker than this share of the spectrum's peak.
        band_region: A frequency activates only its "nearest" filter, or each whose e^(-1/2) "contour" holds it.
        crop: Leave this share of the shortest side out of the comparison at each border, where filters wrap round.
        flat: Correlate two maps by their spectra if the deviation of both is under this share of their mean.
        measure: The dissimilarity, one of `MEASURES`.
        min_correlation: Cut the tree so that all bands of a pattern correlate this much. With None, or another
            measure than "correlation", the Davies-Bouldin index cuts it.
        repair_index: Keep that index from rewarding clusters of one band.
        drop_echoes: Leave out a cluster whose bands only pick up what neighbouring filters pick up more strongly.
        textures: If textures fill the image and share their bands, give one pattern for each texture. This builds on
            the measure "correlation", and is off with the others.
    """

    window: bool = True
    floor: float = 0.01
    band_region: Literal["nearest", "contour"] = "nearest"
    crop: float = 1 / 8
    flat: float = 0.2
    measure: str = "correlation"
    min_correlation: float | None = 1 / 3
    repair_index: bool = True
    drop_echoes: bool = True
    textures: bool = True

    def __post_init__(self) -> None:
        check_measure(self.measure)
        for name, limit in [("floor", 1), ("crop", 0.4), ("min_correlation", 1)]:
            if (value := getattr(self, name)) is not None and not 0 <= value < limit:
                raise InputError(f"The setting {name} must be at least 0 and less than {limit}, not {value}.")


RECOMMENDED = Settings()
LITERAL = Settings(
    window=False,
    floor=0,
    band_region="contour",
    crop=0,
    flat=0,
    min_correlation=None,
    repair_index=False,
    drop_echoes=False,
    textures=False,
)
