"""The charts that follow a search or a check as it runs."""

from collections.abc import Sequence
from math import ceil, cos, sin, tau

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from pairfit.charts.chart import Axis, Chart, Mark, Series, Symbol, linear_axis
from pairfit.outcomes.digits import TRIPLETS
from pairfit.search.belief import PolicyEntry
from pairfit.sound.bands import BAND_NAMES
from pairfit_app.charts.plots import ChartView
from pairfit_app.controls.theme import colours

MOST_BARS = 32
BAR_WIDTH = 0.8
# The policy's heights are in units of the top of its scale. The bands' rows lie below the bars.
ROW_HEIGHT = 0.09
ROW_CENTRES = [-0.575 + 0.12 * band for band in range(len(BAND_NAMES))]
LOWEST = -0.65

_DOT = Symbol("accent", [[(sin(tau * at / 16) / 2, cos(tau * at / 16) / 2) for at in range(17)]])


class PolicyChart(ChartView):
    """A bar for each setting, over a grid that shows which bands it compresses more."""

    def show_policy(self, policy: Sequence[PolicyEntry]) -> None:
        if len(policy) > MOST_BARS:
            policy = sorted(policy, key=lambda entry: -entry.probability)[:MOST_BARS]
        self._policy = policy
        self._highest = max((entry.probability for entry in policy), default=0)
        self._top = max(ceil(self._highest * 10) / 10, 0.1)
        ticks = {share: f"{100 * self._top * share:.0f} %" for share in (0.5, 1.0)}
        x = Axis("", -0.5, len(policy) - 0.5, {})
        y = Axis("", LOWEST, 1, ticks | dict(zip(ROW_CENTRES, BAND_NAMES, strict=True)))
        self.show_chart(Chart("Probability of each setting", x, y, []))

    def _paint_plot(self, painter: QPainter, chart: Chart) -> None:
        def fill(at: int, low: float, high: float, colour: str) -> None:
            corners = chart.place([at - BAR_WIDTH / 2, at + BAR_WIDTH / 2], [high, low])
            painter.fillRect(QRectF(*(self._at(*corner) for corner in corners)), colour)

        c = colours()
        for at, entry in enumerate(self._policy):
            leads = entry.probability == self._highest
            fill(at, 0, entry.probability / self._top, c.personalised if leads else c.unaided)
            for centre, scale in zip(ROW_CENTRES, entry.scales, strict=True):
                colour = c.muted if scale > 1 else c.window
                fill(at, centre - ROW_HEIGHT / 2, centre + ROW_HEIGHT / 2, colour)


def track_chart(track_db: Sequence[float], srt_db: float | None) -> Chart:
    triplets = range(1, len(track_db) + 1)
    lines = [Series("accent", triplets, track_db)]
    if srt_db is not None:
        lines.append(Series("prescribed", (1, TRIPLETS), (srt_db, srt_db)))
    low_db, high_db = min([*track_db, -12]) - 2, max([*track_db, -4]) + 2
    return Chart(
        "Track of the digit test",
        linear_axis("Triplet", 0.5, TRIPLETS + 0.5, 4),
        linear_axis("SNR (dB)", low_db, high_db, 5),
        lines,
        marks=[Mark(_DOT, *point) for point in zip(triplets, track_db, strict=True)],
    )
