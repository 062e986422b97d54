"""The plots that follow a search or a check as it runs."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from pairfit.search.belief import PolicyEntry
from pairfit.sound.bands import BAND_NAMES, BANDS
from pairfit_app.charts.plots import Plot
from pairfit_app.controls.theme import colours


class PolicyChart(Plot):
    """A bar for each setting, over a grid that shows which bands it compresses more."""

    def __init__(self) -> None:
        super().__init__("Probability of each setting")
        self.showGrid(x=False, y=False)
        self.hideAxis("bottom")
        self._bars = pg.BarGraphItem(x=[], height=[], width=0.8, pen=pg.mkPen(None))
        self._grid = pg.BarGraphItem(x=[], height=[], width=0.8, pen=pg.mkPen(None))
        self.addItem(self._bars)
        self.addItem(self._grid)
        self.setYRange(-0.68, 1.03, padding=0)

    def show_policy(self, policy: Sequence[PolicyEntry], most: int = 32) -> None:
        c = colours()
        if len(policy) > most:
            policy = sorted(policy, key=lambda entry: -entry.probability)[:most]
        x = np.arange(len(policy))
        shares = np.array([entry.probability for entry in policy])
        top = max(np.ceil(shares.max(initial=0) * 10) / 10, 0.1)
        brushes = [c.personalised if share == shares.max() else c.unaided for share in shares]
        self._bars.setOpts(x=x, height=shares / top, brushes=brushes)
        rows = -0.62 + 0.12 * np.arange(BANDS)
        scales = np.array([entry.scales for entry in policy]).reshape(-1, BANDS)
        self._grid.setOpts(
            x=np.repeat(x, BANDS),
            y0=np.tile(rows, len(x)),
            height=0.09,
            brushes=[c.muted if scale > 1 else c.window for scale in scales.ravel()],
        )
        ticks = {share: f"{100 * top * share:.0f} %" for share in (0.5, 1.0)}
        self.set_ticks("left", ticks | dict(zip(rows + 0.045, BAND_NAMES, strict=True)))


class TrackChart(Plot):
    def __init__(self, triplets: int) -> None:
        super().__init__("Track of the digit test", "Triplet", "SNR (dB)")
        self.set_ticks("bottom", {n: f"{n}" for n in range(4, triplets + 1, 4)})
        self.setXRange(0.5, triplets + 0.5, padding=0)
        self._threshold = self.curve(colours().muted, style=Qt.PenStyle.DashLine)
        self._track = self.curve(colours().accent, "o")
        self._ends = (1, triplets)

    def show_track(self, track_db: Sequence[float], srt_db: float | None) -> None:
        self._track.setData(np.arange(len(track_db)) + 1, np.array(track_db, dtype=float))
        self._threshold.setData(*(([], []) if srt_db is None else (self._ends, [srt_db] * 2)))
        self.setYRange(min([*track_db, -12]) - 2, max([*track_db, -4]) + 2, padding=0)
