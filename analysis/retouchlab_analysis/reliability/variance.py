"""Crossed variance components: rating = mean + item + observer + residual."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.mixed_models.model import Model, Term
from retouchlab_analysis.mixed_models.reml import fit_reml
from retouchlab_analysis.ratings.design import Design


@dataclass(frozen=True)
class Variances:
    """The variance between items, between observers, and left over, in squared scale points."""

    item: float
    observer: float
    residual: float


def crossed_variances(design: Design) -> Variances:
    """Fit the model that lme4 writes ``rating ~ 1 + (1|item) + (1|observer)``."""
    design.require_replicates()
    if not design.shows_biases:
        raise NotEstimable(
            "Too few observers share several items, so an observer's bias cannot be told from noise. "
            "The one-way figures, ICC(1,1) and ICC(1,k), do not need it."
        )
    constant = sparse.csr_array(np.ones((len(design.values), 1)))
    fit = fit_reml(Model(design.values, constant, [Term(design.items.codes), Term(design.observers.codes)]))
    item, observer = fit.variances
    return Variances(float(item), float(observer), float(fit.residual))
