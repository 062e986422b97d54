"""The sounds of a question, of the level check, and of live listening."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pairfit.playback.messages import Sound
from pairfit.playback.routes import RouteName
from pairfit.records.trials import Question
from pairfit.sound.fitting import Fitting
from pairfit.sound.scene import SPEECH_SHAPED, Scene, Stimulus, mix, whole_recording
from pairfit.units import EARS, Ear, Signal

FLOOR_DB_SPL = 20.0
LIVE_SENTENCES = 12
LIVE_EXCERPT_S = 30.0


def question_sounds(question: Question, sample_rate: int) -> tuple[Sound, ...]:
    signal = _mix(question.stimulus, sample_rate)
    return tuple(Sound(signal, fitting) for fitting in question.fittings)


def in_one_ear(sound: Sound, ear: Ear) -> Sound:
    return Sound(sound.signal * np.equal(EARS, ear), sound.fitting)


def is_one_aid(route: RouteName, aided_ears: tuple[Ear, ...]) -> bool:
    """Phones reach both ears, whichever of them is aided."""
    return route == "aids" and aided_ears != EARS


def on_route(
    sounds: tuple[Sound, ...], route: RouteName, aided_ears: tuple[Ear, ...]
) -> tuple[Sound, ...]:
    """A single aid may be sent a mix of both channels, so the other is kept silent."""
    if not is_one_aid(route, aided_ears):
        return sounds
    return tuple(in_one_ear(sound, aided_ears[0]) for sound in sounds)


def level_check_sound(
    number: int, fitting: Fitting, level_db_spl: float, seed: int, sample_rate: int
) -> Sound:
    """A sentence in babble, from among those that the search would reach last."""
    scene = Scene()
    stimulus = Stimulus(scene, (scene.split(seed)[0][-1 - number],), level_db_spl, number / 2)
    return Sound(mix(stimulus, sample_rate), fitting)


def live_signal(source: Scene | Path, level_db_spl: float, seed: int, sample_rate: int) -> Signal:
    """A file, or a stretch of a scene without the sentences that are set aside for the check."""
    if isinstance(source, Path):
        return whole_recording(source, level_db_spl, sample_rate)
    clips = tuple(source.split(seed)[0][-LIVE_SENTENCES:])
    return _mix(Stimulus(source, clips, level_db_spl, 0.0), sample_rate, excerpt_s=LIVE_EXCERPT_S)


def _mix(stimulus: Stimulus, sample_rate: int, **how: float) -> Signal:
    signal = mix(stimulus, sample_rate, **how)
    if stimulus.scene.noise is None:
        # Some devices sleep through digital silence and swallow the first syllable.
        floor = replace(stimulus, scene=Scene(None, SPEECH_SHAPED), level_db_spl=FLOOR_DB_SPL)
        signal += mix(floor, sample_rate, len(signal) / sample_rate)
    return signal
