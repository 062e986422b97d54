"""The digit triplet test, after Smits, Goverts & Festen 2013 (JASA 133:1693)."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from pairfit.arguments import checked, require_seed
from pairfit.errors import InputError, require_range
from pairfit.tables.numbers import number
from pairfit_assets import ASSETS

TRIPLET = 3
TRIPLETS = 24
UNSCORED = 4
START_SNR_DB = -16.0
SNR_RANGE_DB = (-26.0, 16.0)
FIRST_STEP_DB = 4.0
STEP_DB = 2.0
UNSTABLE_DB = 3.0
"""Fewer than 1 in 100 attentive simulated listeners have a track that spreads further."""
SRT_RANGE_DB = (-30.0, 30.0)
SHIPPED_MATERIAL = "pairfit's synthetic digits"


@dataclass(frozen=True)
class DigitThreshold:
    """A speech reception threshold. Norms belong to the recordings, so it carries its own."""

    srt_db: float
    material: str
    normal_srt_db: float
    normal_is_estimate: bool = False
    flag: str | None = None

    def __post_init__(self) -> None:
        require_range("The threshold", self.srt_db, *SRT_RANGE_DB, "dB SNR")
        require_range("The normal threshold", self.normal_srt_db, *SRT_RANGE_DB, "dB SNR")
        if not self.material.strip():
            raise InputError("Name the test or the recordings that the threshold comes from.")

    def __str__(self) -> str:
        srt, normal = number(self.srt_db, 1), number(self.normal_srt_db, 1)
        estimate = " (an estimate)" if self.normal_is_estimate else ""
        return (
            f"The speech reception threshold is {srt} dB SNR with {self.material}; "
            f"normal is {normal} dB{estimate}. {self.flag or ''}"
        ).strip()


@checked
class DigitTest:
    """One-up one-down in 2 dB steps. The first triplet repeats 4 dB higher until it is right."""

    def __init__(self, seed: int = 0) -> None:
        require_seed(seed)
        self._rng = np.random.default_rng(seed)
        self._triplets: list[str] = []
        self._snr_db = START_SNR_DB
        self.track_db: list[float] = []
        """The ratio at which each triplet was last played."""

    @property
    def done(self) -> bool:
        return len(self.track_db) == TRIPLETS

    def next_trial(self) -> tuple[str, float]:
        """Three digits, and their signal-to-noise ratio in dB."""
        self._require_unfinished()
        while len(self._triplets) <= len(self.track_db):  # Drawn late: a replay needs none.
            self._triplets.append(draw_triplet(self._rng))
        return self._triplets[-1], self._snr_db

    @checked
    def record(self, digits: str | Iterable[int | str]) -> None:
        """Take the three digits as typed. The triplet is right only if all three are."""
        self.mark(parse_triplet(digits) == self.next_trial()[0])

    def mark(self, right: bool) -> None:
        self._require_unfinished()
        snr_db = self._snr_db
        if self.track_db or right or snr_db >= SNR_RANGE_DB[1]:
            self.track_db.append(snr_db)
            step_db = -STEP_DB if right else STEP_DB
        else:
            step_db = FIRST_STEP_DB
        self._snr_db = min(max(snr_db + step_db, SNR_RANGE_DB[0]), SNR_RANGE_DB[1])

    @property
    def srt_db(self) -> float:
        """The mean ratio from the fifth triplet to the one that would have come next."""
        return fmean(self._scored_db())

    @property
    def flag(self) -> str | None:
        """Why the threshold cannot be trusted."""
        scored = self._scored_db()
        if scored.count(SNR_RANGE_DB[1]) > 1:
            return "The track sat at its upper limit, so the true threshold may be worse."
        if scored.count(SNR_RANGE_DB[0]) > 1:
            return "The track sat at its lower limit, so the true threshold may be better."
        if stdev(scored) > UNSTABLE_DB:
            return f"The track was unstable (SD {stdev(scored):.1f} dB): repeat the test."
        return None

    def _require_unfinished(self) -> None:
        if self.done:
            raise InputError("The digit test is over.")

    def _scored_db(self) -> list[float]:
        if not self.done:
            raise InputError("The digit test is not finished, so it has no threshold yet.")
        return [*self.track_db[UNSCORED:], self._snr_db]


def parse_triplet(digits: str | Iterable[int | str]) -> str:
    typed = "".join("".join(map(str, digits)).split())
    if len(typed) != TRIPLET or not (typed.isascii() and typed.isdigit()):
        raise InputError(f"The answer {typed!r} is not three digits. A guess will do.")
    return typed


def draw_triplet(rng: np.random.Generator) -> str:
    return "".join(map(str, rng.choice(10, TRIPLET, replace=False)))


def estimated_normal_srt_db() -> float:
    """For the shipped digits. No people were tested for it."""
    return float(json.loads((ASSETS / "digits" / "digits.json").read_bytes())["normal_srt_db"])
