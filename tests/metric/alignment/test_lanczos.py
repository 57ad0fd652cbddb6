import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from retouchlab_metric.alignment.lanczos import resize

sides = st.tuples(st.integers(1, 90), st.integers(1, 90))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(old=sides, new=sides, channels=st.sampled_from([(), (3,)]), margins=st.tuples(*[st.integers(0, 15)] * 4))
def test_resizing_agrees_with_pillow(old, new, channels, margins):
    image = np.random.default_rng(0).integers(256, size=(*old, *channels), dtype=np.uint8)
    box = (np.reshape(margins, (2, 2)) / 32 + [[0], [17 / 32]]) * old[::-1]
    expected = np.array(Image.fromarray(image).resize(new[::-1], Image.Resampling.LANCZOS, tuple(box.ravel())))
    np.testing.assert_array_equal(resize(image, box, new), expected, strict=True)
