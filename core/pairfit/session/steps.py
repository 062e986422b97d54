"""Which steps of a fitting are done, and whether a session is over."""

from datetime import date
from typing import NamedTuple

from pairfit.session.view import View


class StepsDone(NamedTuple):
    """In the order of the steps. The last, Results, is there to be read, and is never done."""

    client: bool = False
    sound: bool = False
    compare: bool = False
    """To the last pair, or until the clinician went on to check its result."""
    check: bool = False


def steps_done(view: View) -> StepsDone:
    if (record := view.record) is None:
        return StepsDone()
    checks = [check for check in range(len(record.checks)) if record.kind_of(check).compares]
    return StepsDone(
        client=True,
        sound=view.connection.checked,
        compare=view.search_progress.is_done or bool(checks),
        check=any(record.is_current(check) and record.is_finished(check) for check in checks),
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
