"""The report's two ears, side by side: the right in red on the left, as on an audiogram."""

from pairfit.audibility.sii import aided_sii
from pairfit.charts.audiogram import audiogram_chart, audiogram_key
from pairfit.charts.results import gain_chart, speech_map_chart
from pairfit.hearing.points import points_of
from pairfit.records.advice.plain_words import difference
from pairfit.records.advice.target_tables import LIMITED, EarView, both_ears
from pairfit.records.record import SessionRecord
from pairfit.records.report.layout import Block, columns, key, numbers, plot, text
from pairfit.sound.bands import LEVEL_NAMES, SPEECH_LEVELS_DB_SPL, TONES
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ
from pairfit.units import RIGHT_FIRST, Ear
from pairfit.wording import uncapitalised

_SPEECH = [level.title() for level in LEVEL_NAMES]


def setting_block(record: SessionRecord) -> Block:
    before, after = _compared(record)
    views = both_ears(record, before, after)
    sides = [
        _setting(ear, views[ear]) if ear in views else [_title(ear), text("No aid.")]
        for ear in RIGHT_FIRST
    ]
    soft, average, loud = SPEECH_LEVELS_DB_SPL
    about = (
        f"Insertion gain in dB for speech at {soft:g}, {average:g} and {loud:g} dB SPL, and the "
        "compression ratio."
    )
    if before != after:
        by_hand = " before its adjustment by hand" if record.plan.adjusted_from else ""
        about += f" Dashed: the baseline{by_hand}. In brackets: the change from it."
    if any(view.is_limited for view in views.values()):
        about += f" {LIMITED}"
    return [columns(sides), text(about, "small"), _not_advised(record)]


def hearing_block(record: SessionRecord) -> Block:
    points = points_of(record.plan.audiogram)
    audiogram = [plot(audiogram_chart(points), 152), key(symbols=audiogram_key(points))]
    before, after = _compared(record)
    baseline = "" if before == after else " Dashed: the baseline."
    return [
        columns([audiogram, *(_audibility(record, ear) for ear in RIGHT_FIRST)]),
        text(
            "Shaded: average speech with the advised setting, calculated for a free field."
            f"{baseline} Black: thresholds. Dots and dashes: discomfort. Both are estimated where "
            "not measured. SII: the share of speech that is audible in quiet (ANSI S3.5).",
            "small",
        ),
    ]


def _compared(record: SessionRecord) -> tuple[Fitting, Fitting]:
    return record.plan.unadjusted, record.recommended


def _title(ear: Ear) -> Block:
    return text(f"{ear.title()} ear", "strong", colour=ear)


def _setting(ear: Ear, view: EarView) -> Block:
    tones = {bands[0]: tone.title() for tone, bands in TONES.items()}
    rows = [
        [tones.get(band, ""), f"{hz / 1000:g}", *(cells[band] for cells in view.rows.values())]
        for band, hz in enumerate(BAND_FREQUENCIES_HZ)
    ]
    return [
        plot(gain_chart(view.gains_db, RIGHT_FIRST[ear]), 122, f"{ear.title()} ear", ear),
        numbers([["", "kHz", *_SPEECH, "Ratio"], *rows], labels=2, changes_in=ear),
    ]


def _not_advised(record: SessionRecord) -> Block:
    """The checks and the prediction speak of it."""
    baseline, personalised = record.plan.prescribed, record.personalised
    if personalised == baseline or record.recommended != baseline:
        return []
    change = difference(record, baseline, personalised)
    return text(f"The personalised setting, which is not advised: {uncapitalised(change)}")


def _audibility(record: SessionRecord, ear: Ear) -> Block:
    audiogram, at = record.plan.audiogram, RIGHT_FIRST[ear]
    before, after = _compared(record)
    fittings = ({} if before == after else {"prescribed": before}) | {str(ear): after}
    rows = [["SII", *_SPEECH]]
    for name, fitting in zip(["Advised", "Baseline"], reversed(fittings.values()), strict=False):
        indices = (aided_sii(fitting, audiogram, level)[at] for level in SPEECH_LEVELS_DB_SPL)
        rows.append([name, *(f"{index:.2f}" for index in indices)])
    title = f"Speech map, {ear}{'' if ear in record.plan.aided_ears else ', no aid'}"
    return [plot(speech_map_chart(fittings, at, audiogram), 130, title, ear), numbers(rows, 1)]
