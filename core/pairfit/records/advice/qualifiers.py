"""Whatever qualifies the advice: each a short sentence, with its remedy where there is one."""

from dataclasses import dataclass
from math import inf
from typing import Literal

from pairfit.audibility.speech_map import audibility_cost
from pairfit.records.advice.calibration import calibration_kind, is_uncalibrated
from pairfit.records.advice.output_limit import NEEDS_CALIBRATING, NEEDS_MEASURING, output_sentence
from pairfit.records.advice.recommendation import LIKELY, chosen, is_promising, shown, verdict
from pairfit.records.advice.too_loud import binding_presses, still_too_loud
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL

Remedy = Literal["check", "discomfort", "calibrate", "balance", "adjust", "targets"]

_OUTPUT_REMEDIES: dict[str, Remedy] = {
    NEEDS_MEASURING: "discomfort",
    NEEDS_CALIBRATING: "calibrate",
}


@dataclass(frozen=True)
class Qualifier:
    text: str
    remedy: Remedy | None = None
    is_warning: bool = True
    """Otherwise it is only worth knowing."""


def qualifiers(record: SessionRecord) -> list[Qualifier]:
    """All of them, those on the listener's comfort first."""
    return [*conditions(record), *_unchecked(record), *_unanswered(record), *doubts(record)]


def conditions(record: SessionRecord) -> list[Qualifier]:
    """Those that the advice is never given without."""
    found, plan = [], record.plan
    if ears := still_too_loud(record, record.recommended):
        where = "both ears" if len(ears) > 1 else f"the {ears[0]} ear"
        why = "turn it down" if record.by_hand else "the aid, or a band left alone, allows no less"
        text = f"In {where} the setting is still as loud as one that was too loud: {why}."
        found.append(Qualifier(text, "adjust" if record.by_hand else None))
    if text := output_sentence(record):
        found.append(Qualifier(text, _OUTPUT_REMEDIES.get(text, "targets")))
    if not plan.is_audible(record.recommended):
        if record.by_hand and plan.is_audible(plan.prescribed):
            found.append(Qualifier("The adjustment leaves too little speech audible.", "adjust"))
        else:
            found.append(Qualifier("The limit on loudness leaves too little speech audible."))
    if _keeps_whole_floor(record):
        found += _audibility_cost(record)
    if record.is_balance_due:
        found.append(Qualifier("Each ear was fitted alone: check the balance.", "balance"))
    return found


def doubts(record: SessionRecord) -> list[Qualifier]:
    """What a clinician should know of how the result came about."""
    plan, found = record.plan, []
    if record.simulated:
        found.append(Qualifier("A simulated listener gave these answers."))
    if asked := {"clarity": "clearer", "comfort": "more comfortable"}.get(plan.question):
        found.append(_note(f"The client was asked which was {asked}, not which was better."))
    if record.trials and is_uncalibrated(record):
        found.append(Qualifier("Uncalibrated: the levels were assumed, not measured.", "calibrate"))
    if calibration_kind(record) == "estimated":
        found.append(_note("Levels were estimated from the client's thresholds, not measured."))
    if not _keeps_whole_floor(record):
        found += _audibility_cost(record)
    if _has_unheard_ratios(record):
        text = "Only soft speech was compared. Listen to loud speech before using the new ratios."
        found.append(Qualifier(text, "adjust"))
    if binding_presses(record) and _is_quieter_than_all_compared(record):
        found.append(_note("Every setting compared was too loud, so this has less gain than any."))
    if withdrawn := [press for press in record.ended_presses if press.ending == "withdrawn"]:
        times = ", ".join(f"{press.at:%H:%M}" for press in withdrawn)
        found.append(_note(f"Too loud was withdrawn as a mistake (pressed at {times})."))
    return found


def _note(text: str) -> Qualifier:
    return Qualifier(text, is_warning=False)


def _unchecked(record: SessionRecord) -> list[Qualifier]:
    """Where the preference check could still change the advice, or its certainty."""
    if record.by_hand or record.preference:
        return []
    if verdict(record) == LIKELY:
        return [Qualifier("No blind check has confirmed this yet.", "check")]
    if is_promising(record):
        return [Qualifier("A blind check could still show that a change is better.", "check")]
    return []


def _unanswered(record: SessionRecord) -> list[Qualifier]:
    """A return visit's complaint, where the advice changes nothing for it."""
    plan = record.plan
    is_unchanged = bool(record.history) and record.recommended == plan.prescribed
    if plan.search.complaint and is_unchanged:
        text = f"No change was shown to help with the complaint “{plan.search.complaint}”."
        return [Qualifier(text, "adjust")]
    return []


def _keeps_whole_floor(record: SessionRecord) -> bool:
    """Where the floor has held, a fall in the SII is a price that the advice itself states."""
    plan = record.plan
    return bool(plan.aid) and not plan.allow_less_audible and plan.is_audible(record.recommended)


def _audibility_cost(record: SessionRecord) -> list[Qualifier]:
    plan, name = record.plan, list(shown(record))[-1]
    text = audibility_cost(plan.prescribed, record.recommended, plan.audiogram, name)
    return [Qualifier(text, "adjust")] if text else []


def _has_unheard_ratios(record: SessionRecord) -> bool:
    """Whether the ratios changed, though no pair played above the compression threshold."""
    baseline = record.plan.prescribed
    loudest_db_spl = max((pair.level_db_spl for pair, _ in record.history), default=inf)
    is_changed = record.by_hand is None and (chosen(record).ratios != baseline.ratios).any()
    return bool(is_changed and loudest_db_spl <= baseline.threshold_db_spl.min())


def _is_quieter_than_all_compared(record: SessionRecord) -> bool:
    baseline, search, best = record.plan.prescribed, record.plan.search, record.personalised
    if record.recommended != best:
        return False
    if search.candidates:
        return best not in (baseline, *search.candidates)
    turns_about_average = search.kind.varies_gain and search.pivot == "average speech"
    level_db_spl = AVERAGE_SPEECH_DB_SPL if turns_about_average else 0
    less_db = baseline.gain_table(level_db_spl) - best.gain_table(level_db_spl)
    return bool(less_db.max() > search.max_gain_change_db * search.kind.varies_gain + 0.05)
