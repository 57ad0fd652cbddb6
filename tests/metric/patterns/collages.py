"""Seeded collages of scikit-image's brick, grass and gravel photographs, and the verdict on a partition of one."""

from functools import cache
from itertools import combinations

import numpy as np
import skimage.data
from scipy.optimize import linear_sum_assignment

TEXTURES = ("brick", "grass", "gravel")
PAIRS = list(combinations(TEXTURES, 2))
MAIN_SHARE = 0.1  # A main pattern is the strongest at this share of the pixels or more.

# Each takes coordinates from -1/2 to 1/2, and gives the place of the second texture.
LAYOUTS = {
    "halves": lambda y, x, random: random.permutation([y, x])[0] > random.uniform(-0.08, 0.08),
    "slant": lambda y, x, random: ((x + 1j * y) * np.exp(2j * np.pi * random.random())).real > 0,
    "disc": lambda y, x, random: np.hypot(y, x) < random.uniform(0.28, 0.38),
    "quadrants": lambda y, x, random: x * y > 0,
    "wave": lambda y, x, random: x > 0.15 * np.sin(2 * np.pi * (y + random.random())),
    "stripe": lambda y, x, random: abs(random.permutation([y, x])[0]) < random.uniform(0.17, 0.25),
}


@cache
def photograph(name):
    return getattr(skimage.data, name)()


def piece(name, shape, random):
    """A random crop, turned by a random number of right angles."""
    whole = np.rot90(photograph(name), random.integers(4))
    top, left = (random.integers(full - side + 1) for full, side in zip(whole.shape, shape, strict=True))
    return whole[top : top + shape[0], left : left + shape[1]]


def collage(names, layout, shape, seed):
    """The image of two textures, and each pixel's true label."""
    random = np.random.default_rng([seed, *"".join([*names, layout]).encode()])
    y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, side) for side in shape), indexing="ij")
    truth = LAYOUTS[layout](y, x, random).astype(int)
    return np.choose(truth, [piece(name, shape, random) for name in random.permutation(names)]), truth


def judge(partition, truth):
    """Whether each texture has one main pattern, and the share of pixels whose strongest pattern is their texture's.

    Patterns are matched to textures one to one, so the pixels of any further pattern count as wrong.
    """
    if not partition.patterns:
        return False, 0.0
    strongest = np.argmax([pattern.energy for pattern in partition.patterns], axis=0)
    shares = np.zeros((len(partition.patterns), truth.max() + 1))
    np.add.at(shares, (strongest, truth), 1 / truth.size)
    main = shares[shares.sum(1) >= MAIN_SHARE]
    one_each = sorted(main.argmax(1)) == list(range(shares.shape[1]))
    return one_each, shares[linear_sum_assignment(shares, maximize=True)].sum()
