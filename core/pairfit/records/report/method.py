"""The report's few lines on how a result came about."""

from pathlib import PureWindowsPath

import numpy as np

from pairfit.records.record import SessionRecord
from pairfit.records.study.departures import CHOICE_NAMES, departures
from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.scene import SENTENCES, Scene
from pairfit.tables.numbers import number, per_ear, span
from pairfit.version import VERSION
from pairfit.wording import counted


def method_facts(record: SessionRecord) -> list[tuple[str, str]]:
    plan, fitting = record.plan, record.plan.prescribed
    compression = (
        f"Five bands, from a speech level of {span(fitting.threshold_db_spl.round())} dB SPL. "
        f"Attack {fitting.attack_ms:g} ms, release {fitting.release_ms:g} ms."
    )
    left_alone = ", ".join(BAND_NAMES[band] for band in plan.search.locked_bands)
    rows = {
        **(_search_facts(record) if record.history else {}),
        "Compression": compression,
        "Ceiling": f"{per_ear(np.array(plan.ceiling_db_spl), 0)} dB SPL (free field).",
        CHOICE_NAMES["locked_bands"]: left_alone,
    }
    return [(label, words) for label, words in rows.items() if words]


def _search_facts(record: SessionRecord) -> dict[str, str]:
    return {"Method": _method(record), "Protocol": _protocol(record), "Compared": _pairs(record)}


def _protocol(record: SessionRecord) -> str:
    if not record.plan.protocol:
        return ""
    if found := departures(record):
        return f"{record.plan.protocol}, with {counted(len(found), 'departure')}. {' '.join(found)}"
    return f"{record.plan.protocol}, followed as written."


def _method(record: SessionRecord) -> str:
    plan, kind = record.plan, record.plan.search.kind
    found = f"Paired comparisons, learned by {kind.description}."
    found += f" Evidence for the method: {kind.evidence}."
    if plan.aid and not kind.is_adaptive:
        found += " Unlike in that study, settings were held to the aid's limits."
    if record.version != VERSION:
        found += f" Recorded with pairfit {record.version}."
    return found


def _pairs(record: SessionRecord) -> str:
    plan = record.plan
    levels_db_spl = [trial.question.stimulus.level_db_spl for trial in record.trials_of(None)]
    pairs = counted(len(levels_db_spl), "pair")
    found = f"{pairs}, using {_sound(plan.scene)} at {span(levels_db_spl)} dB SPL."
    if plan.search.complaint:
        found += f" A return visit, for the complaint “{plan.search.complaint}”."
    if plan.ear_by_ear:
        found += " The ears were taken one at a time."
    if plan.aid and plan.allow_less_audible:
        found += " Settings that leave less speech audible were allowed."
    return found


def _sound(scene: Scene) -> str:
    speech = "synthetic sentences" if scene.speech == SENTENCES else "recorded speech"
    noise = PureWindowsPath(scene.noise or "").stem
    if not scene.speech:
        return noise
    return f"{speech} in {f'{noise} ({number(scene.snr_db)} dB SNR)' if noise else 'quiet'}"
