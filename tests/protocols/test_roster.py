"""Who has done what, where a protocol has no conditions."""

from dataclasses import replace

import pytest

from pairfit.protocols import PUBLISHED, QUICK
from pairfit.records.protocol import Assignment
from pairfit.records.record import now
from pairfit.records.study.roster import is_complete, needs_no_check, roster_of
from tests.records.sessions import checked, expected_to_lose, searched


def under(protocol, record, program="Speech in babble", locked=False):
    assignment = Assignment(protocol.name, "mark", protocol.conditions[0], locked)
    return replace(record, plan=replace(record.plan, protocol=assignment, program=program))


def test_a_later_program_does_not_hide_a_finished_one():
    first = under(QUICK, checked(whole=False))
    later = replace(under(QUICK, searched(), "Music"), started_at=now())
    roster = roster_of([first, later, under(QUICK, searched(2))])
    assert str(roster) == "Sessions of 2 clients: 3 begun, 1 finished."
    assert [(row[0], row[2], row[3][:4]) for row in roster.table[1:]] == [
        ("C-1", "Speech in babble", "Done"),
        ("C-1", "Music", "Pair"),
        ("C-2", "Speech in babble", "Pair"),
    ]


@pytest.mark.parametrize(
    ("protocol", "locked", "is_over"),
    [(QUICK, False, True), (QUICK, True, False), (PUBLISHED, False, False)],
)
def test_only_a_study_checks_a_setting_that_is_expected_to_lose(protocol, locked, is_over):
    record = under(protocol, expected_to_lose(), locked=locked)
    assert needs_no_check(record) == is_complete(record) == is_over
    assert not needs_no_check(under(protocol, searched(), locked=locked))
