"""Validation as one would write it with scikit-learn alone: plain loops over `NuSVR`."""

import numpy as np
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import NuSVR


def nu_svr(cost, gamma, tol):
    return NuSVR(nu=0.5, C=cost, tol=tol, **({"kernel": "linear"} if gamma is None else {"gamma": gamma}))


def scaled(statistics):
    return MinMaxScaler((-1, 1)).fit_transform(statistics)


def refit(statistics, ratings, held_out, cost, gamma, tol=1e-6):
    """Scale and fit the other pairs, and predict those held out."""
    scaler = MinMaxScaler((-1, 1)).fit(statistics[~held_out])
    varying = scaler.data_range_ > 0
    points = scaler.transform(statistics) * varying
    return nu_svr(cost, gamma, tol).fit(points[~held_out], ratings[~held_out]).predict(points[held_out])


def inner_error(points, ratings, held_out, inner, cost, gamma, tol):
    """The summed squared error of one setting's inner cross-validation."""
    total = 0
    for fold in np.unique(inner[~held_out]):
        training, tested = ~held_out & (inner != fold), ~held_out & (inner == fold)
        svr = nu_svr(cost, gamma, tol).fit(points[training], ratings[training])
        total += ((svr.predict(points[tested]) - ratings[tested]) ** 2).sum()
    return total


def nested_fold(statistics, ratings, held_out, inner, grid, tol=1e-6):
    """One outer fold: its grid search, then its predictions."""
    unit, points = 2 ** round(np.log2(ratings[~held_out].std())), scaled(statistics)
    settings = [(cost * unit, gamma) for gamma in grid.gammas for cost in grid.costs]
    best = min(settings, key=lambda setting: inner_error(points, ratings, held_out, inner, *setting, tol))
    return refit(statistics, ratings, held_out, *best, tol)
