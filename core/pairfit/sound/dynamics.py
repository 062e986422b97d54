"""The compressor's limits, and what its ceiling, attack and release mean, here and in exports."""

import numpy as np
from numpy.typing import ArrayLike

from pairfit.errors import InputError, require_range
from pairfit.units import EARS, Array

SAMPLE_RATE_RANGE = (16_000, 192_000)
CEILING_RANGE_DB_SPL = (40.0, 110.0)

# ANSI S3.22 steps between 55 and 90 dB SPL, and times the change until it is this near its end.
STEP_DB, ATTACK_MARGIN_DB, RELEASE_MARGIN_DB = 35, 3, 4


def ceilings(ceiling_db_spl: ArrayLike) -> Array:
    """Each ear's ceiling, from one level or two."""
    return per_ear("ceiling", ceiling_db_spl, (), CEILING_RANGE_DB_SPL, "dB SPL")


def per_ear(
    name: str, values: ArrayLike, shape: tuple[int, ...], limits: tuple[float, float], unit: str
) -> Array:
    """Values within `limits`, shaped (ear, *shape)."""
    try:
        table = np.broadcast_to(np.array(values, dtype=np.float64), (len(EARS), *shape))
    except (TypeError, ValueError):
        each = "ear and band" if shape else "ear"
        raise InputError(f"Give the {name} as one number, or one for each {each}.") from None
    for value in (table.min(), table.max()):
        require_range(f"The {name}", value, *limits, unit)
    return table
