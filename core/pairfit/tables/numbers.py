"""Numbers as text, the same in the window, the terminal and every export."""

import numpy as np
from numpy.typing import ArrayLike

from pairfit.units import Array


def per_ear(table: Array, decimals: int) -> str:
    """Values shaped (ear, ...) as text, given once where the ears are alike."""
    left, right = (", ".join(number(x, decimals) for x in np.ravel(ear)) for ear in table)
    return by_ear(left, right)


def by_ear(left: str, right: str) -> str:
    return left if left == right else f"R {right}; L {left}"


def span(values: ArrayLike) -> str:
    """From the lowest to the highest, as in "50 to 80", or the one value that all share."""
    low, high = np.min(values), np.max(values)
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def number(value: float, decimals: int = 0) -> str:
    """With a true minus sign, and none on zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")
