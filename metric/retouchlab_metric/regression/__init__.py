"""From statistics to ratings: train, validate, store and apply the metric. Start at `train`."""

from retouchlab_metric.regression.evaluation import evaluate
from retouchlab_metric.regression.linking import combine
from retouchlab_metric.regression.model import Model
from retouchlab_metric.regression.rated_pairs import RatedPairs
from retouchlab_metric.regression.scoring import score
from retouchlab_metric.regression.training import train

__all__ = ["Model", "RatedPairs", "combine", "evaluate", "score", "train"]
