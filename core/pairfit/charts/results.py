"""The charts that compare settings. Each takes the fittings by role, and an ear's index."""

from collections.abc import Iterable, Mapping
from math import ceil, cos, floor, sin, tau
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pairfit.audibility.speech_map import speech_map
from pairfit.charts.chart import Chart, Mark, Series, Symbol, area, frequency_axis, linear_axis
from pairfit.hearing.audiogram import Audiogram
from pairfit.intelligibility.forecast import Forecast
from pairfit.sound.bands import BAND_NAMES, LEVEL_NAMES, SPEECH_SHARES_DB
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ
from pairfit.units import EARS

_STAR = [
    (reach * sin(tau * at / 10), -reach * cos(tau * at / 10))
    for at, reach in enumerate([1, 0.4] * 5 + [1])
]


def gain_chart(tables: Mapping[str, NDArray[Any]], ear: int) -> Chart:
    """From gains shaped (ear, level, band). Both ears' charts have one scale."""
    gains_db = np.append(list(tables.values()), 0)
    low, high = 5 * floor(gains_db.min() / 5 - 0.1), 5 * ceil(gains_db.max() / 5 + 0.1)
    lines = [
        Series(role, BAND_FREQUENCIES_HZ, at_level_db, panel)
        for role, table in tables.items()
        for panel, at_level_db in enumerate(table[ear])
    ]
    return Chart(
        "Gain for soft, average and loud speech",
        frequency_axis(200, 7500, (250, 1000, 4000)),
        linear_axis("Insertion gain (dB)", low, high, 10 if high - low < 90 else 20),
        lines,
        panels=tuple(map(str.title, LEVEL_NAMES)),
    )


def input_output_chart(fittings: Mapping[str, Fitting], ear: int) -> Chart:
    inputs_db_spl, lines = np.arange(20.0, 91.0), []
    for role, fitting in fittings.items():
        for band, share_db in enumerate(SPEECH_SHARES_DB):
            gains_db = fitting.gain_table(inputs_db_spl - share_db)[ear, :, band]
            lines.append(Series(role, inputs_db_spl, inputs_db_spl + gains_db, band))
    outputs_db_spl = np.array([line.y for line in lines])
    low, high = outputs_db_spl.min() - 3, outputs_db_spl.max() + 3
    x = linear_axis("Input in the band (dB SPL)", inputs_db_spl[0], inputs_db_spl[-1], 20)
    y = linear_axis("Output in the band (dB SPL)", low, high, 20)
    return Chart("Input-output curve of each band", x, y, lines, panels=BAND_NAMES)


def speech_map_chart(fittings: Mapping[str, Fitting], ear: int, audiogram: Audiogram) -> Chart:
    """The range of speech is shaded for the last of the fittings."""
    maps = {role: speech_map(fitting, audiogram)[EARS[ear]] for role, fitting in fittings.items()}
    last_role, last = list(maps.items())[-1]
    hz = last.frequencies_hz
    return Chart(
        f"Speech map, {EARS[ear]} ear",
        frequency_axis(hz[0], hz[-1], (250, 500, 1000, 2000, 4000, 8000)),
        linear_axis("Third-octave level (dB SPL)", 0, 130, 20),
        [
            *(Series(role, hz, each.speech_db_spl) for role, each in maps.items()),
            Series("threshold", hz, last.thresholds_db_spl),
            Series("discomfort", hz, last.discomfort_db_spl),
        ],
        [area(last_role, hz, last.valleys_db_spl, last.peaks_db_spl)],
    )


def forecast_chart(
    forecast: Forecast | None, measured: Iterable[tuple[str, float, float]] = ()
) -> Chart:
    """Stars mark word scores that were `measured`, each as (setting, SNR or level, percent)."""
    along, lines = forecast.abscissae if forecast else (-5.0, 20.0), []
    if forecast:
        lines = [Series(role, along, percents) for role, percents in forecast.curves.items()]
    if forecast and forecast.levels_db_spl:
        x = linear_axis("Speech level (dB SPL)", along[0], along[-1], 10)
    else:
        x = linear_axis("Signal-to-noise ratio (dB)", along[0], along[-1], 5)
    y = linear_axis("Words correct (%)", 0, 100, 20)
    marks = [Mark(Symbol(role, [_STAR]), at, percent) for role, at, percent in measured]
    return Chart("Predicted words correct", x, y, lines, marks=marks)
