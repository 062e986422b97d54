"""A session's result in sentences, the same in the window, the terminal and every export."""

from math import floor

from pairfit.outcomes.preference import Preference
from pairfit.records.advice.calibration import NOTHING_ANSWERED, is_uncalibrated
from pairfit.records.advice.plain_words import NO_CHANGE, what_changed
from pairfit.records.advice.qualifiers import conditions, doubts
from pairfit.records.advice.recommendation import (
    CONFIRMED,
    KEEP,
    is_promising,
    is_turned_down,
    lost_checks,
    search_advice,
    settings,
    verdict,
)
from pairfit.records.checks import RUNS
from pairfit.records.record import SessionRecord
from pairfit.records.trials import TASK_NAMES, Task
from pairfit.wording import counted

PAIRS = 10
"""Expected wins are told as so many of this number."""


def advice(record: SessionRecord) -> str:
    """Which setting to use, how it differs and why, as one paragraph."""
    change = what_changed(record)
    parts = [f"{headline(record)}.", "" if change == NO_CHANGE else change, evidence(record)]
    return " ".join(filter(None, [*parts, *(each.text for each in conditions(record))]))


def headline(record: SessionRecord) -> str:
    """Which setting to use. It has no full stop."""
    if record.by_hand == record.plan.prescribed:
        return "Use the baseline, as chosen by hand"
    if record.by_hand == record.personalised:
        return "Use the personalised setting, as chosen by hand"
    if record.by_hand:
        how = "balanced" if record.by_hand == record.centred else "adjusted"
        return f"Use the setting that was {how} by hand"
    found = verdict(record)
    turned_down = ", turned down because it was too loud" if is_turned_down(record) else ""
    if found == KEEP:
        by_hand = ", as adjusted by hand" if record.plan.adjusted_from else ""
        return f"Keep the baseline{by_hand}{turned_down}"
    certainty = ": confirmed blind" if found == CONFIRMED else ": likely better"
    return f"Change to the personalised setting{turned_down or certainty}"


def evidence(record: SessionRecord) -> str:
    """What the headline rests on."""
    found, check = verdict(record), record.preference
    if record.by_hand:  # The clinician may also pick a tested setting, against the evidence.
        if record.by_hand in settings(record).values():
            return f"The search and checks said: {found}."
        return "No check has tested it with this adjustment."
    if found == KEEP:
        return why_keep(record)
    blind = f"won {_blind_wins(check)}" if check else ""
    if found == CONFIRMED:
        text = f"It {blind} against the baseline."
    else:
        text = f"After {_pairs(record)}, it is {expectation(record)}."
        text += f" It {blind}, too few to confirm that." if check else ""
    if is_turned_down(record):
        text += " That was before it was turned down."
    names = {fitting: name for name, fitting in record.plan.search.named_candidates.items()}
    if record.personalised in names:
        text += f" In the list it is {names[record.personalised]}."
    return text


def expected_wins(record: SessionRecord) -> int:
    """In `PAIRS` blind pairs against the baseline. It is rounded down, so as not to flatter."""
    return floor(PAIRS * search_advice(record).win_share)


def expectation(record: SessionRecord) -> str:
    """A claim that the blind check can test."""
    return f"expected to win {expected_wins(record)} of {PAIRS} pairs against the baseline"


def why_keep(record: SessionRecord) -> str:
    if not (record.belief and record.belief.answers):
        is_waiting = bool(record.trials_of(None))
        return (
            "The result is still being worked out." if is_waiting else "No pairs have been judged."
        )
    if record.personalised == record.plan.prescribed:
        return f"After {_pairs(record)}, no other setting seems better."
    if lost := lost_checks(record):
        checks = ", ".join(TASK_NAMES[task].lower() for task in lost)
        return f"It beat the personalised setting ({checks})."
    if (check := record.preference) and not check.decided:
        return f"The client preferred neither setting in any of {check.pairs} blind pairs."
    if check:
        return (
            f"The personalised setting won only {_blind_wins(check)}, too few to show that it is "
            "better."
        )
    is_ahead = is_promising(record)
    why = "the answers could still be chance" if is_ahead else f"it is {expectation(record)}"
    return f"After {_pairs(record)}, the evidence for the personalised setting is too weak: {why}."


def _blind_wins(check: Preference) -> str:
    ties = f" ({check.same} tied)" if check.same else ""
    return f"{check.personalised} of {counted(check.pairs, 'blind pair')}{ties}"


def _pairs(record: SessionRecord) -> str:
    return counted(record.belief.answers if record.belief else 0, "pair")


def cautions(record: SessionRecord) -> list[str]:
    """What a clinician should know before using the result, beyond what `advice` says."""
    return [each.text for each in doubts(record)]


def warnings(record: SessionRecord) -> list[str]:
    """The cautions, for a file that has no other place for the state of calibration."""
    found = cautions(record)
    if is_uncalibrated(record) and not record.trials:
        found.append(f"{NOTHING_ANSWERED}.")
    return found


def check_result(record: SessionRecord, task: Task) -> str | None:
    """A finished test's result, or how far an unfinished one has come."""
    check = record.latest_check(task)
    if not RUNS[task].compares and (threshold := record.digit_threshold):
        return str(threshold)
    if check is None:
        return None
    run = record.run(check)
    if not run.is_finished:
        return f"Not finished ({run.progress.answers} done)."
    return run.summary + _repeats(record, check)


def _repeats(record: SessionRecord, check: int) -> str:
    """A test that is run again until it passes proves less than its p-value says."""
    latest = record.checks[check]
    earlier = sum(
        (each.task, each.fittings) == (latest.task, latest.fittings) and record.is_finished(at)
        for at, each in enumerate(record.checks[:check])
    )
    return f" This is attempt {earlier + 1}; only the last counts here." if earlier else ""


def check_results(record: SessionRecord) -> dict[str, str]:
    results = {name: check_result(record, task) for task, name in TASK_NAMES.items()}
    return {name: text for name, text in results.items() if text}
