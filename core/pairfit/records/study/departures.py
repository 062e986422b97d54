"""Where a session has left its protocol. All of it follows from the record."""

from dataclasses import replace
from typing import Any

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError, require
from pairfit.records.plan import Plan
from pairfit.records.protocol import Condition, PlannedCheck
from pairfit.records.record import SessionRecord
from pairfit.records.trials import TASK_NAMES, WORD_TASKS, Check
from pairfit.search.levels import playing_levels_db_spl
from pairfit.search.spaces import space_of
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, BAND_NAMES
from pairfit.sound.scene import DIGITS, WORDS
from pairfit.tables.numbers import span

CHOICE_NAMES = {
    "method": "Method",
    "space": "Settings searched",
    "question": "Question",
    "speech": "Speech",
    "noise": "Background",
    "snr_db": "SNR, dB",
    "levels_db_spl": "Levels, dB SPL",
    "pause_s": "Pause, s",
    "scales": "Each ratio multiplied by",
    "trajectories": "Rounds",
    "pairs_per_trajectory": "Pairs between breaks",
    "max_gain_change_db": "Gain change, dB",
    "max_ratio": "Highest ratio",
    "locked_bands": "Bands left alone",
    "ear_by_ear": "One ear at a time",
    "allow_less_audible": "Less audibility allowed",
    "settings": "Listed settings",
}
_IN_WORDS = {
    "method": {"mlirl": "published", "adaptive": "adaptive"},
    "space": {"paper": "ratios only", "wide": "gains and ratios", "list": "your own list"},
}


@checked
def departures(record: SessionRecord) -> list[str]:
    """A sentence for each. A session without a protocol has none."""
    if record.plan.protocol is None:
        return []
    return [
        *planned_departures(record.plan),
        *_of_loudness(record),
        *_of_search(record),
        *_of_checks(record, record.plan.protocol.condition),
    ]


def planned_departures(plan: Plan) -> list[str]:
    """Those that are known before the first pair."""
    if (protocol := plan.protocol) is None:
        return []
    condition = protocol.condition
    found = [_of_choice(key, *both) for key, both in changed_choices(plan).items()]
    if condition.ear_by_ear and len(plan.aided_ears) == 1:
        found.append("One ear is aided, so the ears were not taken in turn.")
    if plan.search.earlier and not condition.use_earlier:
        found.append("The search started from the client's earlier results.")
    if plan.adjusted_from:
        found.append("The baseline was adjusted by hand.")
    try:
        found += _of_limits(plan)
    except InputError as error:  # Too few of a list are left to compare.
        found.append(str(error))
    if protocol.order and condition.name in protocol.earlier:
        found.append("This condition was begun again.")
    elif protocol.order and (due := protocol.order.index(condition.name) + 1) != protocol.period:
        found.append(f"This condition came in place {protocol.period}, not {due}.")
    return found


def changed_choices(plan: Plan) -> dict[str, tuple[Any, Any]]:
    """By key, the plan's choice and its protocol's, where they differ and the choice matters."""
    if plan.protocol is None:
        return {}
    chosen, fixed = Condition.of(plan), Condition.of(plan.protocol.condition.applied_to(plan))
    is_idle = {
        "snr_db": not (plan.scene.speech and plan.scene.noise),
        "scales": plan.search.space != "paper",
        "trajectories": plan.search.kind.is_adaptive,
        "max_gain_change_db": plan.search.space != "wide",
        "allow_less_audible": plan.aid is None,
    }
    both = {key: (getattr(chosen, key), getattr(fixed, key)) for key in CHOICE_NAMES}
    return {key: two for key, two in both.items() if two[0] != two[1] and not is_idle.get(key)}


def as_condition(plan: Plan, use_earlier: bool) -> Condition:
    """A plan's choices, with its protocol's checks. A list of changes stays one."""
    condition = Condition.of(plan, use_earlier=use_earlier)
    if plan.protocol is None:
        return condition
    own = plan.protocol.condition
    settings = condition.settings if "settings" in changed_choices(plan) else own.settings
    is_same_method = own.method == condition.method
    checks = (each if is_same_method else replace(each, stops_early=None) for each in own.checks)
    return replace(condition, settings=settings, checks=tuple(checks))


def require_within_lock(plan: Plan) -> None:
    """Under a locked protocol, the levels may come down and nothing else may change."""
    if plan.protocol is None or not plan.protocol.locked:
        return
    changed = changed_choices(plan)
    if levels := changed.get("levels_db_spl"):
        chosen, fixed = levels
        if np.less_equal(chosen, fixed).all():
            del changed["levels_db_spl"]
    names = [CHOICE_NAMES[key] for key in changed]
    if plan.search.earlier and not plan.protocol.condition.use_earlier:
        names.append("Starting from earlier results")
    listed = "; ".join(names)
    require(not names, f"“{plan.protocol.name}” is locked, so this cannot change: {listed}.")


def _of_choice(key: str, *both: Any) -> str:
    if isinstance(both[0], bool):
        return f"{CHOICE_NAMES[key]}: turned {'on' if both[0] else 'off'}."
    chosen, fixed = (_choice_in_words(key, each) for each in both)
    difference = "not the protocol's own" if chosen == fixed else f"{chosen}, not {fixed}"
    return f"{CHOICE_NAMES[key]}: {difference}."


def _choice_in_words(key: str, value: Any) -> str:
    if key in _IN_WORDS:
        return _IN_WORDS[key][value]
    if key == "levels_db_spl":
        return span(value)
    if key == "locked_bands":  # A condition counts them from 1.
        return _shown(tuple(BAND_NAMES[band - 1] for band in value))
    return _shown(value)


def _of_limits(plan: Plan) -> list[str]:
    found = []
    if _is_narrowed_by_aid(plan):
        found.append("The aid's limits changed the settings that were compared.")
    highest_db_spl = playing_levels_db_spl(plan.prescribed, plan.search)[-1]
    if highest_db_spl < plan.search.level_range_db_spl[1]:
        found.append(f"The ceiling or the device held the level to {highest_db_spl:g} dB SPL.")
    return found


def _is_narrowed_by_aid(plan: Plan) -> bool:
    """The wide space is by design whatever the aid delivers. The others name their settings."""
    if plan.aid is None or plan.search.space == "wide":
        return False
    free = replace(plan, aid=None, search=replace(plan.search, aid=None, floor=None))
    free = replace(free, prescribed=plan.unlimited or plan.prescribed, ear_by_ear=False)
    held, whole = (space_of(each.prescribed, each.search).survey for each in (plan, free))
    return held.shape != whole.shape or not np.allclose(held, whole)


def _of_loudness(record: SessionRecord) -> list[str]:
    """From what played, since the levels may be changed and changed back."""
    assert record.plan.protocol
    found = []
    if any(press.ending != "withdrawn" for press in (*record.too_loud, *record.ended_presses)):
        found.append("After Too loud, nothing as loud was played.")
    low, high = record.plan.protocol.condition.applied_to(record.plan).search.level_range_db_spl
    pairs = [trial.question for trial in record.trials if len(trial.question.fittings) == 2]
    levels = [question.stimulus.level_db_spl for question in pairs]
    if outside := [level for level in levels if not low <= level <= high]:
        found.append(
            f"Pairs outside the protocol's levels: {len(outside)}, at {span(outside)} dB SPL."
        )
    return found


def _of_search(record: SessionRecord) -> list[str]:
    search, pairs = record.plan.search, len(record.trials_of(None))
    if not search.kind.is_adaptive and pairs > search.expected_pairs * len(record.plan.searches):
        return [f"The search went on past its end, to {pairs} pairs."]
    has_moved_on = any(record.kind_of(at).compares for at in range(len(record.checks)))
    if has_moved_on and record.belief and record.is_learned and not record.belief.done:
        return [f"The search was stopped before its end, after {pairs} pairs."]
    return []


def _of_checks(record: SessionRecord, condition: Condition) -> list[str]:
    runs = [at for at in range(len(record.checks)) if record.trials_of(at)]
    tasks = [record.checks[at].task for at in runs]
    begun, planned = list(dict.fromkeys(tasks)), [check.task for check in condition.checks]
    found = [f"{TASK_NAMES[task]}: not in the protocol." for task in begun if task not in planned]
    found += [
        f"{TASK_NAMES[task]}: begun {tasks.count(task)} times."
        for task in planned
        if tasks.count(task) > 1
    ]
    in_turn = [task for task in begun if task in planned]
    if in_turn != [task for task in planned if task in begun]:
        order = ", ".join(TASK_NAMES[task].lower() for task in in_turn)
        found.append(f"The checks came in another order: {order}.")
    for at in runs:
        check = record.checks[at]
        if wanted := condition.check_of(check.task):
            name = TASK_NAMES[check.task]
            found += [f"{name}: {text}." for text in _of_check(record, check, wanted)]
    return list(dict.fromkeys(found))


def _of_check(record: SessionRecord, check: Check, wanted: PlannedCheck) -> list[str]:
    assert record.plan.protocol
    found = []
    if check.task == "preference":
        if check.stops_early != record.plan.protocol.condition.stops_early:
            found.append("free to stop early" if check.stops_early else "not free to stop early")
        return found
    is_words = check.task in WORD_TASKS
    level_db_spl = wanted.level_db_spl or (None if is_words else AVERAGE_SPEECH_DB_SPL)
    if level_db_spl and check.level_db_spl != level_db_spl:
        found.append(f"at {check.level_db_spl:g} dB SPL, not {level_db_spl:g}")
    if check.scene.speech != (wanted.speech or (WORDS if is_words else DIGITS)):
        found.append("with other recordings")
    if not is_words:
        if check.fittings != (wanted.fitting_for(record),):
            found.append("through another setting")
        if wanted.normal_srt_db not in (None, check.normal_srt_db):
            found.append("with another normal threshold")
    return found


def _shown(value: Any) -> str:
    """Recordings go unnamed, since a folder can be named after a person."""
    if value is None or value == ():
        return "none"
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    if isinstance(value, str):
        return "own recordings" if "/" in value or "\\" in value else value
    return f"{value:g}" if isinstance(value, int | float) else str(value.name)
