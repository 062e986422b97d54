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
from pairfit.units import EARS, Ear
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
    """The levels and ears at which the SII falls notably, if any, and the greatest fall."""
    before, after = (
        np.round([aided_sii(fitting, audiogram, level) for level in SPEECH_LEVELS_DB_SPL], 2)
        for fitting in (prescribed, other)
    )
    falls = np.round(before - after, 2)
    has_fallen = falls >= NOTABLE_SII_DROP
    if not has_fallen.any():
        return None
    levels = [LEVEL_NAMES[level] for level in np.flatnonzero(has_fallen.any(axis=1))]
    level, ear = np.unravel_index(falls.argmax(), falls.shape)
    ears = "both ears" if has_fallen.any(axis=0).all() else f"the {EARS[ear]} ear"
    most = ""
    if has_fallen.sum() > 1:
        most = f" most for {LEVEL_NAMES[level]} speech on the {EARS[ear]},"
    return (
        f"The {name} setting makes less of {listed(levels)} speech audible in {ears}. "
        f"The SII falls{most} from {before[level, ear]:.2f} to {after[level, ear]:.2f}."
    )
