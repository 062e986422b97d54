"""Which stored calibration holds for a client, and how loud a device may be where none does."""

from dataclasses import dataclass, replace
from math import ceil, floor

from pairfit.playback.calibration import ASSUMED_FULL_SCALE_DB_SPL, Calibration
from pairfit.playback.device import Device
from pairfit.playback.messages import Connected
from pairfit.playback.routes import RouteName
from pairfit.records.settings import Setting
from pairfit.records.store import Store

QUIET_START_DB = 18
CALIBRATED_STEP_DB, UNCALIBRATED_STEP_DB = 3, 2
STRIDE_DB = 6
"""The most that one click raises the level check, and only after a whole sentence was heard."""
MOST_RAISED_DB = 36
VOLUME_DOUBT_DB = 6
"""A Bluetooth device's own volume steps can be larger than the system says."""


@dataclass(frozen=True)
class Known:
    """What is known of a device, for one client at its present volume."""

    route: RouteName = "aids"
    stored: Calibration | None = None
    """The calibration that holds."""
    unclaimed: Calibration | None = None
    """One that would hold, but from before pairfit asked whose it is."""
    steps_db: tuple[int, ...] = (0,)
    """The level check's. They end at the true level or, failing that, the loudest it may be."""
    cautious_db: float = 0.0
    """How much louder than assumed the device may be."""
    notice: str = ""
    likely_step: int = 0
    """Where the check should end: at the true level, or else where it last ended on this device.

    It tells the clinician what to expect. The check never starts from it.
    """


def at_volume(calibration: Calibration, stream: Connected) -> Calibration:
    return replace(calibration, volume_percent=stream.volume_percent, volume_db=stream.volume_db)


def route_of(device: Device) -> Setting[RouteName]:
    return Setting(f"route/{device.host_api}/{device.name}", RouteName)  # type: ignore[arg-type]


def last_checked(device: Device) -> Setting[Calibration]:
    """What was assumed of an uncalibrated device when speech was last comfortable."""
    return Setting(f"level check/{device.host_api}/{device.name}", Calibration)


def known_of(store: Store, device: Device, client: str | None, stream: Connected | None) -> Known:
    """Without a stream, the volume is taken to be as it was."""
    route = store.recall(route_of(device)) or "aids"
    own = store.calibration(device, client)
    candidates = own, store.calibration(device)
    found = next((each for each in candidates if each and each.route == route), None)
    notice = ""
    if found and stream and found.volume_percent != stream.volume_percent:
        notice, found = _volume_notice(found), None
    now = at_volume(Calibration.assumed(device), stream or Connected(0))
    # Another route's equipment, or another client's dial setting, says nothing of this one.
    others = [c for c in store.calibrations(device) if c.dial_db_hl is None]
    levels_db_spl = [
        _loudest_db_spl(each, now) for each in (*others, own) if each and each.route == route
    ]
    # A volume above 100 % amplifies.
    assumed_db_spl = ASSUMED_FULL_SCALE_DB_SPL + max([0, *(now.volume_db or ())])
    cautious_db = max([assumed_db_spl, *levels_db_spl]) - ASSUMED_FULL_SCALE_DB_SPL
    if found and found.owner:
        steps_db = range(-QUIET_START_DB, 1, CALIBRATED_STEP_DB)
        return Known(route, found, None, tuple(steps_db), cautious_db, "", len(steps_db) - 1)

    starts_db_spl = [assumed_db_spl, *(level + QUIET_START_DB for level in levels_db_spl)]
    if (checked := store.recall(last_checked(device))) and now.volume_rise_db(since=checked):
        starts_db_spl.append(_loudest_db_spl(checked, now) + VOLUME_DOUBT_DB)
    # The check never ends by taking the device for quieter than it is known to be.
    end_db_spl = max(levels_db_spl, default=ASSUMED_FULL_SCALE_DB_SPL - MOST_RAISED_DB)
    highest_db = floor(ASSUMED_FULL_SCALE_DB_SPL - end_db_spl)
    count = ceil(
        (max(starts_db_spl) - ASSUMED_FULL_SCALE_DB_SPL + highest_db) / UNCALIBRATED_STEP_DB
    )
    steps_db = range(
        highest_db - count * UNCALIBRATED_STEP_DB, highest_db + 1, UNCALIBRATED_STEP_DB
    )
    likely_step = 0
    if checked and checked.route == route:
        comfortable_db = ASSUMED_FULL_SCALE_DB_SPL - _loudest_db_spl(checked, now)
        likely_step = sum(step_db <= comfortable_db for step_db in steps_db[1:])
    return Known(route, None, found, tuple(steps_db), cautious_db, notice, likely_step)


def _loudest_db_spl(calibration: Calibration, now: Calibration) -> float:
    return max(map(max, calibration.full_scale_db_spl)) + now.volume_rise_db(since=calibration)


def _volume_notice(calibration: Calibration) -> str:
    if not calibration.volume_percent:
        return "The calibration does not say at which volume it was made. Calibrate again."
    return (
        "The volume or balance has changed since the calibration. Set it back to "
        f"{max(calibration.volume_percent)} % and connect again, or calibrate again."
    )
