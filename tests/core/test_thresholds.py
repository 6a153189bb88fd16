from itertools import pairwise

import numpy as np
import pytest

from treevo.thresholds import halfway, short_decimal


@pytest.mark.parametrize("cut", [halfway, short_decimal])
def test_a_threshold_lies_between_its_neighbours_however_close_they_are(cut):
    values = [-np.inf, -1e308, -1.0, 0.0, 5e-324, 1e-300, 1.0, np.nextafter(1, 2), 1e308]
    values += [1.72e308, np.finfo(float).max, np.inf]
    for low, high in pairwise(map(float, values)):
        assert low <= cut(low, high) < high


def test_thresholds_are_easy_to_read():
    assert halfway(0.1, 0.2) == 0.15
    assert short_decimal(2.4137, 2.5921) == 2.5
