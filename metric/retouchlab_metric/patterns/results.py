"""What partitioning returns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from retouchlab_inputs.errors import counted
from retouchlab_metric.patterns.bank import Band
from retouchlab_metric.patterns.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """One visual pattern. Its arrays are float32, in the input's shape and units.

    Attributes:
        bands: Its frequency bands. Textures share all bands, and each lists those that stand out in it.
        energy: How strong it is at each place: the sum of its bands' energy maps.
        appearance: What it looks like, around zero: the sum of the real parts of its bands' responses.
    """

    bands: list[Band]
    energy: np.ndarray
    appearance: np.ndarray

    def __repr__(self) -> str:
        return f"<Pattern of {counted(len(self.bands), 'band')}, shape {self.energy.shape}>"


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """The visual patterns of an image or volume.

    Attributes:
        patterns: In order of falling energy; none if no band is active.
        kind: "bands" if each pattern is a cluster of bands, as in the paper; "textures" if each is a textured region.
        bands: The active bands, in the order of `distances` and of the tree's leaves. Those in no pattern are echoes.
        distances: The dissimilarity of each pair of `bands`.
        tree: Their complete-link clustering, as a SciPy linkage matrix.
        settings: Those that were used.
        notes: What the user should know about this result.
    """

    patterns: list[Pattern]
    kind: Literal["bands", "textures"]
    bands: list[Band]
    distances: np.ndarray
    tree: np.ndarray
    settings: Settings
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Partition of {counted(len(self.bands), 'active band')} into {counted(len(self.patterns), 'pattern')}>"

    @property
    def shares(self) -> np.ndarray:
        """Each pattern's share of the energy of them all."""
        totals = np.array([pattern.energy.sum(dtype=float) for pattern in self.patterns])
        return totals / totals.sum()

    def strongest(self) -> np.ndarray:
        """At each place, the index in `patterns` of the one with the most energy. There must be a pattern."""
        most = self.patterns[0].energy.copy()
        labels = np.zeros(most.shape, np.uint8)
        for index, pattern in enumerate(self.patterns):  # One at a time, since a stack of volumes is large.
            labels[pattern.energy > most] = index
            np.maximum(most, pattern.energy, out=most)
        return labels
