import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import pearsonr
from sklearn.metrics import normalized_mutual_info_score

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns import MEASURES, dissimilarity, dissimilarity_matrices
from tests.metric.patterns import oracle

RANDOM = np.random.default_rng(0)
FIRST = RANDOM.random((30, 40))
SECOND = FIRST**2 + RANDOM.normal(0, 0.1, FIRST.shape)
ACROSS = [(0, 1), (0, 1)]


def responses(shape, count):
    return np.array(list(oracle.responses(np.random.default_rng(count).normal(size=shape))))[:count]


def test_there_are_eleven():
    assert len(set(MEASURES)) == 11


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 7, 12])
@pytest.mark.parametrize("shape", [(48, 50), (9, 16, 17)])
def test_global_measures_agree_with_the_oracle(shape, count):
    maps = np.abs(responses(shape, count))
    expected = oracle.histogram_matrices(maps) | {"correlation": oracle.correlation_distances(maps)}
    for measure, matrix in dissimilarity_matrices(maps, list(expected)).items():
        np.testing.assert_allclose(matrix, expected[measure], atol=1e-9, err_msg=measure)


@pytest.mark.parametrize("shape", [(15, 20), (8, 9, 10)])
def test_measures_on_maxima_agree_with_the_oracle(shape):
    maps, directions = np.abs(responses(shape, 8)), oracle.directions(len(shape))[:8]
    ridges = np.array([oracle.on_maxima(*pair) for pair in zip(maps, directions, strict=True)])
    expected = oracle.histogram_matrices(ridges) | {"correlation": oracle.correlation_distances(ridges)}
    found = dissimilarity_matrices(maps, [f"{measure}-maxima" for measure in expected], directions=directions)
    np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=1e-9)


@pytest.mark.parametrize("shape", [(14, 31), (8, 9, 10)])
def test_rgff_agrees_with_the_oracle(shape):
    maps = responses(shape, 3)
    found = dissimilarity_matrices(np.abs(maps), ["rgff"], phases=np.angle(maps))["rgff"]
    np.testing.assert_allclose(found, oracle.rgff(maps), atol=1e-9)
    assert dissimilarity(maps[0], maps[1], "rgff") == pytest.approx(oracle.rgff(maps[:2])[0, 1])


def test_correlation_agrees_with_scipy_even_far_from_zero():
    rho = pearsonr(FIRST.ravel(), SECOND.ravel()).statistic
    assert dissimilarity(FIRST + 1e7, SECOND) == pytest.approx((1 - np.sqrt((1 + rho) / 2)) ** 2, rel=1e-6)


def test_mutual_information_agrees_with_scikit_learn():
    score = normalized_mutual_info_score(oracle.quantise(FIRST, 32), oracle.quantise(SECOND, 32))
    assert dissimilarity(FIRST, SECOND, "mutual-information") == pytest.approx((1 - np.sqrt(score)) ** 2)


@pytest.mark.parametrize("bins", [2, 8, 32, 256])
def test_identical_uniform_maps_reach_the_papers_maxima(bins):
    ramp = np.arange(1024).reshape(32, 32)
    for measure in oracle.HISTOGRAM_MEASURES:
        assert dissimilarity(ramp, ramp, measure, bins=bins) == pytest.approx(0, abs=1e-12)


def test_only_toussaint_and_lin_put_an_uneven_map_apart_from_itself():
    apart = {name for name in MEASURES if dissimilarity(SECOND, SECOND, name, directions=ACROSS) > 1e-12}
    assert apart == {"toussaint", "lin-k", "toussaint-maxima", "lin-k-maxima"}


def test_only_the_correlation_sees_that_a_map_is_inverted():
    assert dissimilarity(FIRST, -FIRST) == pytest.approx(1)
    assert dissimilarity(FIRST, -FIRST, "mutual-information") == pytest.approx(0, abs=1e-9)


def test_a_constant_map_is_unrelated_to_any_other():
    constant = np.full(FIRST.shape, 0.1)
    assert dissimilarity(constant, FIRST) == pytest.approx(0.0858, abs=1e-4)
    for measure in ("mutual-information", "correlation-ratio"):
        assert dissimilarity(constant, FIRST, measure) == pytest.approx(1)
        assert dissimilarity(constant, constant, measure) == 1


@given(
    array_shapes(max_dims=3, max_side=6).flatmap(lambda shape: arrays(np.int16, (2, *shape))),
    st.sampled_from(MEASURES),
)
def test_any_two_maps_give_a_symmetric_value_in_range(pair, measure):
    directions = np.ones((2, pair.ndim - 1))
    forward, backward = (dissimilarity(*maps, measure, directions=directions) for maps in (pair, pair[::-1]))
    assert forward == pytest.approx(backward, abs=1e-6)
    assert 0 <= forward <= (1e6 if measure == "rgff" else 1)


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        (SECOND[1:], {}, "one shape"),
        (SECOND * np.nan, {}, "NaN"),
        (SECOND, {"measure": "cosine"}, "no measure called 'cosine'"),
        (SECOND, {"measure": "lin-k-maxima"}, "needs `directions`"),
        (SECOND, {"measure": "lin-k-maxima", "directions": [(0, 0), (0, 1)]}, "not all zero"),
        (SECOND, {"bins": 1000}, "bins"),
    ],
)
def test_bad_arguments_name_their_cause(second, options, cause):
    with pytest.raises(InputError, match=cause):
        dissimilarity(FIRST, second, **options)
