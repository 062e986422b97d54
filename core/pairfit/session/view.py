"""A snapshot of the controller, which is all that the windows show."""

import time
from dataclasses import dataclass
from math import inf

from pairfit.playback.messages import Meters
from pairfit.records.record import SessionRecord
from pairfit.search.base import Progress
from pairfit.session.device.discomfort import Step
from pairfit.session.device.heard import Purpose
from pairfit.session.device.state import ConnectionState
from pairfit.session.listener.setup import ListenerSetup
from pairfit.session.presenter import Presentation


@dataclass(frozen=True)
class View:
    connection: ConnectionState
    record: SessionRecord | None = None
    presentation: Presentation = Presentation()  # noqa: RUF009
    progress: Progress = Progress(0, 1)  # noqa: RUF009
    """Of whatever is being presented."""
    search_progress: Progress = Progress(0, 1)  # noqa: RUF009
    seconds_left: float = 0.0
    sound_test: Purpose | None = None
    """What is playing, unless it is a question."""
    meters: Meters | None = None
    trouble: str = ""
    discomfort: Step | None = None
    pressable_until: float = -inf
    """By `time.monotonic`: until when Too loud would count for the last sound."""
    is_damaged: bool = False
    """Whether the records have been found damaged."""
    has_unsaved_notes: bool = False
    listener: ListenerSetup = ListenerSetup()  # noqa: RUF009
    protocol_changes: int = 0
    client_name: str = ""

    @property
    def takes_too_loud(self) -> bool:
        is_sounding = self.sound_test or self.presentation.is_running
        return bool(is_sounding) or time.monotonic() < self.pressable_until
