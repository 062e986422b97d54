from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from pairfit import Aid, Audiogram, Fitting, InputError
from pairfit.records import settings
from pairfit.records.record import Plan
from pairfit.records.store import Client, Store
from pairfit.session.checks import preference_check
from pairfit.session.procedure import Session
from pairfit.session.return_visit import COMPLAINTS, return_plan
from tests.session.rig import Rig

UNEQUAL = Audiogram({250: 35, 1000: 45, 4000: 60}, {250: 30, 1000: 35, 4000: 50})
PLAN = Plan(UNEQUAL, Fitting([12, 16, 20, 24, 24], 1.4, 50), "Typed", "At work", aid=Aid())
LEFT_WITH = Fitting([[12, 16, 20, 22, 22], [10, 14, 16, 20, 20]], 1.4, 50)


def first_visit(store, plan=PLAN, final=LEFT_WITH):
    session = Session.start(store, "C1", plan, seed=0)
    session.answer(session.next_question(), "first")
    session.set_final(final)
    return session.record


@pytest.mark.parametrize(
    ("complaint", "noise", "directions"),
    [
        ("too loud", "babble", [-1, -1, -1, -1, -1]),
        ("too soft", None, [1, 1, 1, 1, 1]),
        ("boomy", "traffic", [-1, -1, 0, 0, 0]),
        ("sharp", "restaurant", [0, 0, 0, -1, -1]),
        ("unclear in noise", "babble", [-1, -1, 1, 1, 1]),
    ],
)
def test_a_complaint_is_searched_briefly_from_what_the_client_left_with(
    complaint, noise, directions
):
    last = first_visit(Store())
    session = Session.start(Store(), "C1", return_plan(last, complaint), seed=1)
    assert (session.record.plan.program, session.record.plan.aid) == ("At work", Aid())
    ideal_db = LEFT_WITH.gain_table() + 5 * np.array(directions)
    while not session.is_done():
        question = session.next_question()
        low, high = COMPLAINTS[complaint].levels_db_spl
        assert question.stimulus.scene.noise == noise
        assert low <= question.stimulus.level_db_spl <= high
        for fitting in question.fittings:
            changes_db = fitting.gain_table() - LEFT_WITH.gain_table()
            assert np.abs(changes_db) == pytest.approx(changes_db * directions, abs=1e-6)
        first, second = (np.square(f.gain_table() - ideal_db).sum() for f in question.fittings)
        session.answer(question, "first" if first < second else "second")
    session.learn()
    record = session.record
    assert len(record.trials) <= 20
    before, after = (
        np.square(each.gain_table() - ideal_db).sum() for each in (LEFT_WITH, record.personalised)
    )
    assert after < before
    assert preference_check(record).fittings == (LEFT_WITH, record.personalised)


def test_a_setting_that_was_left_under_the_floor_is_still_the_baseline():
    quiet = Fitting([0, 0, -3, -6, -6], 1)
    assert return_plan(first_visit(Store(), final=quiet), "too soft").prescribed == quiet


def test_a_complaint_that_the_aid_cannot_answer_says_so():
    no_bass = Fitting([0, 0, 15, 20, 20], 1)
    last = first_visit(Store(), replace(PLAN, aid=Aid(coupling="open")), no_bass)
    with pytest.raises(InputError, match="Nothing is left to try for “Boomy”"):
        return_plan(last, "boomy")


def test_the_visit_takes_the_newest_audiogram_and_leaves_the_usual_method():
    rig, today = Rig(), date.today()
    rig.controller.admit(Client("C1"), PLAN, today - timedelta(400))
    last = first_visit(rig.store)
    rig.store.add_audiogram("C1", today, newer := Audiogram(UNEQUAL.left, UNEQUAL.left))
    assert rig.controller.clinic.last_answered("C1") == last.id
    rig.controller.return_visit(rig.controller.left_with(last.id), "sharp", Aid(max_ratio=3))
    plan = rig.connect().check_level().controller.record.plan
    assert (plan.audiogram, plan.prescribed, plan.follows) == (newer, LEFT_WITH, last.id)
    rig.controller.start_search(plan, use_earlier=True)
    assert (plan.protocol, rig.store.recall(settings.USUAL_PROTOCOL)) == (None, None)
    rig.controller.new_program()
    assert rig.controller.record.plan.search.complaint is None


def test_a_new_program_after_it_is_one_that_the_client_lacks():
    rig = Rig()
    first_visit(rig.store, replace(PLAN, program="Speech in babble"))
    last = first_visit(rig.store, replace(PLAN, program="Speech in quiet"))
    rig.controller.return_visit(rig.controller.left_with(last.id), "sharp", Aid())
    rig.controller.new_program()
    plan = rig.controller.record.plan
    assert (plan.program, plan.scene.noise) == ("Speech in traffic", "traffic")
    assert (plan.protocol.name, plan.prescribed) == ("Quick fitting", LEFT_WITH)
