"""The recordings and audiograms that scenes are made from, and which of them are kept out."""

import csv
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal
from zlib import crc32

import numpy as np

from pairfit.hearing.audiogram import Audiogram
from pairfit.sound.recordings import list_recordings, read_recording
from pairfit.units import Array
from pairfit_assets import ASSETS

Split = Literal["train", "test", "shipped"]
"""`test` has unseen talkers and noises; `shipped` has unseen sentences of the shipped voices."""

# Talkers with the same letter read the same texts, so the texts are kept out too.
TEST_TALKERS = ("FB", "MB", "FF", "MF", "FH", "MH", "FJ", "MJ")
NORMAL = "normal"
_NHANES_COLUMNS = {
    500: "500", 1000: "1K1", 2000: "2K", 3000: "3K", 4000: "4K", 6000: "6K", 8000: "8K",
}  # fmt: skip


@dataclass(frozen=True)
class Material:
    """A folder of public data; `python -m assets.intelligibility --help` gives its layout."""

    folder: Path

    def sound(self, name: str, sample_rate: int) -> Array:
        """A recording at an RMS of 1. A name is a path in the folder, or under `shipped/`."""
        shipped = name.removeprefix("shipped/")
        return _read((self.folder if shipped == name else ASSETS) / f"{shipped}.flac", sample_rate)

    def recorded_sentences(self, held_out: bool) -> list[str]:
        return [n for n in self._recorded if (n.split("/")[-2] in TEST_TALKERS) == held_out]

    def synthetic_sentences(self, held_out: bool) -> list[str]:
        return [name for name in self._synthetic if (int(name[-3:]) % 5 == 0) == held_out]

    def audiogram(self, ear: str) -> Audiogram:
        """One ear's thresholds, in both ears."""
        return Audiogram(self._ears[ear], self._ears[ear])

    @cache  # noqa: B019 - a run has one material
    def ears(self, held_out: bool, low_db_hl: float, high_db_hl: float) -> list[str]:
        """The ears whose mean threshold is in a range. A person's two ears stay together."""
        return [
            ear
            for ear, curve in self._ears.items()
            if ear != NORMAL
            and (crc32(ear[:-1].encode()) % 4 == 0) == held_out
            and low_db_hl <= np.mean(list(curve.values())) < high_db_hl
        ]

    @cached_property
    def _recorded(self) -> list[str]:
        return _names("speech/tsp", self.folder / "speech/tsp")

    @cached_property
    def _synthetic(self) -> list[str]:
        return _names("shipped/sentences", ASSETS / "sentences")

    @cached_property
    def _ears(self) -> dict[str, dict[int, float]]:
        ears = {NORMAL: {1000: 0.0}}
        clarity = json.loads((self.folder / "audiograms/clarity/listeners.json").read_bytes())
        for name, person in clarity.items():
            for side in "LR":
                levels = person[f"audiogram_levels_{side.lower()}"]
                ears[f"clarity/{name}{side}"] = dict(
                    zip(person["audiogram_cfs"], levels, strict=True)
                )
        with (self.folder / "audiograms/nhanes/P_AUX_thresholds.csv").open() as file:
            for row in csv.DictReader(file):
                for side in "LR":
                    cells = {hz: row[f"AUXU{key}{side}"] for hz, key in _NHANES_COLUMNS.items()}
                    if not {"", "666", "888"} & set(cells.values()):
                        ears[f"nhanes/{row['SEQN']}{side}"] = {
                            hz: float(c) for hz, c in cells.items()
                        }
        return ears


def _names(prefix: str, folder: Path) -> list[str]:
    return [f"{prefix}/{name.removesuffix('.flac')}" for name in list_recordings(folder)]


@cache
def _read(path: Path, sample_rate: int) -> Array:
    sound = read_recording(path, sample_rate)[0][:, 0].astype(np.float64)
    return np.asarray(sound / sound.std())
