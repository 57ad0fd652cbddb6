import pytest

from retouchlab_metric.regression.training import train
from tests.metric.regression.synthetic import simulated_pairs

MEASUREMENT = {"method_version": "1", "regions": "auto"}


@pytest.fixture(scope="session")
def training():
    """A model of 80 simulated pairs."""
    return train(simulated_pairs(80, scale=(1, 5), question="How different?", measurement=MEASUREMENT, reliability=0.9))
