"""Seeded scenes whose patterns are known by design, and the verdict on a partition of one.

Each design takes a `Canvas` and draws on it. Every designed pattern names its anchors: the bands that must be its own.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import fft

from retouchlab_metric.patterns.bank import WAVELENGTHS, Band, Orientation, orientations

AMPLITUDE = 30
RIDGE_HEIGHT = 90
NOISE = 5
X, Y, Z = Orientation(0), Orientation(90), Orientation(0, 90)


@dataclass
class Canvas:
    shape: tuple
    random: np.random.Generator
    detuned: bool = False  # Patterns fall anywhere between the filters, not within 6° and an eighth of a wavelength.
    image: np.ndarray = 128.0
    anchors: list = field(default_factory=list)
    spare: int = 0  # Further patterns that are allowed, for the boundary between regions.

    @property
    def ndim(self):
        return len(self.shape)

    def add(self, values, anchors):
        self.image = self.image + values
        self.anchors.append(set(anchors))

    def axes(self, apart=90):
        """Two filter axes this many degrees apart, turned at random."""
        first = 30 * int(self.random.integers(6))
        return Orientation(first), Orientation((first + apart) % 180)

    def near(self, axis):
        """A unit vector close to a filter's axis."""
        vector = axis.vector(self.ndim)
        aside = self.random.normal(size=self.ndim)
        aside -= aside @ vector * vector
        angle = np.radians(self.random.uniform(0, 14 if self.detuned else 6))
        return np.cos(angle) * vector + np.sin(angle) * aside / np.linalg.norm(aside)

    def about(self, wavelength):
        return wavelength * self.random.uniform(*((0.72, 1.39) if self.detuned else (7 / 8, 9 / 8)))

    def along(self, vector):
        """Each sample's distance from the centre along a vector."""
        grids = np.indices(self.shape, sparse=True)
        return sum((grid - side / 2) * part for grid, side, part in zip(grids, self.shape, vector, strict=True))

    def offset(self, share=0.1):
        return self.random.uniform(-share, share) * min(self.shape)

    def distance(self, shift=0):
        """From a point near the centre, moved by `shift`; both are in shares of the shortest side."""
        centre = np.broadcast_to(shift, self.ndim) * min(self.shape) + [self.offset(0.03) for _ in self.shape]
        squares = sum((self.along(unit) - at) ** 2 for unit, at in zip(np.eye(self.ndim), centre, strict=True))
        return np.sqrt(squares) / min(self.shape)

    def wave(self, vector, wavelength=8):
        length = self.about(wavelength)
        return AMPLITUDE * np.cos(2 * np.pi * self.along(vector) / length + self.random.uniform(0, 2 * np.pi))

    def grating(self, axis, where=1, wavelength=8):
        self.add(self.wave(self.near(axis), wavelength) * where, [Band(wavelength, axis)])

    def patch(self, axis, shift=0, wavelength=8):
        self.grating(axis, np.exp(-0.5 * (self.distance(shift) / 0.14) ** 2), wavelength)

    def ridge(self, axis):
        """A line in an image, or a plane in a volume."""
        profile = RIDGE_HEIGHT * np.exp(-0.5 * (self.along(self.near(axis)) - self.offset()) ** 2)
        self.add(profile, [Band(wavelength, axis) for wavelength in WAVELENGTHS[:3]])

    def rod(self):
        """A line through a volume, along x. Its spectrum is the plane across x."""
        squares = sum((self.along(axis.vector(3)) - self.offset()) ** 2 for axis in (Y, Z))
        self.add(RIDGE_HEIGHT * np.exp(-0.5 * squares), [Band(8, Y), Band(8, Z)])

    def phase_change(self):
        """A grating along x that jumps by half a cycle across y. The jump spreads its spectrum along y."""
        sign = np.where(self.along(Y.vector(self.ndim)) < self.offset(), -1, 1)
        self.add(self.wave(X.vector(self.ndim)) * sign, [Band(8, X)])
        self.anchors.append({Band(4, Orientation(60)), Band(4, Orientation(120))})

    def narrow_noise(self, axis, where):
        centre = self.near(axis) / self.about(8)
        frequencies = np.meshgrid(*map(fft.fftfreq, self.shape), indexing="ij", sparse=True)
        squares = sum((frequency - at) ** 2 for frequency, at in zip(frequencies, centre, strict=True))
        noise = fft.ifftn(fft.fftn(self.random.normal(size=self.shape)) * np.exp(-squares / (2 * 0.015**2))).real
        self.add(noise / noise.std() * AMPLITUDE / np.sqrt(2) * where, [Band(8, axis)])

    def half(self):
        self.spare = 1
        return self.along(self.random.choice(np.eye(self.ndim))) < self.offset(0.05)

    def ball(self):
        self.spare = 1
        return self.distance() < 0.3


def crossed_gratings(canvas):
    for axis in canvas.axes():
        canvas.grating(axis)


def oblique_gratings(canvas):
    for axis in canvas.axes(60):
        canvas.grating(axis)


def three_gratings(canvas):
    for axis in (*canvas.axes(), Z):
        canvas.grating(axis)


def one_patch(canvas):
    canvas.patch(canvas.random.choice(orientations(canvas.ndim)))


def two_patches(canvas):
    for axis, shift in zip(canvas.axes(), (-0.12, 0.12), strict=True):
        canvas.patch(axis, shift)


def three_patches(canvas):
    for axis, shift in zip((*canvas.axes(), Z), 0.3 * np.eye(3) - 0.1, strict=True):
        canvas.patch(axis, shift)


def patches_of_two_scales(canvas):
    axis, _ = canvas.axes()
    canvas.patch(axis, -0.15, wavelength=4)
    canvas.patch(axis, 0.15, wavelength=16)


def grating_and_ridge(canvas):
    first, second = canvas.axes()
    canvas.grating(first)
    canvas.ridge(second)


def tilted_grating_and_ridge(canvas):
    canvas.grating(Orientation(36 * int(canvas.random.integers(10)), 30))
    canvas.ridge(Z)


def patch_and_ridge(canvas):
    first, second = canvas.axes()
    canvas.patch(first)
    canvas.ridge(second)


def one_ridge(canvas):
    canvas.ridge(canvas.random.choice(orientations(canvas.ndim)))


def two_ridges(canvas):
    for axis in canvas.axes():
        canvas.ridge(axis)


def three_ridges(canvas):
    for axis in (*canvas.axes(), Z):
        canvas.ridge(axis)


def grating_and_rod(canvas):
    canvas.grating(X)
    canvas.rod()


def phase_change(canvas):
    canvas.phase_change()


def phase_change_and_ridge(canvas):
    canvas.phase_change()
    canvas.ridge(Z)


def noises_side_by_side(canvas):
    region = canvas.half()
    for axis, where in zip(canvas.axes(), (region, ~region), strict=True):
        canvas.narrow_noise(axis, where)


def noise_within_noise(canvas):
    region = canvas.ball()
    for axis, where in zip(canvas.axes(), (region, ~region), strict=True):
        canvas.narrow_noise(axis, where)


def gratings_side_by_side(canvas):
    region = canvas.half()
    for axis, where in zip(canvas.axes(), (region, ~region), strict=True):
        canvas.grating(axis, where)


def grating_within_plaid(canvas):
    region, axes = canvas.ball(), canvas.axes()
    canvas.add(sum(canvas.wave(canvas.near(axis)) for axis in axes) * ~region, [Band(8, axis) for axis in axes])
    canvas.grating(Z, region)


IN_BOTH = [
    crossed_gratings,
    oblique_gratings,
    one_patch,
    two_patches,
    grating_and_ridge,
    patch_and_ridge,
    two_ridges,
    phase_change,
    noises_side_by_side,
    noise_within_noise,
]
IN_VOLUMES = [
    three_gratings,
    three_patches,
    patches_of_two_scales,
    tilted_grating_and_ridge,
    three_ridges,
    grating_and_rod,
    phase_change_and_ridge,
    gratings_side_by_side,
    grating_within_plaid,
]
DESIGNS = [(design, (128, 128)) for design in IN_BOTH] + [(design, (64, 64, 64)) for design in IN_BOTH + IN_VOLUMES]


def draw(design, shape, seed, detuned=False):
    """The finished canvas. Odd seeds get noise."""
    canvas = Canvas(shape, np.random.default_rng([seed, *design.__name__.encode()]), detuned)
    design(canvas)
    canvas.image = canvas.image + canvas.random.normal(0, NOISE * (seed % 2), shape)
    return canvas


def is_solved(canvas, partition):
    """Each designed pattern has its active anchors in one cluster of its own, and no cluster is left over."""
    owners = [
        {number for number, pattern in enumerate(partition.patterns) if anchors & set(pattern.bands)}
        for anchors in canvas.anchors
    ]
    distinct = all(len(owner) == 1 for owner in owners) and len(set.union(*owners)) == len(owners)
    return distinct and len(partition.patterns) <= len(owners) + canvas.spare
