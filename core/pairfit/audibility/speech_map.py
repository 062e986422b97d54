"""Aided speech between a listener's thresholds and discomfort levels."""

from dataclasses import dataclass

import numpy as np

from pairfit.audibility.sii import (
    FREQUENCIES_HZ,
    SPEECH_RANGE_DB,
    aided_sii,
    aided_speech_db_spl,
)
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import discomfort_db_spl, threshold_db_spl
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, LEVEL_NAMES, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit.wording import listed

NOTABLE_SII_DROP = 0.03


@dataclass(frozen=True)
class SpeechMap:
    """One ear's curves, in a free field. Speech is in third octaves, with the SII's range."""

    frequencies_hz: tuple[float, ...]
    thresholds_db_spl: tuple[float, ...]
    discomfort_db_spl: tuple[float, ...]
    speech_db_spl: tuple[float, ...]
    valleys_db_spl: tuple[float, ...]
    peaks_db_spl: tuple[float, ...]


def speech_map(fitting: Fitting, audiogram: Audiogram) -> dict[Ear, SpeechMap]:
    """Of average speech."""
    speech = aided_speech_db_spl(fitting, audiogram, AVERAGE_SPEECH_DB_SPL)
    curves = np.broadcast_arrays(
        FREQUENCIES_HZ,
        threshold_db_spl(audiogram, FREQUENCIES_HZ),
        discomfort_db_spl(audiogram, FREQUENCIES_HZ),
        speech,
        speech - SPEECH_RANGE_DB / 2,
        speech + SPEECH_RANGE_DB / 2,
    )
    return {
        ear: SpeechMap(*(tuple(curve[index].tolist()) for curve in curves))
        for index, ear in enumerate(EARS)
    }


def audibility_cost(
    prescribed: Fitting,
    other: Fitting,
    audiogram: Audiogram,
    name: str = "personalised",
) -> str | None:
    """Every notable fall in the SII, by ear and speech level, if there is one."""
    before, after = (
        np.round([aided_sii(fitting, audiogram, level) for level in SPEECH_LEVELS_DB_SPL], 2)
        for fitting in (prescribed, other)
    )
    has_fallen = np.round(before - after, 2) >= NOTABLE_SII_DROP
    if not has_fallen.any():
        return None
    levels = [LEVEL_NAMES[level] for level in np.flatnonzero(has_fallen.any(axis=1))]
    falls = {}
    for ear, at in RIGHT_FIRST.items():
        falls[f"the {ear} ear"] = ", ".join(
            f"{LEVEL_NAMES[level]} {before[level, at]:.2f} to {after[level, at]:.2f}"
            for level in np.flatnonzero(has_fallen[:, at])
        )
    right, left = falls.values()
    if right == left:
        falls = {"both ears": right}
    places = " and ".join(f"in {ears} ({figures})" for ears, figures in falls.items() if figures)
    return (
        f"The {name} setting makes less of {listed(levels)} speech audible. The SII falls {places}."
    )
