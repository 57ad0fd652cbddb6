import pytest

from retouchlab_analysis import analyze
from retouchlab_inputs.errors import InputError
from tests.analysis.helpers import long_table


@pytest.mark.parametrize("factor", [1e160, 1e-200])
def test_numbers_too_extreme_to_compute_with_are_refused(factor):
    with pytest.raises(InputError, match="beyond any scale"):
        analyze(long_table([[factor, 2 * factor], [3 * factor, 5 * factor]]))
