"""How loud a device is: the link between pascals and full scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from pairfit.errors import InputError, require_range
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import Reference, reference_offset_db, threshold_db_spl
from pairfit.playback.device import Device
from pairfit.playback.earphones import (
    EARPHONE_NAMES,
    SPEECH_ZERO_DB_SPL,
    Earphone,
    coupler_offset_db,
)
from pairfit.playback.routes import RouteName
from pairfit.sound.bands import (
    BAND_EDGES_HZ,
    BAND_NAMES,
    BANDS,
    LTASS_DB_SPL,
    third_octave_edges_hz,
)
from pairfit.units import EARS, Array, Ear, to_pascals

Kind = Literal["uncalibrated", "estimated", "measured"]
Owner = Literal["client", "clinic"]
"""A calibration made on an ear, or through a client's own aids, holds for that client alone."""

NO_DEVICE = Device("No device", "None")
"""For sounds that a script plays by its own means."""
ASSUMED_FULL_SCALE_DB_SPL = 120.0
FULL_SCALE_RANGE_DB_SPL = (70.0, 150.0)
LIKELY_FULL_SCALE_DB_SPL = 90.0
LIKELY_EAR_GAP_DB = 8.0
LIKELY_BAND_DIP_DB = 8.0
MAX_BAND_SPREAD_DB = 20.0
SINE_CREST_DB = 10 * np.log10(2)
THRESHOLD_FREQUENCIES_HZ = (500, 1000, 2000)
MAX_THRESHOLD_SPREAD_DB = 20.0


@dataclass(frozen=True)
class Calibration:
    device: Device
    kind: Kind
    full_scale_db_spl: tuple[tuple[float, ...], ...]
    """The free-field level of a signal with an RMS of 1, shaped (ear, band)."""
    reference: Reference | None = None
    made_on: date | None = None
    volume_percent: tuple[int, ...] | None = None
    """The device's volume at the time, where the system tells it."""
    volume_db: tuple[float, ...] | None = None
    owner: Owner | None = None
    """`None` in format version 1, which did not ask."""
    route: RouteName = "aids"
    earphone: Earphone | None = None
    """With its coupler, in place of `reference`."""
    dial_db_hl: float | None = None
    """The audiometer's, at which this holds."""

    def __post_init__(self) -> None:
        if self.kind == "uncalibrated":
            return  # Assumed, and no assumption is too cautious.
        for ear, levels in zip(EARS, self.full_scale_db_spl, strict=True):
            for level in levels:
                name = f"By these readings, the device's greatest level in the {ear} ear"
                require_range(name, round(level, 1), *FULL_SCALE_RANGE_DB_SPL, "dB SPL")
            if np.ptp(levels) > MAX_BAND_SPREAD_DB:
                raise InputError(
                    f"The {ear} ear's bands differ by {np.ptp(levels):.0f} dB, and at most "
                    f"{MAX_BAND_SPREAD_DB:g} dB can be evened out. Check the readings and the seal."
                )

    @classmethod
    @lru_cache(maxsize=1)  # Every question asks.
    def assumed(cls, device: Device, raised_db: float = 0.0) -> Self:
        """A loud device, so that playback starts quietly, raised by the comfort check."""
        return cls(device, "uncalibrated", _table(ASSUMED_FULL_SCALE_DB_SPL - raised_db))

    @classmethod
    def measured(
        cls, device: Device, played_db_fs: ArrayLike, shown_db_spl: ArrayLike, reference: Reference
    ) -> Self:
        """From a meter's readings of speech-shaped noise, shaped (ear, 1) or (ear, band)."""
        shown = np.asarray(shown_db_spl, dtype=np.float64)
        bands = range(BANDS) if shown.shape[1] == BANDS else [None]
        offsets_db = [_noise_offset_db(reference, band) for band in bands]
        table = _table(shown - offsets_db - np.asarray(played_db_fs))
        return cls(device, "measured", table, reference, date.today())

    @classmethod
    def on_coupler(
        cls, device: Device, played_db_fs: ArrayLike, shown_db_spl: ArrayLike, earphone: Earphone
    ) -> Self:
        """From a meter's readings of an earphone, shaped (ear, band)."""
        offsets_db = [_earphone_offset_db(earphone, band) for band in range(BANDS)]
        table = _table(np.subtract(shown_db_spl, played_db_fs) - offsets_db)
        return cls(device, "measured", table, made_on=date.today(), earphone=earphone)

    @classmethod
    def through_audiometer(
        cls, device: Device, tone_db_fs: float, dial_db_hl: float, earphone: Earphone
    ) -> Self:
        """From the tone that showed 0 VU. The earphone is taken to be flat on its coupler."""
        if earphone not in SPEECH_ZERO_DB_SPL:
            raise InputError(f"No speech reference level is known for: {EARPHONE_NAMES[earphone]}.")
        shown_db_spl = dial_db_hl + SPEECH_ZERO_DB_SPL[earphone]
        calibration = cls.on_coupler(device, tone_db_fs, shown_db_spl, earphone)
        return replace(calibration, dial_db_hl=dial_db_hl)

    @classmethod
    def estimated(
        cls,
        device: Device,
        heard_db_fs: Mapping[tuple[Ear, int], float],
        audiogram: Audiogram,
        ears: Sequence[Ear] = EARS,
    ) -> Self:
        """From the softest tones heard through the aids, by ear and frequency.

        With one aid, its estimate stands for both channels.
        """
        estimates = []
        for ear in sorted(ears, key=EARS.index):
            tones = {hz: level for (side, hz), level in heard_db_fs.items() if side == ear}
            if len(tones) < 2:
                raise InputError(f"Find the {ear} ear's threshold at two frequencies or more.")
            levels = threshold_db_spl(audiogram, list(tones))[EARS.index(ear)] - list(
                tones.values()
            )
            if np.ptp(levels) > MAX_THRESHOLD_SPREAD_DB:
                raise InputError(
                    f"The {ear} ear's thresholds disagree with the audiogram by "
                    f"{np.ptp(levels):.0f} dB from one frequency to another. Measure them again."
                )
            estimates.append([np.median(levels)])
        return cls(device, "estimated", _table(estimates), made_on=date.today())

    @property
    def doubt(self) -> str | None:
        """A reading that is too low makes everything too loud, so an unlikely one is queried."""
        table = np.array(self.full_scale_db_spl)
        left, right = table.max(axis=1)
        # Against the other ear's same band, and against this ear's other bands.
        dips_db = np.maximum(table[::-1] - table, np.median(table, axis=1, keepdims=True) - table)
        ear, band = np.unravel_index(dips_db.argmax(), table.shape)
        if abs(left - right) > LIKELY_EAR_GAP_DB:
            weaker = "left" if left < right else "right"
            finding = f"the {weaker} side is {abs(left - right):.0f} dB weaker than the other"
        elif dips_db.max() > LIKELY_BAND_DIP_DB and self.dial_db_hl is None:
            finding = f"the {EARS[ear]} side is {dips_db.max():.0f} dB weak at {BAND_NAMES[band]}"
        elif min(left, right) < LIKELY_FULL_SCALE_DB_SPL:
            finding = f"the device gives only {min(left, right):.0f} dB SPL at most"
        else:
            return None
        return f"By these readings, {finding}. If that is wrong, the sound will be too loud."

    def volume_rise_db(self, since: "Calibration") -> float:
        """How far the system's volume has been turned up in any channel. A fall is not trusted."""
        now_db, then_db = self._volume_db, since._volume_db
        if now_db is None or then_db is None:
            return 0.0
        if len(now_db) != len(then_db):
            now_db, then_db = now_db.max(), then_db.min()
        return float(np.max(now_db - then_db, initial=0))

    @property
    def _volume_db(self) -> Array | None:
        if self.volume_db or not self.volume_percent:
            return np.array(self.volume_db) if self.volume_db else None
        # Version 1 stored only PulseAudio's percentages, which are the cube root of the gain.
        return np.asarray(60 * np.log10(np.maximum(self.volume_percent, 1) / 100))

    @property
    def is_on_an_ear(self) -> bool:
        return self.kind == "estimated" or self.reference == "eardrum"

    @property
    def equaliser_db(self) -> Array:
        """Cuts that bring each ear's bands down to its weakest."""
        table = np.array(self.full_scale_db_spl)
        return np.asarray(table.min(axis=1, keepdims=True) - table)

    @property
    def full_scale_pascals(self) -> Array:
        """Each ear's, after the equaliser."""
        return to_pascals(np.min(self.full_scale_db_spl, axis=1))

    def limit_db_spl(self, ceiling_db_spl: ArrayLike) -> tuple[float, float]:
        """Where the limiter must act to respect both the ceiling and the device's headroom."""
        # The link gives back what the equaliser cut, after the limiter has looked.
        under_ceiling = np.asarray(ceiling_db_spl) + self.equaliser_db.min(axis=1)
        headroom = np.min(self.full_scale_db_spl, axis=1) - SINE_CREST_DB
        left, right = np.minimum(under_ceiling, headroom).tolist()
        return left, right

    def __str__(self) -> str:
        if self.kind == "measured":
            dial = "" if self.dial_db_hl is None else f", dial at {self.dial_db_hl:g} dB HL"
            return f"Calibrated {self.made_on} ({self.earphone or self.reference}{dial})"
        if self.kind == "estimated":
            return f"Estimated from thresholds {self.made_on}"
        return "Uncalibrated"


def noise_range_hz(band: int | None) -> tuple[float, float]:
    """The calibration noise's extent. It ends with the top band, as hearing aids' links may."""
    edges = BAND_EDGES_HZ
    return (edges[0], edges[-1]) if band is None else (edges[band], edges[band + 1])


def _noise_offset_db(reference: Reference, band: int | None) -> float:
    """How much higher the noise reads at this reference than in a free field."""
    return _mean_db(reference_offset_db(reference, list(LTASS_DB_SPL)), band)


def _earphone_offset_db(earphone: Earphone, band: int) -> float:
    """The same, for an earphone: its noise has the spectrum of speech in the coupler."""
    return -_mean_db(-coupler_offset_db(earphone, list(LTASS_DB_SPL)), band)


def _mean_db(gains_db: Array, band: int | None) -> float:
    """The gain for the calibration noise, from a gain for each of its third octaves."""
    edges = third_octave_edges_hz()
    inside = np.diff(np.clip(edges, *noise_range_hz(band))) / np.diff(edges)
    powers = inside * 10 ** (np.array(list(LTASS_DB_SPL.values())) / 10)
    return float(10 * np.log10(np.average(10 ** (gains_db / 10), weights=powers)))


def _table(levels_db_spl: ArrayLike) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, np.broadcast_to(levels_db_spl, (len(EARS), BANDS)).tolist()))
