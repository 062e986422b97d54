"""What is remembered between sessions. The names are stored, so they never change."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pairfit.hearing.formats.tabular.layouts import Remembered
from pairfit.loudness.reports import Reports
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.prescribing.targets import TargetTable
from pairfit.records.booth import Booth, Needs
from pairfit.records.database import folded
from pairfit.records.exports.handover import AssumedAid
from pairfit.records.protocol import Outline
from pairfit.records.report.letterhead import Letterhead

T = TypeVar("T")

PROTOCOLS = "protocol/"
CALIBRATIONS = "calibration/"

StoredSetting = tuple[str | None, str, str]
"""The code of its client, if it has one; its name; and its value as JSON."""


@dataclass(frozen=True)
class Setting(Generic[T]):
    name: str
    kind: type[T]


OPEN_SESSION = Setting("session", str)
DEVICE = Setting("device", Device)
METHOD = Setting("method", tuple)
"""Of format version 1. The usual protocol takes it over."""
USUAL_PROTOCOL = Setting("usual protocol", str)
RULE = Setting("rule", str)
TARGET_TABLE = Setting("target table", TargetTable)
NORMAL_DIGIT_SRT_DB = Setting("normal digit threshold", float)
REPORTS = Setting("loudness", Reports)
"""One for each client."""
BOOTH = Setting("booth", Booth)
NEEDS = Setting("needs", Needs)
"""One for each client."""
AID = Setting("aid", AssumedAid)
CLINIC = Setting("clinic", Letterhead)
CLINICIAN = Setting("clinician", str)
"""The last one, whom each new session names."""
LAYOUTS = Setting("table layouts", Remembered)


def calibration_of(device: Device) -> Setting[Calibration]:
    return Setting(f"{CALIBRATIONS}{device.host_api}/{device.name}", Calibration)


def protocol_named(name: str) -> Setting[Outline]:
    return Setting(f"{PROTOCOLS}{folded(name)}", Outline)


def kind_named(name: str) -> type[Any]:
    """What a stored setting must be. Those of a device have its name after a slash."""
    if name.startswith((CALIBRATIONS, "level check/")):
        return Calibration
    if name.startswith(PROTOCOLS):
        return Outline
    known = (each for each in globals().values() if isinstance(each, Setting))
    return next((each.kind for each in known if each.name == name), object)
