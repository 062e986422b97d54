"""The Too loud rule.

For the rest of a client's visit, nothing plays whose loudest second, in either ear, is as high as
that ear's in a sound that was too loud, nor anything as high in every band. It is judged on sounds
as they are rendered. `Connection` enforces it; all else only asks, so as to stay clear of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from pairfit.errors import InputError
from pairfit.loudness.measure import Loudness
from pairfit.loudness.reports import Press
from pairfit.playback.calibration import NO_DEVICE, Calibration
from pairfit.playback.messages import BLOCK_FRAMES, Sound
from pairfit.search.pairs import TooLoud
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.sound.fitting import GAIN_RANGE_DB, Fitting
from pairfit.sound.scene import Scene, Stimulus, mix
from pairfit.units import EARS, Array, Signal

MARGIN_DB = 2.0
"""The least change of level that is noticed in sentences (Caswell-Midwinter and Whitmer)."""
REPORTED_S = 10.0
"""A press during a long sound is about this much of it."""
PROBES = 3

Earlier = tuple[Fitting, float]
"""A setting that a live sound had, and until how many seconds into it."""


class TooLoudError(InputError):
    def __init__(self, remedy: str = "Lower the level or the gain.") -> None:
        super().__init__(f"This is as loud as a sound that the listener found too loud. {remedy}")


@dataclass(frozen=True)
class Rule:
    """The limits on one listener's sound, through one device."""

    presses: tuple[Press, ...]
    ceiling_db_spl: tuple[float, float]
    calibration: Calibration
    sample_rate: int

    @property
    def is_in_the_devices_terms(self) -> bool:
        """Whether every press was made on this device, and so holds without a calibration."""
        devices = {loudness_of(press).calibration.device for press in self.presses}
        return devices <= {self.calibration.device}

    def render(self, sound: Sound) -> Signal:
        """As the device gets it."""
        from pairfit.playback.playhead import render  # It loads numba, which only a press needs.

        return render(sound, self.calibration, self.ceiling_db_spl, self.sample_rate)

    def reported(
        self, sound: Sound, heard_s: float | None = None, earlier: Sequence[Earlier] = ()
    ) -> Loudness:
        """Of what the listener had heard by then, since the rest may be louder still."""
        signal = sound.signal[: None if heard_s is None else round(heard_s * self.sample_rate)]
        sent = self.render(Sound(signal, sound.fitting))
        start = 0 if heard_s is None else max(len(sent) - self._frames(REPORTED_S), 0)
        if not any(self._loudness(sent[start:]).reached_ears):
            start = 0  # A file has fallen silent, so the press is about what came before.
        last_setting = self._loudness(sent[start:])
        for fitting, until_s in reversed(earlier):
            if (end := min(self._frames(until_s), len(sent))) > start:
                sent[:end] = self.render(Sound(signal, fitting))[:end]
        # A gain that was raised never met what went before. One that was lowered is still too high.
        as_played = self._loudness(sent[start:])
        is_lower = np.less(as_played.sent.loudest_second_db, last_setting.sent.loudest_second_db)
        return last_setting.with_ears_of(as_played, is_lower.tolist())

    def excess_db(self, sounds: Sequence[Sound], *, loop: bool = False) -> Array:
        """How far each ear must come down. Where that is 0 or less, the sounds may play."""
        excess_db = np.full(len(EARS), -np.inf)
        if not self.presses:
            return excess_db
        for sound in sounds:
            sent = self.render(sound)
            if loop and len(sounds) == 1:  # A second can lie across the seam.
                second = ceil(self.sample_rate / BLOCK_FRAMES) * BLOCK_FRAMES
                sent = np.concatenate([sent, sent[:second]])
            loudness = self._loudness(sent)
            for press in self.presses:
                excess_db = np.maximum(excess_db, loudness.above_db(loudness_of(press)) + MARGIN_DB)
        return excess_db

    def require(self, sounds: Sequence[Sound], *, loop: bool = False) -> None:
        if self.excess_db(sounds, loop=loop).max() > 0:
            raise TooLoudError

    def lowered_db_spl(
        self,
        level_db_spl: float,
        sounds_at: Callable[[float], Sequence[Sound]],
        *,
        loop: bool = False,
    ) -> float:
        """The level, lowered in whole decibels until its sounds may play."""
        while self.presses:
            excess_db = self.excess_db(sounds_at(level_db_spl), loop=loop).max()
            if excess_db <= 0:
                break
            level_db_spl -= ceil(excess_db)
            if level_db_spl < 0:
                raise TooLoudError(
                    "No softer level is left. Measure discomfort, or withdraw Too loud."
                )
        return level_db_spl

    def for_search(self, fitting: Fitting, scene: Scene, clips: Sequence[str]) -> TooLoud:
        """The presses in a search's terms, which are gains and levels rather than sounds."""
        # Moved by its own excess, the fitting plays this scene just at the limit.
        stimuli = (
            Stimulus(scene, tuple(clips[at : at + 1]), AVERAGE_SPEECH_DB_SPL, at / PROBES)
            for at in range(min(len(clips), PROBES) or PROBES)
        )
        probes = [Sound(mix(stimulus, self.sample_rate), fitting) for stimulus in stimuli]
        gains_db = fitting.soft_gains_db - self.excess_db(probes)[:, None]
        at_limit = fitting.changed(soft_gains_db=gains_db.clip(*GAIN_RANGE_DB))
        return TooLoud(at_limit, AVERAGE_SPEECH_DB_SPL, binds_result=False)

    def _frames(self, seconds: float) -> int:
        """In whole blocks."""
        return round(seconds * self.sample_rate / BLOCK_FRAMES) * BLOCK_FRAMES

    def _loudness(self, sent: Signal) -> Loudness:
        return Loudness.of(sent, self.calibration, self.sample_rate)


@lru_cache(maxsize=32)
def loudness_of(press: Press) -> Loudness:
    """A press of format version 1 is taken to be about a sentence in babble."""
    if press.loudness:
        return press.loudness
    scene, highest_db_spl = Scene(), CEILING_RANGE_DB_SPL[1]
    rule = Rule((), (highest_db_spl, highest_db_spl), Calibration.assumed(NO_DEVICE), 16000)
    stimulus = Stimulus(scene, (scene.split(seed=0)[0][0],), press.level_db_spl, 0.0)
    return rule.reported(Sound(mix(stimulus, rule.sample_rate), press.fitting))
