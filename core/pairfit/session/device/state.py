"""Where a connection stands: its device, what is known of that, and the level check."""

from dataclasses import dataclass, field
from typing import Literal

from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.playback.messages import Connected
from pairfit.playback.routes import RouteName
from pairfit.session.device.calibrations import STRIDE_DB, Known, at_volume
from pairfit.units import Ear


@dataclass(frozen=True)
class ConnectionState:
    status: Literal["none", "connecting", "connected"] = "none"
    device: Device | None = None
    stream: Connected = Connected(48000)  # noqa: RUF009
    known: Known = field(default_factory=Known)
    sides: tuple[Ear, ...] = ()
    """The channels that the left and right check has still to confirm, in turn."""
    step: int = 0
    """How far the level check has been raised."""
    sentences_begun: int = 0
    """At this step. The check's sentences repeat until it moves on."""
    heard_step: int = 0
    """The last at which a whole sentence played."""
    checked: bool = False
    notice: str = ""

    @property
    def route(self) -> RouteName:
        return self.known.route

    @property
    def stored(self) -> Calibration | None:
        return self.known.stored

    @property
    def offset_db(self) -> int:
        return self.known.steps_db[self.step]

    @property
    def step_heard(self) -> bool:
        return self.sentences_begun > 0

    @property
    def sentence_heard(self) -> bool:
        """Whether a whole one has played at this step."""
        return self.sentences_begun > 1

    @property
    def stride(self) -> int:
        """The most steps that the check may rise at once.

        Each step starts its sentence again, so quick clicks could climb with no speech heard.
        """
        steps_db = self.known.steps_db
        highest_db = steps_db[self.heard_step] + STRIDE_DB
        steps = sum(step_db <= highest_db for step_db in steps_db[self.step + 1 :])
        return steps if self.sentence_heard else min(steps, 1)

    @property
    def needs_the_tone(self) -> bool:
        """An audiometer can be very loud, so it plays no speech until it is calibrated."""
        return self.route == "audiometer" and not self.stored

    @property
    def is_at_top(self) -> bool:
        return self.step == len(self.known.steps_db) - 1

    @property
    def is_under_true_level(self) -> bool:
        """Only a calibrated device has one."""
        return bool(self.stored) and not self.is_at_top

    @property
    def can_raise(self) -> bool:
        return self.step_heard and self.stride > 0

    @property
    def can_confirm(self) -> bool:
        """A calibrated device is raised to its true level; another, until it is comfortable."""
        return self.step_heard and not (self.is_under_true_level or self.checked or self.sides)

    @property
    def can_lower_baseline(self) -> bool:
        """Whether the check could stop here, below a calibrated device's true level."""
        return self.is_under_true_level and self.sentence_heard and not self.sides

    @property
    def calibration(self) -> Calibration | None:
        return self.calibration_at(self.step)

    def calibration_at(self, step: int) -> Calibration | None:
        if self.status != "connected" or self.device is None:
            return None
        assumed = Calibration.assumed(self.device, self.known.steps_db[step])
        return at_volume(self.stored or assumed, self.stream)
