"""The paper's formulas in plain NumPy, one filter and one pair at a time. It shares no code with the product."""

import itertools

import numpy as np

HISTOGRAM_MEASURES = ("mutual-information", "correlation-ratio", "toussaint", "lin-k")


def directions(ndim):
    """Unit vectors in the order of the array's axes."""
    angles = [(0, azimuth) for azimuth in range(0, 180, 30)]
    if ndim == 3:
        angles += [(30, azimuth) for azimuth in range(0, 360, 36)]
        angles += [(60, azimuth) for azimuth in range(0, 360, 60)] + [(90, 0)]
    phi, theta = np.radians(angles).T
    return np.array([np.sin(phi), np.cos(phi) * np.sin(theta), np.cos(phi) * np.cos(theta)]).T[:, -ndim:]


def responses(image):
    """Every filter's complex response, by orientation and then by wavelength, in the precision of the image."""
    grids = np.meshgrid(*map(np.fft.fftfreq, image.shape), indexing="ij")
    frequencies = np.stack(grids, axis=-1).astype(image.dtype)
    radius = np.maximum(np.linalg.norm(frequencies, axis=-1), 1e-30)
    log_kappa = float(2 * np.sqrt(np.log(2) / 8))
    wavelengths = [wavelength for wavelength in (4, 8, 16, 32) if wavelength <= min(image.shape) / 2]
    radials = [np.exp(-(np.log(radius * wavelength) ** 2) / (2 * log_kappa**2)) for wavelength in wavelengths]
    spectrum = np.fft.fftn(image - image.mean())
    for direction in directions(image.ndim).astype(image.dtype):
        angle = np.arccos(np.clip(frequencies @ direction / radius, -1, 1))
        angular = np.exp(-(np.degrees(angle) ** 2) / (2 * 25**2))
        for radial in radials:
            yield np.fft.ifftn(spectrum * (radial * angular))


def energy_maps(image):
    return np.array([np.abs(response) for response in responses(image)])


def quantise(values, bins):
    span = values.max() - values.min()
    return np.minimum((values.ravel() - values.min()) / (span or 1) * bins, bins - 1).astype(np.intp)


def entropy(shares):
    return -np.sum(shares[shares > 0] * np.log(shares[shares > 0]))


def eta_squared(joint):
    """Of the rows' variable given the columns'."""
    levels = np.arange(len(joint))[:, None]
    variance = np.sum(joint * (levels - np.sum(joint * levels)) ** 2)
    given = np.sum(joint * levels, axis=0) / np.maximum(joint.sum(0), 1e-300)
    return 1 - np.sum(joint * (levels - given) ** 2) / variance if variance > 1e-14 else 0


def histogram_distances(joint):
    """The distances of `HISTOGRAM_MEASURES`."""
    bins = len(joint)
    p, q = joint[joint > 0], np.outer(joint.sum(1), joint.sum(0))[joint > 0]
    separate = entropy(joint.sum(1)) + entropy(joint.sum(0))
    information = 2 * (separate - entropy(p)) / separate if separate > 1e-14 else 0
    toussaint = np.sum(p - 2 * p * q / (p + q)) / (1 - 2 / (bins + 1))
    lin = np.sum(p * np.log(2 * p / (p + q))) / np.log(2 * bins / (bins + 1))
    information, toussaint, lin = (1 - np.sqrt(np.clip([information, toussaint, lin], 0, 1))) ** 2
    return information, 1 - max(eta_squared(joint), eta_squared(joint.T)), toussaint, lin


def histogram_matrices(maps, bins=32):
    codes = [quantise(values, bins) for values in maps]
    matrices = np.zeros((4, len(maps), len(maps)))
    for i, first in enumerate(codes):
        rows = first * bins
        for j in range(i):
            joint = np.bincount(rows + codes[j], minlength=bins * bins).reshape(bins, bins) / len(first)
            matrices[:, i, j] = matrices[:, j, i] = histogram_distances(joint)
    return dict(zip(HISTOGRAM_MEASURES, matrices, strict=True))


def correlation_distances(maps):
    return (1 - np.sqrt((1 + np.corrcoef(maps.reshape(len(maps), -1))) / 2)) ** 2


def on_maxima(values, direction):
    step = np.round(direction / np.abs(direction).max()).astype(int)
    kept = np.zeros_like(values)
    for place in np.ndindex(values.shape):
        here, ahead, behind = (values[tuple((place + sign * step) % values.shape)] for sign in (0, 1, -1))
        if (here > ahead and here >= behind) or (here > behind and here >= ahead):
            kept[place] = here
    return kept


def rgff(complex_maps, most=40, beta=3):
    places = np.array(list(np.ndindex(complex_maps[0].shape)))
    energies = [np.abs(values).ravel() / np.abs(values).max() for values in complex_maps]
    touching = np.abs(places[:, None] - places).max(2) <= 1
    apart = np.linalg.norm(places[:, None] - places, axis=2)

    def neighbourhoods(energy):
        maxima = [p for p in range(len(places)) if energy[p] == energy[touching[p]].max()]
        minima = [p for p in range(len(places)) if energy[p] == energy[touching[p]].min()]
        return [(p, apart[p] <= apart[p, minima].min()) for p in sorted(maxima, key=lambda p: -energy[p])[:most]]

    def statistics(index, p, around):
        near = energies[index][around]
        phase = np.angle(complex_maps[index].flat[p])
        return np.array([phase, energies[index][p], entropy(near / near.sum()), near.std() / near.mean(), near.std()])

    attention = [neighbourhoods(energy) for energy in energies]
    omega = np.max([np.abs(statistics(i, *point)) for i, points in enumerate(attention) for point in points], axis=0)
    one_way = np.zeros((len(energies), len(energies)))
    for i, j in itertools.permutations(range(len(energies)), 2):
        differences = np.array([statistics(i, *point) - statistics(j, *point) for point in attention[i]])
        differences[:, 0] = np.angle(np.exp(1j * differences[:, 0]))
        one_way[i, j] = np.mean((np.abs(differences) / omega).sum(1) ** beta) ** (1 / beta)
    return one_way**2 + one_way.T**2
