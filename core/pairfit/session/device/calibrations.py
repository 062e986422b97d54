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
"""The most that the level check rises above the last step at which a whole sentence was heard."""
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


def at_volume(calibration: Calibration, stream: Connected) -> Calibration:
    return replace(calibration, volume_percent=stream.volume_percent, volume_db=stream.volume_db)


def route_of(device: Device) -> Setting[RouteName]:
    return Setting(f"route/{device.host_api}/{device.name}", RouteName)  # type: ignore[arg-type]


def loudest_checked(device: Device) -> Setting[Calibration]:
    """The most that was ever assumed of an uncalibrated device when speech was comfortable."""
    return Setting(f"level check/{device.host_api}/{device.name}", Calibration)


def remember_comfortable(store: Store, assumed: Calibration) -> None:
    """A client who wants it loud must not make the device seem quieter for the next."""
    setting = loudest_checked(assumed.device)
    before = store.recall(setting)
    if not before or _loudest_db_spl(assumed, before) > _loudest_db_spl(before, assumed):
        store.remember(setting, assumed)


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
    # A click on another route unplugs nothing, so every route's readings call for caution.
    every = store.calibrations(device)
    # Dials get moved between clients.
    lasting = [each for each in every if each.dial_db_hl is None or each == own]
    levels_db_spl = [_loudest_db_spl(each, now) for each in lasting]
    # A volume above 100 % amplifies.
    assumed_db_spl = ASSUMED_FULL_SCALE_DB_SPL + max([0, *(now.volume_db or ())])
    cautious_db = max([assumed_db_spl, *levels_db_spl]) - ASSUMED_FULL_SCALE_DB_SPL
    if found and found.owner:
        steps_db = range(-QUIET_START_DB, 1, CALIBRATED_STEP_DB)
        return Known(route, found, None, tuple(steps_db), cautious_db)

    starts_db_spl = [assumed_db_spl, *(_loudest_db_spl(c, now) + QUIET_START_DB for c in every)]
    if checked := store.recall(loudest_checked(device)):
        doubt_db = VOLUME_DOUBT_DB if now.volume_rise_db(since=checked) else 0
        starts_db_spl.append(_loudest_db_spl(checked, now) + doubt_db)
    # The check never ends by taking this route's equipment for quieter than it is known to be.
    end_db_spl = max(
        (_loudest_db_spl(each, now) for each in lasting if each.route == route),
        default=ASSUMED_FULL_SCALE_DB_SPL - MOST_RAISED_DB,
    )
    highest_db = floor(ASSUMED_FULL_SCALE_DB_SPL - end_db_spl)
    count = ceil(
        (max(starts_db_spl) - ASSUMED_FULL_SCALE_DB_SPL + highest_db) / UNCALIBRATED_STEP_DB
    )
    steps_db = range(
        highest_db - count * UNCALIBRATED_STEP_DB, highest_db + 1, UNCALIBRATED_STEP_DB
    )
    return Known(route, None, found, tuple(steps_db), cautious_db, notice)


def _loudest_db_spl(calibration: Calibration, now: Calibration) -> float:
    return max(map(max, calibration.full_scale_db_spl)) + now.volume_rise_db(since=calibration)


def _volume_notice(calibration: Calibration) -> str:
    if not calibration.volume_percent:
        return "The calibration does not say at which volume it was made. Calibrate again."
    return (
        "The volume or balance has changed since the calibration. Set it back to "
        f"{max(calibration.volume_percent)} % and connect again, or calibrate again."
    )
