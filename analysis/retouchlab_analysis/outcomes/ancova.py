"""Arms' mean scores, adjusted for the score beforehand.

    score = mean of the arm + b × (score beforehand − its mean) + error

Each observer gives one score, so this is least squares. Since arms are drawn after the first questionnaire, adjusting
removes noise and no part of the effect (Vickers and Altman, 2001). A standardised effect is over the deviation of the
unadjusted scores within arms, so that it can be set beside that of a study which did not ask beforehand.
"""

import numpy as np
import pandas as pd

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.mixed_models.inference import Inference


def fit_ancova(scores: pd.DataFrame) -> tuple[Inference, float | None]:
    """The arms' means and, if `scores` has ``before``, its correlation with the ``rating`` within arms."""
    from statsmodels.regression.linear_model import OLS  # Slow to import.

    arms = pd.get_dummies(scores["arm"], dtype=float).to_numpy()
    values, count = scores["rating"].to_numpy(), arms.shape[1]
    fit = plain = OLS(values, arms).fit()
    correlation = None
    if "before" in scores:
        before = (scores["before"] - scores["before"].mean()) / scores["before"].std()
        fit = OLS(values, np.column_stack([arms, before])).fit()
        correlation = float(np.sign(fit.params[-1]) * np.sqrt(max(1 - fit.ssr / (plain.ssr or 1), 0)))
    if not fit.scale > 1e-20 * np.mean(values**2):
        raise NotEstimable("Within each arm the answers do not vary, or follow exactly from those beforehand.")
    covariance = fit.cov_params()[:count, :count]
    # With the residual as the only variance, Satterthwaite's degrees of freedom are those of least squares.
    inference = Inference(
        coefficients=fit.params[:count],
        covariance=covariance,
        covariance_slopes=covariance[None],
        parameter_covariance=np.array([[2 / fit.df_resid]]),
        variances=np.array([plain.scale]),
        variance_covariance=np.array([[2 * plain.scale**2 / plain.df_resid]]),
        variance_df=np.array([plain.df_resid]),
    )
    return inference, correlation
