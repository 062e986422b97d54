"""Whichever way the advice was reached, it is not what the listener found too loud."""

from dataclasses import replace

import pytest

from pairfit import Aid, Audiogram, prescribe
from pairfit.loudness.reports import Press
from pairfit.records.advice.recommendation import recommended_name, verdict
from pairfit.records.advice.sentences import advice, cautions
from pairfit.records.record import Plan, SessionRecord
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.procedure import Session
from tests.records.sessions import FORECAST, checked, preferring, searched

UNEQUAL = Audiogram({250: 40, 1000: 50, 4000: 65}, {250: 25, 1000: 35, 4000: 55})
STILL = "still as loud as one that was too loud"


def plan_of(**fields):
    fields = {"aid": Aid(), "search": SearchPlan("adaptive", "wide")} | fields
    return Plan(UNEQUAL, prescribe(UNEQUAL), "PF1", **fields)


def pressed(record, fitting):
    return replace(record, too_loud=(Press(fitting, 75),))


def quieter_db(record):
    press = record.too_loud[0]
    heard, advised = press.fitting, record.recommended
    return heard.output_db_spl(press.level_db_spl) - advised.output_db_spl(press.level_db_spl)


def test_a_press_before_the_first_answer_turns_the_baseline_down():
    session = Session.start(Store(), "C", plan_of())
    baseline, question = session.record.plan.prescribed, session.next_question()
    session.report_too_loud(replace(question, fittings=(baseline.adjusted(1, -2), baseline)), 0)
    record = session.record
    assert (quieter_db(record) > 0).all()
    assert record.plan.aid.can_deliver(record.recommended)
    assert recommended_name(record) == "turned down"
    assert advice(record).startswith("Keep the baseline, turned down because it was too loud")


def test_a_check_that_refutes_the_search_does_not_bring_back_a_loud_baseline():
    record = checked(wins=(15, 15), whole=False)
    record = pressed(record, record.plan.prescribed)
    assert (verdict(record), recommended_name(record)) == ("keep the baseline", "turned down")
    assert (quieter_db(record) > 0).all()
    assert (quieter_db(record) < 1.01).all()


def test_a_press_in_a_later_program_turns_an_earlier_result_down():
    record = pressed(searched(), searched().personalised.adjusted(1, [[-3] * 5, [1] * 5]))
    changes_db = record.recommended.soft_gains_db - record.personalised.soft_gains_db
    assert changes_db.round(6).tolist() == [[-4] * 5, [0] * 5]
    assert advice(record).startswith("Change to the personalised setting, turned down")


def test_a_final_setting_stays_but_is_not_said_to_be_quiet_enough():
    final = searched().personalised.adjusted(1, [[0] * 5, [2] * 5])
    record = pressed(replace(searched(), by_hand=final), final.adjusted(1, [[1] * 5, [0] * 5]))
    assert record.recommended == final
    assert f"In the right ear the setting is {STILL}: turn it down" in advice(record)


@pytest.mark.parametrize(("less_db", "is_reached"), [(1, True), (15, False)])
def test_locked_bands_and_an_unaided_ear_are_not_turned_down(less_db, is_reached):
    search = SearchPlan("adaptive", "wide", locked_bands=(3, 4))
    plan = plan_of(aid=Aid(("left",)), search=search)
    heard = plan.prescribed.adjusted(1, [[-less_db] * 5, [0] * 5])
    record = pressed(SessionRecord("C", plan), heard)
    changes_db = record.recommended.soft_gains_db - plan.prescribed.soft_gains_db
    assert not changes_db[1].any()
    assert not changes_db[0, 3:].any()
    assert (quieter_db(record)[0] > 0) == is_reached == (STILL not in advice(record))


@pytest.mark.parametrize(("less_db", "is_outside"), [(8, False), (10, True)])
def test_a_linear_result_is_not_mistaken_for_one_below_the_search(less_db, is_outside):
    plan = plan_of(aid=None)
    gains_db = plan.prescribed.gain_table(65)[:, 0] - less_db
    record = preferring(
        plan.prescribed.changed(soft_gains_db=gains_db, ratios=1), SessionRecord("C", plan)
    )
    found = " ".join(cautions(pressed(record, plan.prescribed.adjusted(1, 6))))
    assert ("Every setting compared was too loud" in found) == is_outside


def test_a_prediction_goes_when_the_advice_turns_to_another_setting():
    record = checked(wins=(15, 15), whole=False)
    unfinished = replace(record, trials=record.trials[:-1], forecast=FORECAST)
    session = Session(Store(), pressed(unfinished, record.plan.prescribed))
    assert session.record.recommended == record.personalised
    session.update(trials=record.trials)
    assert (recommended_name(session.record), session.record.forecast) == ("turned down", None)


@pytest.mark.parametrize(("more_db", "forecast"), [(-3, None), (3, FORECAST)])
def test_a_later_programs_press_takes_away_only_a_prediction_that_it_outdates(more_db, forecast):
    store = Store()
    first = Session.start(store, "C", searched().plan)
    first.update(trials=searched().trials, belief=searched().belief, forecast=FORECAST)
    later = Session.start(store, "C", replace(searched().plan, program="Music"))
    later.add_press(Press(searched().personalised.adjusted(1, more_db), 75))
    assert store.load(first.record.id).forecast == forecast
