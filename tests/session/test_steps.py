"""Which steps are done, and which session the application opens with."""

from datetime import date, timedelta

import pytest

from pairfit.session import checks
from pairfit.session.procedure import Session
from pairfit.session.steps import StepsDone, result_of, steps_done
from tests.session.rig import PLAN, Rig, answer_pairs, learned_session


def done(rig, session):
    rig.controller.open(session)
    return steps_done(rig.controller.view())


def test_each_step_is_done_only_at_its_end():
    rig = Rig()
    assert done(rig, None) == StepsDone()
    session = Session.start(rig.store, "C1", PLAN)
    answer_pairs(session, 2)
    session.add_check(checks.digit_check(PLAN.prescribed))
    assert done(rig, session) == StepsDone(client=True)
    session = learned_session(rig.store)
    assert done(rig, session) == StepsDone(client=True, compare=True)
    check = session.add_check(checks.preference_check(session.record))
    while not session.is_done(check):
        assert not steps_done(rig.controller.view()).check
        session.answer(session.next_question(check), "first")
    rig.connect().check_level()
    view = rig.controller.view()
    assert steps_done(view) == StepsDone(True, True, True, True, results=False)
    assert all(steps_done(view, [result_of(view.record)]))


def part_way(store):
    session = Session.start(store, "C1", PLAN)
    answer_pairs(session, 2)
    return session


def in_a_check(store):
    session = learned_session(store)
    check = session.add_check(checks.preference_check(session.record))
    session.answer(session.next_question(check), "first")
    return session


@pytest.mark.parametrize(
    ("make", "opens_tomorrow"),
    [
        (lambda store: Session.start(store, "C1", PLAN), False),
        (part_way, True),
        (learned_session, False),
        (in_a_check, True),
    ],
)
def test_only_unfinished_work_is_opened_on_a_later_day(make, opens_tomorrow, monkeypatch):
    rig = Rig()
    rig.controller.open(make(rig.store))
    rig.controller.resume()
    assert rig.controller.record

    class Tomorrow(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(1)

    monkeypatch.setattr("pairfit.session.controller.date", Tomorrow)
    assert rig.controller.resume() == opens_tomorrow
    assert bool(rig.controller.record) == opens_tomorrow
    assert rig.store.sessions("C1")
