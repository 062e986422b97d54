"""Who has done what under a protocol."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pairfit.records.advice.standing import baseline_leads
from pairfit.records.checks import RUNS
from pairfit.records.checks.preference import telling_levels_db_spl
from pairfit.records.checks.words import differ_at, word_level_db_spl
from pairfit.records.record import SessionRecord
from pairfit.records.study.departures import departures
from pairfit.records.trials import TASK_NAMES, Task
from pairfit.wording import counted

NOT_BEGUN = "Not begun"
ONLY_CONDITION = "Session"


@dataclass(frozen=True)
class Participant:
    client: str
    states: dict[str, str]
    """By condition, how far their latest session of it has come."""
    departures: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """A participant or, where the protocol has no conditions, a session."""

    cells: tuple[str, ...]
    departures: tuple[str, ...]
    is_finished: bool


@dataclass(frozen=True)
class Roster:
    conditions: tuple[str, ...] = ()
    participants: tuple[Participant, ...] = ()
    lines: tuple[Line, ...] = ()

    @property
    def table(self) -> list[list[str]]:
        """With its header. Conditions are numbered in the order that the participant was given."""
        header = ["Client", *(self.conditions or ("Date", "Program", "State")), "Departures"]
        return [header, *([*each.cells, str(len(each.departures))] for each in self.lines)]

    def __str__(self) -> str:
        if not self.lines:
            return "No client has begun it yet."
        clients = counted(len(self.participants), "client")
        what = "Participants" if self.conditions else f"Sessions of {clients}"
        finished = sum(each.is_finished for each in self.lines)
        return f"{what}: {len(self.lines)} begun, {finished} finished."


def roster_of(records: Iterable[SessionRecord], conditions: Sequence[str] = ()) -> Roster:
    """Of the sessions of one protocol."""
    by_client: dict[str, list[SessionRecord]] = {}
    names = dict.fromkeys(conditions)
    for record in sorted(records, key=lambda each: (natural(each.client), each.started_at)):
        assert record.plan.protocol
        by_client.setdefault(record.client, []).append(record)
        names |= dict.fromkeys(record.plan.protocol.order or [ONLY_CONDITION])
    columns = () if set(names) <= {ONLY_CONDITION} else tuple(names)
    participants, lines = [], []
    for client, own in by_client.items():
        sessions = list(map(_session_line, own))
        found = tuple(text for each in sessions for text in each.departures)
        latest = {condition_of(record) or ONLY_CONDITION: record for record in own}
        states = {name: state_of(latest[name]) if name in latest else NOT_BEGUN for name in columns}
        participants.append(participant := Participant(client, states, found))
        lines += [_participant_line(participant, own[0], latest)] if columns else sessions
    return Roster(columns, tuple(participants), tuple(lines))


def condition_of(record: SessionRecord) -> str:
    """Empty unless the session's protocol has several."""
    protocol = record.plan.protocol
    return protocol.condition.name if protocol and protocol.order else ""


def is_searched(record: SessionRecord) -> bool:
    """Whether the search came to its end, or the clinician went on to test its result."""
    has_moved_on = any(RUNS[check.task].compares for check in record.checks)
    return has_moved_on or bool(record.belief and record.belief.done and record.is_learned)


def checks_due(record: SessionRecord) -> list[Task]:
    """Those of the protocol that are not finished and can be done, in their order."""
    due = []
    for planned in record.plan.protocol.condition.checks if record.plan.protocol else ():
        run = record.latest_check(planned.task)
        is_finished = run is not None and record.is_finished(run)
        if not is_finished and _can_be_done(record, planned.task, planned.level_db_spl):
            due.append(planned.task)
    return due


def needs_no_check(record: SessionRecord) -> bool:
    """A check that is there only to confirm a change is idle where the baseline leads.

    A study checks every result, or its figures would flatter the method.
    """
    protocol = record.plan.protocol
    if protocol and protocol.is_study:
        return False
    idle = ["preference"] if protocol and protocol.condition.stops_early else []
    return record.is_learned and baseline_leads(record) and checks_due(record) in ([], idle)


def is_complete(record: SessionRecord) -> bool:
    return is_searched(record) and (not checks_due(record) or needs_no_check(record))


def state_of(record: SessionRecord) -> str:
    if not is_searched(record):
        return f"Pairs so far: {len(record.trials_of(None))}"
    if not is_complete(record):
        return f"To do: {', '.join(TASK_NAMES[task].lower() for task in checks_due(record))}"
    return f"Done {record.trials[-1].answered_at.date()}"


def natural(code: str) -> tuple[str, str]:
    """An order in which S2 comes before S10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), code.casefold()), code


def _can_be_done(record: SessionRecord, task: Task, level_db_spl: float | None) -> bool:
    """Two settings that sound alike cannot be tested against each other."""
    if not RUNS[task].compares or not record.is_learned:
        return True
    if record.personalised == record.plan.prescribed or not len(telling_levels_db_spl(record)):
        return False
    return task == "preference" or differ_at(record, level_db_spl or word_level_db_spl(record))


def _session_line(record: SessionRecord) -> Line:
    name = condition_of(record)
    return Line(
        (record.client, str(record.started_at.date()), record.plan.program, state_of(record)),
        tuple(f"{name}: {text}" if name else text for text in departures(record)),
        is_complete(record),
    )


def _participant_line(
    participant: Participant, first: SessionRecord, latest: dict[str, SessionRecord]
) -> Line:
    assert first.plan.protocol
    order = first.plan.protocol.order
    places = {name: f"{at}. " for at, name in enumerate(order, start=1)}
    cells = (places.get(name, "") + state for name, state in participant.states.items())
    return Line(
        (participant.client, *cells),
        participant.departures,
        set(order) <= set(latest) and all(map(is_complete, latest.values())),
    )
