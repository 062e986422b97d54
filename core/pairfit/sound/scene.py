"""Speech and noise: what a listener hears, before the compressor."""

import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from pairfit.arguments import checked, require_seed
from pairfit.errors import InputError, require, require_range
from pairfit.sound.folders import Clip, read_speech, survey
from pairfit.sound.kept import own_path
from pairfit.sound.noise import speech_shaped_noise
from pairfit.sound.recordings import (
    FILE_RATE_RANGE,
    list_recordings,
    read_background,
    read_recording,
    sentence_of,
)
from pairfit.sound.speech.channel import speech_channel
from pairfit.units import Signal, to_pascals
from pairfit_assets import ASSETS

SENTENCES, WORDS, DIGITS = SHIPPED_SPEECH = ("sentences", "words", "digits")
SPEECH_SHAPED = "speech-shaped"
SHIPPED_NOISES = ("babble", "traffic", "restaurant", "music")

LEAD_IN_S = 0.5
TAIL_S = 0.2
CLIP_GAP_S = 0.2
EXCERPT_S = 3.0
MOST_EXCERPT_S = 3600.0
ANY_LEVEL_DB_SPL = (-200.0, 200.0)
"""Wide enough for any use, and narrow enough for float32."""
SET_ASIDE = 30
SNR_RANGE_DB = (-30.0, 40.0)


@checked
@dataclass(frozen=True)
class Scene:
    """Where sounds are drawn from: shipped ones by name, a user's by path, or none."""

    speech: str | None = SENTENCES
    noise: str | None = "babble"
    snr_db: float = 5.0
    keeps_levels: bool = False
    """Whether a folder's clips keep their differences in level, as a digit test's must."""

    def __post_init__(self) -> None:
        require_range("The signal-to-noise ratio", self.snr_db, *SNR_RANGE_DB, "dB")
        if self.speech is None and self.noise is None:
            raise InputError("Choose speech, a background, or both.")

    def check(self) -> list[str]:
        """Read every file now, so that a broken one cannot stop a session half-way.

        Each file that is left out gives a warning, and a line of the result.
        """
        notes = []
        if self.speech and self.speech not in SHIPPED_SPEECH:
            found = survey(own_path(self.speech))
            if found.faults:
                raise InputError(found.faults[0])
            notes = found.notes
        if self.noise:
            _noise(self.noise, 16000)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return notes

    @checked
    def split(self, seed: int) -> tuple[list[str], list[str]]:
        """The clips for the search, and one clip of each sentence set aside for the check."""
        require_seed(seed)
        if self.speech is None:
            return [], []
        clips = speech_clips(self.speech)
        clips = [clips[index] for index in np.random.default_rng(seed).permutation(len(clips))]
        one_each = {sentence_of(clip): clip for clip in clips}
        if len(one_each) < 2:
            alike = " Files of the same name count as one: rename them." if len(clips) > 1 else ""
            raise InputError(
                f"{self.speech} holds one sentence; the later check needs another.{alike}"
            )
        aside = dict(list(one_each.items())[: min(SET_ASIDE, len(one_each) // 2)])
        return [clip for clip in clips if sentence_of(clip) not in aside], list(aside.values())

    def stimulus(
        self, clips: tuple[str, ...], level_db_spl: float, rng: np.random.Generator
    ) -> "Stimulus":
        return Stimulus(self, clips, level_db_spl, round(rng.random(), 6))


PROGRAMS = {
    "Speech in babble": Scene(),
    "Speech in quiet": Scene(noise=None),
    "Speech in traffic": Scene(noise="traffic"),
    "Speech in a restaurant": Scene(noise="restaurant"),
    "Music": Scene(speech=None, noise="music"),
}


@checked
@dataclass(frozen=True)
class Stimulus:
    """All that is needed to make one sound again."""

    scene: Scene
    clips: tuple[str, ...]
    level_db_spl: float
    """Of the speech; of the background where there is no speech."""
    noise_start: float
    """Where the background starts, as a share of its length."""


def speech_folder(speech: str) -> Path:
    return ASSETS / speech if speech in SHIPPED_SPEECH else own_path(speech)


def speech_clips(speech: str) -> list[str]:
    folder = speech_folder(speech)
    is_shipped = folder in map(speech_folder, SHIPPED_SPEECH)
    return list(_shipped_clips(folder) if is_shipped else survey(folder).clips)


@cache
def _shipped_clips(folder: Path) -> list[str]:
    return list_recordings(folder)


@checked
def mix(stimulus: Stimulus, sample_rate: int, excerpt_s: float = EXCERPT_S) -> Signal:
    """The stimulus in stereo pascals; speech starts after `LEAD_IN_S` of background."""
    scene = stimulus.scene
    require_range("The sample rate", sample_rate, *FILE_RATE_RANGE, "Hz")
    require_range("The length of an excerpt", excerpt_s, 1 / sample_rate, MOST_EXCERPT_S, "s")
    require_range("The start of the noise", stimulus.noise_start, 0, 1)
    require_range("The level", stimulus.level_db_spl, *ANY_LEVEL_DB_SPL, "dB SPL")
    require(bool(stimulus.clips) or not scene.speech, "A stimulus with speech needs a clip.")
    if scene.speech:
        speech = _speech(scene.speech, stimulus.clips, sample_rate, scene.keeps_levels)
        padding = round(LEAD_IN_S * sample_rate), round(TAIL_S * sample_rate)
        sound = np.pad(speech, padding)[:, None] * to_pascals(stimulus.level_db_spl)
    else:
        sound = np.zeros((round(excerpt_s * sample_rate), 1))
    if scene.noise:
        noise = _excerpt(_noise(scene.noise, sample_rate), stimulus.noise_start, len(sound))
        level_db_spl = stimulus.level_db_spl - (scene.snr_db if scene.speech else 0)
        sound = sound + noise * (to_pascals(level_db_spl) / _rms(noise))
    return np.broadcast_to(sound, (len(sound), 2)).astype(np.float32, order="C")


def whole_recording(path: Path, level_db_spl: float, sample_rate: int) -> Signal:
    """A file in stereo pascals, with its long-term level set."""
    sound = _noise(str(path), sample_rate)
    scale = np.float32(to_pascals(level_db_spl) / _rms(sound))
    return np.ascontiguousarray(np.broadcast_to(sound, (len(sound), 2)) * scale)


def _speech(source: str, clips: tuple[str, ...], sample_rate: int, keeps_levels: bool) -> Signal:
    """The clips one after another, at an RMS of 1: each of them, or the whole folder's mean."""
    paths = [speech_folder(source) / clip for clip in clips]
    if source == DIGITS:
        # The digits' differences in level are what makes them equally intelligible.
        sounds = [_shipped(path, sample_rate) / _digits_rms() for path in paths]
    elif source in SHIPPED_SPEECH:
        sounds = [_levelled(_shipped(path, sample_rate), sample_rate) for path in paths]
    else:
        sounds = [read_speech(path, sample_rate) for path in paths]
        if keeps_levels:
            amplitudes = _relative_amplitudes(speech_folder(source))
            require(amplitudes.keys() >= set(clips), f"The recordings in {source} have changed.")
            sounds = [sound * amplitudes[clip] for sound, clip in zip(sounds, clips, strict=True)]
    gap = np.zeros(round(CLIP_GAP_S * sample_rate), dtype=np.float32)
    return np.concatenate([part for sound in sounds for part in (gap, sound)][1:])


def _relative_amplitudes(folder: Path) -> dict[str, float]:
    """Each clip's speech as it was recorded, against the mean power of them all."""
    rms = {name: _speech_rms(folder / name, clip) for name, clip in survey(folder).clips.items()}
    mean = float(np.sqrt(np.mean(np.square(list(rms.values())))))
    return {name: each / mean for name, each in rms.items()}


@lru_cache(maxsize=64)
def _speech_rms(path: Path, _as_examined: Clip) -> float:
    """The scale at which the levelled speech best matches its recording."""
    samples, rate = read_recording(path)
    recorded, levelled = samples[:, speech_channel(samples, rate)], read_speech(path, rate)
    frames = len(recorded) + len(levelled)
    matches = np.fft.irfft(
        np.fft.rfft(recorded, frames) * np.fft.rfft(levelled, frames).conj(), frames
    )
    return float(matches.max() / np.dot(levelled, levelled))


def _shipped(path: Path, sample_rate: int | None = None) -> Signal:
    return read_recording(path, sample_rate)[0][:, 0]


def _levelled(clip: Signal, sample_rate: int) -> Signal:
    """A shipped clip, which is clean, without the silence around it and at an RMS of 1."""
    frame = sample_rate // 100
    power = np.add.reduceat(np.square(clip, dtype=np.float64), np.arange(0, len(clip), frame))
    first, last = np.flatnonzero(power >= power.max() * 1e-4)[[0, -1]]
    rms = _rms(clip[first * frame : (last + 1) * frame])
    return clip[max(first - 3, 0) * frame : (last + 6) * frame] / np.float32(rms)


@lru_cache(maxsize=1)
def _digits_rms() -> np.float32:
    levels = [_rms(_shipped(ASSETS / DIGITS / f"{digit}.flac")) for digit in range(10)]
    return np.float32(np.sqrt(np.mean(np.square(levels))))


def _noise(source: str, sample_rate: int) -> Signal:
    if source == SPEECH_SHAPED:
        return _speech_shaped(sample_rate)
    path = ASSETS / "noise" / f"{source}.flac" if source in SHIPPED_NOISES else own_path(source)
    try:
        modified_ns = path.stat().st_mtime_ns
    except (OSError, ValueError) as error:
        raise InputError(f"There is no sound file at {path}.") from error
    return _read_noise(path, sample_rate, modified_ns)


@lru_cache(maxsize=1)
def _speech_shaped(sample_rate: int) -> Signal:
    return speech_shaped_noise(10 * sample_rate, sample_rate)[:, None]


@lru_cache(maxsize=2)
def _read_noise(path: Path, sample_rate: int, _modified_ns: int) -> Signal:
    return read_background(path, sample_rate)


def _excerpt(noise: Signal, start: float, frames: int) -> Signal:
    """A stretch of a recording, past any pause, whose hiss would be raised to full level."""
    spare = len(noise) - frames
    first = round(start * (spare if spare > 0 else len(noise)))
    floor = _rms(noise[:: max(len(noise) // 100_000, 1) | 1]) / 4
    for offset in range(first, first + len(noise), frames):
        excerpt = noise.take(np.arange(offset, offset + frames), axis=0, mode="wrap")
        if _rms(excerpt) > floor:
            break
    return excerpt


def _rms(sound: Signal) -> float:
    """Of the louder channel, so that neither ear gets more than the stated level."""
    return float(np.sqrt(np.mean(np.square(sound), axis=0, dtype=np.float64).max()))
