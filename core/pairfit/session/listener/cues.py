"""Tones that lead a listener who has no screen. Rhythm and direction tell them apart.

They follow from the audiogram and the baseline alone, never from the settings that are compared.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from pairfit.hearing.levels import threshold_db_spl
from pairfit.loudness.rule import Rule
from pairfit.playback.messages import Sound
from pairfit.records.plan import Plan
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.noise import speech_shaped_noise
from pairfit.units import EARS, Array, to_amplitude, to_pascals

Cue = Literal["first", "second", "answer now", "taken", "break", "finished"]


class Note(NamedTuple):
    seconds: float
    semitones: tuple[float, float] = (0, 0)
    """At its start and at its end."""
    rest_s: float = 0.0


TUNES: dict[Cue, tuple[Note, ...]] = {
    "first": (Note(0.2),),
    "second": (Note(0.2, rest_s=0.12), Note(0.2)),
    "answer now": (Note(0.5, (-3, 2)),),
    "taken": (Note(0.09, (2, 2), 0.01), Note(0.09, (0, 0), 0.01), Note(0.09, (-3, -3))),
    "break": (Note(0.5, rest_s=0.2), Note(0.5, rest_s=0.2), Note(0.5)),
    "finished": (Note(1.2, (2, -3)),),
}
DESCRIPTIONS: dict[Cue, str] = {
    "first": "One beep: sound 1, a word or digits",
    "second": "Two beeps: sound 2",
    "answer now": "A rising tone: answer now",
    "taken": "Three quick notes: answer taken",
    "break": "Three long tones: press to go on",
    "finished": "A long falling tone: finished",
}

PITCHES_HZ = (1000, 750, 1500, 500, 2000, 250)
"""In order of choice: an open fitting leaks the low ones, and the high ones are shrill."""
AIM_DB_SL, CLEAR_DB_SL, FAINT_DB_SL = 20.0, 15.0, 5.0
"""Sensation levels: the one aimed at, one that is good enough, and one that may be missed."""
UNDER_SPEECH_DB = 10.0
"""A cue is no softer than this under the speech, which holds on an uncalibrated device too."""
CLEARANCE_DB = 1.0
"""Under the limiter, and under the Too loud rule."""
FLOOR_DB = -45.0
"""A faint noise under the tones. Some devices sleep through digital silence."""
RAMP_S = 0.015
MARGIN_S = 0.13
"""At either end, since the player fades a sound's first and last block, and drops a part-block."""


@dataclass(frozen=True, eq=False)
class Cues:
    pitch_hz: float
    levels_db_spl: Array
    """For each ear."""
    sensation_levels_db: Array
    """For each aided ear."""
    sample_rate: int

    @classmethod
    def of(cls, plan: Plan, rule: Rule) -> Self:
        """At the first pitch that the aided ears hear clearly, or else hear best."""
        options = (cls._at(pitch_hz, plan, rule) for pitch_hz in PITCHES_HZ)
        return max(options, key=lambda cues: cues.sensation_levels_db.clip(0, CLEAR_DB_SL).sum())

    @classmethod
    def _at(cls, pitch_hz: float, plan: Plan, rule: Rule) -> Self:
        """No higher than average speech through the baseline, which the level check has played."""
        speech = plan.prescribed.output_db_spl(AVERAGE_SPEECH_DB_SPL)
        thresholds = threshold_db_spl(plan.audiogram, [pitch_hz])[:, 0]
        limits = np.array(rule.calibration.limit_db_spl(rule.ceiling_db_spl))
        levels = np.clip(thresholds + AIM_DB_SL, speech - UNDER_SPEECH_DB, speech)
        levels = np.minimum(levels, limits - CLEARANCE_DB)
        if rule.presses:
            wanted = cls(pitch_hz, levels, levels - thresholds, rule.sample_rate)
            excess_db = rule.excess_db([wanted.sound(cue) for cue in TUNES])
            levels = levels - np.maximum(excess_db + CLEARANCE_DB, 0)
        aided = np.isin(EARS, plan.aided_ears)
        return cls(pitch_hz, levels, (levels - thresholds)[aided], rule.sample_rate)

    @property
    def are_faint(self) -> bool:
        return bool(self.sensation_levels_db.max() < FAINT_DB_SL)

    def sound(self, cue: Cue, lead_in_s: float = 0.0, least_s: float = 0.0) -> Sound:
        """The lead-in, and the rest of `least_s`, hold only the faint noise."""
        rate = self.sample_rate
        tune = np.concatenate([self._note(note) for note in TUNES[cue]])
        before = round(max(lead_in_s, MARGIN_S) * rate)
        after = max(round(MARGIN_S * rate), round(least_s * rate) - before - len(tune))
        tones = np.pad(tune, (before, after))
        floor = speech_shaped_noise(len(tones), rate) * to_amplitude(FLOOR_DB)
        signal = (tones + floor)[:, None] * to_pascals(self.levels_db_spl)
        return Sound(signal.astype(np.float32), UNAIDED)

    def _note(self, note: Note) -> Array:
        """With an RMS of 1 between its ramps."""
        rate = self.sample_rate
        time_s = np.arange(round(note.seconds * rate)) / rate
        pitches_hz = self.pitch_hz * 2 ** (np.linspace(*note.semitones, len(time_s)) / 12)
        ramps = np.sin(np.pi / 2 * np.clip(np.minimum(time_s, time_s[::-1]) / RAMP_S, 0, 1)) ** 2
        tone = np.sqrt(2) * np.sin(2 * np.pi * np.cumsum(pitches_hz) / rate) * ramps
        return np.pad(tone, (0, round(note.rest_s * rate)))
