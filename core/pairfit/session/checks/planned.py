"""The checks of a session's protocol, set up as it says."""

from pairfit.arguments import checked
from pairfit.errors import InputError
from pairfit.records.record import SessionRecord
from pairfit.records.trials import WORD_TASKS, Check, Task
from pairfit.session.checks import digit_check, preference_check, word_check
from pairfit.session.checks.own_digits import with_digits
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.scene import DIGITS, WORDS


@checked
def planned_check(record: SessionRecord, task: Task) -> Check:
    """The check for this task, with the choices of the session's protocol."""
    protocol = record.plan.protocol
    planned = protocol and protocol.condition.check_of(task)
    if not planned:
        raise InputError(f"This session's protocol has no check {task[:40]!r}.")
    if task == "preference":
        return preference_check(record)
    if task in WORD_TASKS:
        return word_check(record, task, planned.speech or WORDS, planned.level_db_spl)
    check = digit_check(
        planned.fitting_for(record),
        planned.level_db_spl or AVERAGE_SPEECH_DB_SPL,
        planned.normal_srt_db,
    )
    return with_digits(check, planned.speech or DIGITS)
