"""Which steps of a fitting are done, and whether a session is over."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from pairfit.records.record import SessionRecord
from pairfit.session.view import View

Result = tuple[object, ...]
"""What a report rests on. Once that changes, a saved report is out of date."""


class StepsDone(NamedTuple):
    """In the order of the steps."""

    client: bool = False
    sound: bool = False
    compare: bool = False
    """To the last pair, or until the clinician went on to check its result."""
    check: bool = False
    results: bool = False


def result_of(record: SessionRecord) -> Result:
    adjustments = record.by_hand, record.achieved, record.too_loud
    return record.id, record.plan, len(record.trials), *adjustments


def steps_done(view: View, reported: Collection[Result] = ()) -> StepsDone:
    """The records do not say which results have been `reported`, so the caller does."""
    if (record := view.record) is None:
        return StepsDone()
    checks = [check for check in range(len(record.checks)) if record.kind_of(check).compares]
    return StepsDone(
        client=True,
        sound=view.connection.checked,
        compare=view.search_progress.is_done or bool(checks),
        check=any(record.is_current(check) and record.is_finished(check) for check in checks),
        results=result_of(record) in reported,
    )


def is_over(view: View, today: date) -> bool:
    """Whether the open session is from an earlier day, and was not left part-way."""
    if (record := view.record) is None:
        return False
    if not record.trials:
        return record.started_at.astimezone().date() < today
    last = record.trials[-1]
    check = last.question.check
    is_finished = steps_done(view).compare if check is None else record.is_finished(check)
    return is_finished and last.answered_at.astimezone().date() < today
