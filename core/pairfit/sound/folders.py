"""What a clinic's folder of speech holds: what will play, and what is left out."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from pairfit.arguments import is_text
from pairfit.errors import InputError
from pairfit.sound.recordings import (
    MAX_FOLDER_ENTRIES,
    list_recordings,
    read_recording,
    resampled,
    sentence_of,
    unreadable_recordings,
)
from pairfit.sound.speech.channel import speech_channel
from pairfit.sound.speech.level import levelled_speech
from pairfit.sound.speech.steady import is_steady
from pairfit.units import Signal

MAX_CLIP_S = 20.0
CALIBRATION = "a calibration signal or noise, not speech"
WORD_LIST_NAMES = re.compile(r"(words|list)\.(csv|tsv|txt|xlsx)", re.IGNORECASE)

_CALIBRATION_NAME = re.compile(r"[ck]alibr|(?<![a-z])cal[ _-]?(tone|noise|sig)", re.IGNORECASE)


@dataclass(frozen=True)
class Clip:
    seconds: float = 0.0
    channel: str = ""
    """The one that plays, in words."""
    is_steady: bool = False
    checksum: int = 0
    fault: str = ""
    """Why it cannot play. A folder with such a clip is refused."""


@dataclass(frozen=True)
class SpeechFolder:
    """Files are named by their paths below the folder."""

    clips: dict[str, Clip]
    left_out: dict[str, str]
    """With the reason for each."""

    @property
    def sentences(self) -> int:
        return len({sentence_of(name) for name in self.clips})

    @property
    def faults(self) -> list[str]:
        return [clip.fault for clip in self.clips.values() if clip.fault]

    @property
    def notes(self) -> list[str]:
        return [f"{name} is left out: {reason}." for name, reason in self.left_out.items()]


def survey(folder: Path) -> SpeechFolder:
    """Each file is read once, and again only when it changes."""
    clips = {name: _examine(folder / name) for name in list_recordings(folder)}
    left_out = unreadable_recordings(folder)
    # Where all are steady, they are the material itself, such as speech already mixed with noise.
    has_speech = any(not clip.is_steady and not clip.fault for clip in clips.values())
    first_with: dict[int, str] = {}
    for name in sorted(clips, key=len):
        clip = clips[name]
        original = first_with.setdefault(clip.checksum, name)
        if _CALIBRATION_NAME.search(PurePosixPath(name).name) or (clip.is_steady and has_speech):
            left_out[name] = CALIBRATION
        elif not is_text(name):
            left_out[name] = "its name is not UTF-8, so it cannot be stored. Rename it"
        elif not clip.fault and _is_named_after(name, original):
            left_out[name] = f"a copy of {original}"
    kept = {name: clip for name, clip in clips.items() if name not in left_out}
    if not kept:
        name, reason = min(left_out.items())
        raise InputError(f"{folder} holds no speech that can play. {name} is left out: {reason}.")
    return SpeechFolder(kept, dict(sorted(left_out.items())))


def read_speech(path: Path, sample_rate: int) -> Signal:
    """A clip's speech at an RMS of 1."""
    if fault := _examine(path).fault:
        raise InputError(fault)
    samples, rate = read_recording(path)
    speech = samples[:, speech_channel(samples, rate)]
    return levelled_speech(resampled(speech, rate, sample_rate), sample_rate)


def _is_named_after(name: str, original: str) -> bool:
    """As a copy is: "s1 (2).wav" or "s1 - Copy.wav" after "s1.wav"."""
    stem = re.escape(str(PurePosixPath(original).with_suffix("")))
    return name != original and bool(re.match(stem + r"[ _(.-]", name))


def _examine(path: Path) -> Clip:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return Clip(fault=f"There is no sound file at {path}.")
    return _examined(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=MAX_FOLDER_ENTRIES)
def _examined(path: Path, _size: int, _modified_ns: int) -> Clip:
    try:
        # The length that a header states cannot be trusted: an MP3's counts its cover art.
        samples, rate = read_recording(path, seconds=MAX_CLIP_S + 1)
    except InputError as error:
        return Clip(fault=str(error))
    seconds, channel = len(samples) / rate, speech_channel(samples, rate)
    too_long = f"{path} lasts over {MAX_CLIP_S:g} s: too long for a sentence or word."
    return Clip(
        seconds,
        _channel_name(samples, channel),
        is_steady(samples[:, channel], rate),
        zlib.crc32(samples.tobytes()),
        too_long if seconds > MAX_CLIP_S else "",
    )


def _channel_name(samples: Signal, channel: int) -> str:
    if (samples == samples[:, :1]).all():
        return "mono"
    count = samples.shape[1]
    return ("left", "right")[channel] if count == 2 else f"{channel + 1} of {count}"
