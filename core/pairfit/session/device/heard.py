"""The last sounds that reached the listener, so that Too loud counts for the right one."""

from dataclasses import dataclass, replace
from typing import Literal

from pairfit.loudness.measure import Loudness
from pairfit.loudness.reports import Press
from pairfit.loudness.rule import Earlier, Rule
from pairfit.playback.messages import Sound

Purpose = Literal["question", "sides", "level check", "calibration", "live", "discomfort", "cue"]
IN_THE_CHECK: tuple[Purpose, ...] = ("sides", "level check")

REACTION_S = 1.0
"""Half a second of lead-in, and as long to react: a press sooner is about the sound before."""
LEAST_HEARD_S = 1.5
"""A sound that was cut shorter is judged on this much, so as to take in some of its speech."""
LATE_S = 30.0
"""A press later than this after the last sound is about no sound."""


@dataclass(frozen=True, eq=False)
class Playing:
    """What was sent to the device, and under which rule."""

    sounds: tuple[Sound, ...]
    purpose: Purpose
    level_db_spl: float
    rule: Rule
    binds_result: bool = False
    """Whether a press also keeps the setting out of the search's result."""
    cues: frozenset[int] = frozenset()
    """Which of the sounds are cues. A press is never about one, but about the speech before it."""


@dataclass(frozen=True)
class HeardSound:
    playing: Playing
    sound: Sound
    began_at: float
    ended_at: float | None = None
    is_whole: bool = False
    earlier: tuple[Earlier, ...] = ()
    next_begun: "HeardSound | None" = None
    """It had just begun at the press, which counts for it in any ear that this one missed."""

    def press(self, pressed_at: float) -> Press:
        loudness = self._loudness(pressed_at)
        if self.next_begun and not all(loudness.reached_ears):
            missed = [not is_reached for is_reached in loudness.reached_ears]
            loudness = loudness.with_ears_of(self.next_begun._loudness(pressed_at), missed)
        return Press(
            self.sound.fitting, self.playing.level_db_spl, self.playing.binds_result, loudness
        )

    def _loudness(self, pressed_at: float) -> Loudness:
        until = min(self.ended_at or pressed_at, pressed_at)
        heard_s = None if self.is_whole else max(until - self.began_at, LEAST_HEARD_S)
        return self.playing.rule.reported(self.sound, heard_s, self.earlier)


class RecentSounds:
    """Times are by `time.monotonic`."""

    def __init__(self) -> None:
        self._sounds: list[HeardSound] = []

    @property
    def pressable_until(self) -> float:
        if not self._sounds:
            return float("-inf")
        return (self._sounds[-1].ended_at or float("inf")) + LATE_S

    def begin(self, playing: Playing, index: int, at: float) -> None:
        self.end(at, is_whole=True)
        if index not in playing.cues:
            self._sounds = [*self._sounds[-2:], HeardSound(playing, playing.sounds[index], at)]

    def end(self, at: float, *, is_whole: bool) -> None:
        if self._sounds and self._sounds[-1].ended_at is None:
            self._sounds[-1] = replace(self._sounds[-1], ended_at=at, is_whole=is_whole)

    def refit(self, playing: Playing, at: float) -> None:
        if self._sounds and (last := self._sounds[-1]).ended_at is None:
            earlier = (*last.earlier, (last.sound.fitting, at - last.began_at))
            self._sounds[-1] = replace(
                last, playing=playing, sound=playing.sounds[0], earlier=earlier
            )

    def forget(self) -> None:
        self._sounds = []

    def blame(self, pressed_at: float, *, however_late: bool) -> HeardSound | None:
        """The sound that a press is about. A second press finds none."""
        begun = [each for each in self._sounds if each.began_at <= pressed_at]
        self.forget()
        if not begun:
            return None
        last = begun[-1]
        has_just_begun = not last.is_whole and pressed_at - last.began_at < REACTION_S
        if has_just_begun and len(begun) > 1:
            before = begun[-2]
            if _are_of_one_run(before.playing, last.playing) and _is_recent(before, pressed_at):
                return replace(before, next_begun=last)
        return last if however_late or _is_recent(last, pressed_at) else None


def _are_of_one_run(one: Playing, other: Playing) -> bool:
    is_same_device = one.rule.calibration.device == other.rule.calibration.device
    return is_same_device and one.purpose == other.purpose


def _is_recent(heard: HeardSound, at: float) -> bool:
    return heard.ended_at is None or at - heard.ended_at < LATE_S
