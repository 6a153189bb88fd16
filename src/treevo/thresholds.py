"""Where to cut between two neighbouring values of a column: a t with low <= t < high."""

from math import floor, inf, isfinite, log10, nextafter


def halfway(low: float, high: float) -> float:
    """The middle if there is one, without its rounding noise, and finite wherever floats allow."""
    middle = low / 2 + high / 2
    for threshold in (float(f"{middle:.14g}"), middle, low, 0.0, high * 2, high - 1):
        if isfinite(threshold) and low <= threshold < high:
            return threshold
    return nextafter(high, -inf)


def short_decimal(low: float, high: float) -> float:
    """A short decimal near the middle; or `low` if there is none."""
    gap = high / 2 - low / 2
    if isfinite(gap) and gap > 0:
        middle, coarsest = low / 2 + high / 2, -floor(log10(gap)) - 1
        for digits in range(coarsest, coarsest + 4):
            try:
                short = round(middle, digits) + 0.0
            except OverflowError:
                continue
            if abs(short - middle) <= gap / 5 and low <= short < high:
                return short
    return low
