"""The report's table of targets, with the right ear beside the left."""

from pairfit.records.advice.output_limit import needs_measuring
from pairfit.records.advice.target_tables import (
    BASIS,
    GREATEST_OUTPUT,
    LOUD_ON_A_VERIFIT,
    UNMEASURED_OUTPUT,
    Grid,
    target_tables,
)
from pairfit.records.record import SessionRecord
from pairfit.records.report.layout import Block, numbers, section, text
from pairfit.sound.speech_gain import FREQUENCIES_HZ

_NO_CHANGE = "No change in gain from the baseline."
_UNITS = (
    "Speech levels, real-ear output and each greatest output are in dB SPL, and the rest in dB."
)
_SHORTER = {
    GREATEST_OUTPUT: "Greatest",
    UNMEASURED_OUTPUT: "Greatest",
    LOUD_ON_A_VERIFIT: "Loud, Verifit",
}
_KHZ = [f"{hz / 1000:g}".lstrip("0") for hz in FREQUENCIES_HZ]
_BLANK = [""] * len(_KHZ)


def targets_section(record: SessionRecord) -> Block:
    """Until something has been heard, changed or measured, there is nothing to hand over."""
    tables = target_tables(record)
    has_changed = any(any(values) for *_, values in tables.changes.lines)
    if not (record.trials or has_changed or tables.miss):
        return []
    grids = {
        "Output": tables.targets["output"],
        "2 cc gain": tables.targets["coupler"],
        "Change": tables.changes if has_changed else None,
        "Miss": tables.miss,
    }
    sentences = f"{'' if has_changed else _NO_CHANGE} {tables.miss_sentence}".strip()
    unadjusted = " before its adjustment by hand" if record.plan.adjusted_from else ""
    key = [
        _UNITS,
        *(["A question mark needs measuring."] if needs_measuring(record) else []),
        *([f"A change is from the baseline{unadjusted}."] if has_changed else []),
        *(["A miss is what was achieved, less its target."] if tables.miss else []),
        BASIS,
        "Verify them on the client's own aids.",
    ]
    return section(
        "Targets for the client's aid",
        _side_by_side({name: grid for name, grid in grids.items() if grid}),
        text(" ".join(key), "small"),
        text(sentences) if sentences else [],
        may_break=tables.miss is not None,
    )


def _side_by_side(grids: dict[str, Grid]) -> Block:
    """Ears that are alike are given once."""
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
            blank = "?" if speech == UNMEASURED_OUTPUT else ""
            rows.append(["" if at else name, label, *(cell or blank for cell in cells)])
    return numbers(rows, labels=2, groups=groups)
