"""What a clinician should know about a loss and its baseline, each with what to do about it."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from pairfit.hearing.audiogram import NORMAL_DB_HL, PURE_TONE_MEAN_HZ, Audiogram
from pairfit.hearing.levels import MAX_CEILING_DB_SPL, ceiling_db_spl
from pairfit.prescribing.pf1 import pf1
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, BAND_EDGES_HZ
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, RIGHT_FIRST, Ear

SEVERE_DB_HL = 70
PROFOUND_DB_HL = 90
FAR_MORE_GAIN_DB = 15
GAP_DB = 15
"""An air-bone gap, or a difference between the ears, that counts."""

Remedy = Literal[
    "targets", "pf1", "discomfort", "right only", "left only", "ear by ear", "less gain"
]


class Caution(NamedTuple):
    text: str
    remedy: Remedy | None = None
    """What a form can do about it. Without one, the text says what to do."""


def cautions(
    audiogram: Audiogram,
    fitting: Fitting | None = None,
    aided_ears: tuple[Ear, ...] = EARS,
    ear_by_ear: bool = False,
) -> list[str]:
    return [each.text for each in find_cautions(audiogram, fitting, aided_ears, ear_by_ear)]


def find_cautions(
    audiogram: Audiogram,
    fitting: Fitting | None = None,
    aided_ears: tuple[Ear, ...] = EARS,
    ear_by_ear: bool = False,
) -> Iterator[Caution]:
    """Each is said once, for both ears."""
    ears = [ear for ear in aided_ears if audiogram.air[ear]]
    if deaf := [ear for ear in EARS if not audiogram.air[ear]]:
        yield Caution(
            f"No response at any frequency{_where(dict.fromkeys(deaf, ''))}, so no gain there. "
            "A CROS aid may help."
        )
    if len(ears) == len(EARS) and not ear_by_ear:
        yield from _between_ears(audiogram)
    yield from _of_loss(audiogram, ears)
    if fitting is not None:
        yield from _of_fitting(audiogram, fitting, ears)


def _between_ears(audiogram: Audiogram) -> Iterator[Caution]:
    thresholds = audiogram.thresholds_db_hl(PURE_TONE_MEAN_HZ)
    averages = thresholds.mean(axis=1)
    better, poorer = (EARS[index] for index in np.argsort(averages))
    differences = np.abs(thresholds[0] - thresholds[1])
    if np.ptp(averages) >= GAP_DB and averages.min() <= NORMAL_DB_HL < averages.max():
        yield Caution(
            f"The {better} ear's average is normal, so answers may say little about the {poorer}.",
            "right only" if poorer == "right" else "left only",
        )
    elif np.ptp(averages) >= GAP_DB or np.sum(differences > GAP_DB) > 1:
        yield Caution(
            "The loss is asymmetric, so answers may follow the better ear. "
            "Consider comparing one ear at a time.",
            "ear by ear",
        )


def _of_loss(audiogram: Audiogram, ears: list[Ear]) -> Iterator[Caution]:
    if gaps := {ear: f" of up to {gap:g} dB" for ear in ears if (gap := _gap_db(audiogram, ear))}:
        yield Caution(f"Air-bone gap{_where(gaps)}. The rules add no gain for it.", "targets")
    if degrees := {ear: f" {degree}" for ear in ears if (degree := _degree(audiogram, ear))}:
        yield Caution(
            f"The loss is{_where(degrees)}, beyond those studied. "
            "Check audibility with a real-ear measurement."
        )
    unheard = {ear: ", ".join(map(str, audiogram.no_response[ear])) for ear in ears}
    if places := {ear: f" at {hz} Hz" for ear, hz in unheard.items() if hz}:
        yield Caution(f"No response{_where(places)}. Do not expect speech there to be heard.")


def _of_fitting(audiogram: Audiogram, fitting: Fitting, ears: list[Ear]) -> Iterator[Caution]:
    if steep := {ear: "" for ear in ears if _has_far_more_gain(audiogram, ear, fitting)}:
        yield Caution(
            f"Far more gain than PF1 where the loss is severe{_where(steep)}. "
            "It may be uncomfortable.",
            "pf1",
        )
    ceilings = dict(zip(EARS, ceiling_db_spl(audiogram), strict=True))
    outputs = dict(zip(EARS, fitting.output_db_spl(AVERAGE_SPEECH_DB_SPL), strict=True))
    if over := {ear: "" for ear in ears if outputs[ear] > ceilings[ear]}:
        text = f"Average speech reaches the ceiling{_where(over)}, and gets less gain than shown."
        is_estimate = any(
            ceilings[ear] < MAX_CEILING_DB_SPL and not audiogram.discomfort[ear] for ear in over
        )
        if is_estimate:
            yield Caution(text, "discomfort")
        else:
            yield Caution(f"{text} Lower the gain.", "less gain")


def _where(found: Mapping[Ear, str]) -> str:
    """Each ear's words, such as " severe", followed by the ear. Equal words are said once."""
    if len(found) == len(EARS) and found["left"] == found["right"]:
        return f"{found['right']} in both ears"
    return " and".join(f"{found[ear]} in the {ear} ear" for ear in RIGHT_FIRST if ear in found)


def _gap_db(audiogram: Audiogram, ear: Ear) -> float | None:
    """The largest air-bone gap, if the loss is partly conductive."""
    air = audiogram.air[ear]
    gaps = [air[hz] - bone for hz, bone in audiogram.bone[ear].items() if hz in air]
    counts = gaps and (fmean(gaps) >= GAP_DB or sum(gap >= GAP_DB for gap in gaps) > 1)
    return max(gaps) if counts else None


def _degree(audiogram: Audiogram, ear: Ear) -> str | None:
    """Of a loss beyond those of the published study."""
    average = audiogram.thresholds_db_hl(PURE_TONE_MEAN_HZ)[EARS.index(ear)].mean()
    if average > PROFOUND_DB_HL:
        return "profound"
    return "severe" if average > SEVERE_DB_HL else None


def _has_far_more_gain(audiogram: Audiogram, ear: Ear, fitting: Fitting) -> bool:
    """Than PF1, for a loss that is severe at only some frequencies."""
    air = audiogram.air[ear]
    is_steep = any(level > SEVERE_DB_HL for hz, level in air.items() if hz <= BAND_EDGES_HZ[-1])
    if not is_steep or _degree(audiogram, ear):
        return False
    gains_db = fitting.gain_table(AVERAGE_SPEECH_DB_SPL)[EARS.index(ear)]
    return bool(np.max(gains_db - pf1(air, [AVERAGE_SPEECH_DB_SPL])) > FAR_MORE_GAIN_DB)
