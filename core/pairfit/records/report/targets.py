"""The report's table of targets, with the right ear beside the left."""

from dataclasses import replace

from pairfit.prescribing.measures import MEASURES
from pairfit.records.advice.output_limit import needs_measuring
from pairfit.records.advice.target_tables import (
    BASIS,
    GREATEST_OUTPUT,
    LOUD_ON_A_VERIFIT,
    UNMEASURED_OUTPUT,
    Grid,
    achieved_grid,
    target_tables,
)
from pairfit.records.record import SessionRecord
from pairfit.records.report.layout import Block, box, numbers, section, text
from pairfit.sound.speech_gain import FREQUENCIES_HZ
from pairfit.wording import uncapitalised

_NO_CHANGE = "No change in gain from the baseline."
_GREATEST = (GREATEST_OUTPUT, UNMEASURED_OUTPUT)
_NOTE = (
    "All are in dB. Verify them on the client's aids. 2 cc gain is for a sealed mould. A Verifit "
    "raises the voice for loud speech. The greatest output is the free-field ceiling, as a tone "
    "reads at the eardrum or in the coupler."
)
_SHORTER = {LOUD_ON_A_VERIFIT: "Loud, Verifit"}
_KHZ = [f"{hz / 1000:g}".lstrip("0") for hz in FREQUENCIES_HZ]
_BLANK = [""] * len(_KHZ)


def targets_section(record: SessionRecord) -> Block:
    """Until something has been heard, changed or measured, there is nothing to hand over."""
    tables = target_tables(record)
    has_changed = any(any(values) for *_, values in tables.changes.lines)
    if not (record.trials or has_changed or tables.miss):
        return []
    output, coupler = tables.targets["output"], tables.targets["coupler"]
    greatest = _greatest({"Eardrum": output, "2 cc": coupler})
    grids = {
        "Real-ear SPL": _for_speech(output),
        "2 cc gain": _for_speech(coupler),
        "Greatest SPL": greatest,
    }
    key = [BASIS, _NOTE, *(["A question mark needs measuring."] if needs_measuring(record) else [])]
    if has_changed:
        grids["Change"] = tables.changes
        unadjusted = " before its adjustment by hand" if record.plan.adjusted_from else ""
        key.append(f"A change is from the baseline{unadjusted}.")
    if record.achieved and tables.miss:
        measure = MEASURES[record.achieved.measure]
        grids["Measured"] = achieved_grid(record.achieved)
        grids["Off target"] = tables.miss
        key.append(f"Measured: {uncapitalised(measure.title)}.")
    verified = [tables.miss_sentence] if tables.miss else []
    return section(
        "Targets for the client's aid",
        _side_by_side(grids, unknown=greatest if needs_measuring(record) else None),
        text(" ".join(key), "small"),
        [] if has_changed else text(_NO_CHANGE),
        box(verified) if tables.is_outside_tolerance else list(map(text, verified)),
        may_break=tables.miss is not None,
    )


def _for_speech(grid: Grid) -> Grid:
    return replace(grid, lines=tuple(line for line in grid.lines if line[1] not in _GREATEST))


def _greatest(grids: dict[str, Grid]) -> Grid:
    """A line for each place at which it is measured."""
    lines = tuple(
        (ear, place, values)
        for place, grid in grids.items()
        for ear, speech, values in grid.lines
        if speech in _GREATEST
    )
    return Grid("", lines)


def _side_by_side(grids: dict[str, Grid], unknown: Grid | None) -> Block:
    """Ears that are alike are given once. The `unknown` grid gets question marks."""
    ears: dict[str, dict[tuple[str, str], list[str]]] = {}
    for name, grid in grids.items():
        for ear, speech, *cells in grid.rows:
            ears.setdefault(ear, {})[name, speech] = cells
    groups = [(ear.lower(), f"{ear} ear") for ear in ears]
    if ears.get("Left") == ears.get("Right"):
        ears, groups = {"Both": ears["Right"]}, [("text", "Both ears")]

    rows = [["", "kHz", *_KHZ * len(ears)]]
    for name, grid in grids.items():
        for at, speech in enumerate(dict.fromkeys(speech for _, speech, _ in grid.lines)):
            label = _SHORTER.get(speech, speech.replace("(", "").removesuffix(" dB)"))
            cells = [cell for ear in ears.values() for cell in ear.get((name, speech), _BLANK)]
            blank = "?" if grid is unknown else ""
            rows.append(["" if at else name, label, *(cell or blank for cell in cells)])
    return numbers(rows, labels=2, groups=groups)
