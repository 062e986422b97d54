"""The three ways in which sound can reach the listener, and how each is set up."""

from dataclasses import dataclass
from typing import Literal

RouteName = Literal["aids", "headphones", "audiometer"]


@dataclass(frozen=True)
class Route:
    title: str
    instructions: tuple[str, ...]


_QUIET_COMPUTER = "Turn off this computer's notifications and sound effects."
ROUTES: dict[RouteName, Route] = {
    "aids": Route(
        "Streaming aids",
        (
            "Set the aids to flat gain.",
            "Turn their own compression and noise reduction off.",
            "Fix the volume, on the aids and on this computer, and leave it.",
            "Stream in stereo, with the aids' microphones muted.",
            _QUIET_COMPUTER,
        ),
    ),
    "headphones": Route(
        "Headphones or insert phones",
        (
            "Take the client's aids out: pairfit gives the gain.",
            "Calibrate the phones on their coupler. That holds for every client.",
            "Fix the volume, on this computer and on any amplifier, and leave it.",
            "Put the red phone on the right ear.",
            _QUIET_COMPUTER,
        ),
    ),
    "audiometer": Route(
        "Audiometer",
        (
            "Take the client's aids out: pairfit gives the gain.",
            "Connect this computer to the audiometer's external input, one channel to each ear.",
            "Set the input with the calibration tone, before the phones go on.",
            "Then leave the dials, the input gains and this computer's volume alone.",
            _QUIET_COMPUTER,
        ),
    ),
}
