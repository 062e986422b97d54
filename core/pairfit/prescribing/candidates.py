"""A table of named settings to compare, such as an aid's programs or a maker's presets."""

from pathlib import Path

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError, require
from pairfit.hearing.curves import interpolate
from pairfit.hearing.formats.tabular.labels import parse_frequency
from pairfit.prescribing.measures import MeasureName
from pairfit.prescribing.responses import insertion_gains
from pairfit.prescribing.targets import follow_targets
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, BAND_CENTRES_HZ
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import band_gains_db
from pairfit.tables.cells import Rows, parse_quantity, plain, quoted, read_rows
from pairfit.units import EARS

NAME_HEADINGS = ("setting", "program", "programme", "preset", "fitting", "name")
MOST_SETTINGS = 100


@checked
def read_candidates(
    path: str | Path, baseline: Fitting, measure: MeasureName = "insertion"
) -> dict[str, Fitting]:
    """Each setting by its name. Its rows are read as targets are.

    A setting with gains at one speech level only keeps the baseline's compression.
    """
    candidates = {}
    for name, rows in _tables_by_name(read_rows(Path(path))).items():
        try:
            candidates[name] = _setting(rows, baseline, measure)
        except InputError as error:
            raise InputError(f"The setting {quoted(name)}: {error}") from None
    require(len(set(candidates.values())) > 1, "The table needs two settings that differ.")
    return candidates


def _tables_by_name(rows: Rows) -> dict[str, Rows]:
    """For each name, the table with the others' rows left empty, so that cells stay in place."""
    top, column = _name_heading(rows)
    heading = [*rows[top][:column], "", *rows[top][column + 1 :]]
    lines: dict[str, dict[int, list[str]]] = {}
    name = ""
    for at, row in enumerate(rows[top + 1 :], start=top + 1):
        values = [*row[:column], "", *row[column + 1 :]]
        if not any(values) or values == heading:
            continue
        name = plain(row[column]) or name  # A name is often merged beside its rows.
        require(bool(name), f"Row {at + 1} names no setting.")
        if all(not text or parse_quantity(text) is not None for text in values) and _is_bare(
            heading
        ):
            values[column] = f"{AVERAGE_SPEECH_DB_SPL:g} dB"
        lines.setdefault(name, {top: heading})[at] = values
        require(len(lines) <= MOST_SETTINGS, f"The table has over {MOST_SETTINGS} settings.")
    empty = [""] * len(heading)
    return {name: [own.get(at, empty) for at in range(max(own) + 1)] for name, own in lines.items()}


def _name_heading(rows: Rows) -> tuple[int, int]:
    for top, row in enumerate(rows):
        for column, text in enumerate(row):
            if text.casefold().removesuffix("s") in NAME_HEADINGS and sum(map(bool, row)) > 2:
                return top, column
    raise InputError(
        'Head the column of names "Setting", in the same row as the headings of the other columns.'
    )


def _is_bare(heading: list[str]) -> bool:
    """Whether it holds nothing but frequencies, so that the values are for average speech."""
    return all(parse_frequency(text) for text in heading if text)


def _setting(rows: Rows, baseline: Fitting, measure: MeasureName) -> Fitting:
    targets = insertion_gains(rows, measure)
    level, *others = {target.level for target in targets}
    if others or isinstance(level, str):
        fitting = follow_targets(rows, measure).fitting
        return fitting.changed(attack_ms=baseline.attack_ms, release_ms=baseline.release_ms)
    baseline_db = band_gains_db(baseline, level)[:, 0]
    changes_db = np.zeros_like(baseline_db)
    for at, ear in enumerate(EARS):
        if curve := {t.frequency_hz: t.value for t in targets if t.ear in (ear, None)}:
            changes_db[at] = interpolate(curve, BAND_CENTRES_HZ) - baseline_db[at]
    return baseline.changed(soft_gains_db=(baseline.soft_gains_db + changes_db).round(1))
