"""A baseline's gains and compression ratios, ear by ear."""

from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit_app.controls.basics import Table


class BaselineTable(Table):
    def __init__(self) -> None:
        *lower, highest = BAND_NAMES
        columns = [*(band.removesuffix(" kHz") for band in lower), highest]
        super().__init__("The baseline's gains and compression ratios", columns)
        self.setToolTip("Gain is for soft sounds, below the kneepoint.")

    def show_setting(self, fitting: Fitting | None, ears: tuple[Ear, ...] = EARS) -> None:
        rows: dict[str, list[str]] = {}
        for ear in (ear for ear in RIGHT_FIRST if ear in ears):
            gains = ratios = ["–"] * len(BAND_NAMES)
            if fitting:
                gains = [f"{gain:z.1f}" for gain in fitting.soft_gains_db[RIGHT_FIRST[ear]]]
                ratios = [f"{ratio:.1f}" for ratio in fitting.ratios[RIGHT_FIRST[ear]]]
            rows |= {f"{ear.title()} gain, dB": gains, f"{ear.title()} ratio": ratios}
        self.fill(rows)
