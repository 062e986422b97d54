from dataclasses import replace

import numpy as np
import pytest

from pairfit import Aid, Audiogram, Fitting
from pairfit.audibility.floor import Floor, no_worse_than_unaided
from pairfit.audibility.sii import aided_sii
from pairfit.records.advice.sentences import advice, cautions
from pairfit.records.record import Plan, SessionRecord
from pairfit.sound.fitting import UNAIDED

UNEQUAL = Audiogram(
    {250: 30, 1000: 45, 2000: 55, 4000: 65}, {250: 10, 1000: 15, 2000: 30, 4000: 40}
)
BASELINE = Fitting([[8, 15, 22, 26, 26], [0, 2, 6, 12, 14]], 1.3, 50)


@pytest.mark.parametrize("max_drop", [0.1, None])
def test_many_settings_are_judged_as_each_would_be_alone(max_drop):
    changes_db = np.random.default_rng(0).normal(-4, 5, (200, 2, 5))
    soft_db, ratios, knees = BASELINE.soft_gains_db + changes_db, BASELINE.ratios, 50.0
    expected = []
    for each in soft_db:
        soft, average = (aided_sii(Fitting(each, ratios, knees), UNEQUAL, db) for db in (50, 65))
        expected.append(
            (soft >= aided_sii(UNAIDED, UNEQUAL, 50) - 0.005).all()
            and (average >= aided_sii(UNAIDED, UNEQUAL, 65) - 0.005).all()
            and (not max_drop or (average >= aided_sii(BASELINE, UNEQUAL, 65) - 0.1).all())
        )
    assert Floor(UNEQUAL, max_drop).holds(BASELINE, soft_db, ratios, knees).tolist() == expected
    assert 20 < sum(expected) < 180


def test_a_baseline_is_never_under_its_own_floor():
    quiet = Fitting(-10, 1)
    for fitting, is_allowed in (quiet, True), (Fitting(-11, 1), False):
        tables = fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl
        assert Floor(UNEQUAL).holds(quiet, *tables) == is_allowed


def test_a_plan_lifts_only_the_ear_that_would_hear_less_than_with_no_aid():
    plugged = BASELINE.changed(soft_gains_db=[BASELINE.soft_gains_db[0], [0, -5, -12, -12, 10]])
    aid = Aid(coupling="closed")
    lifted = Plan(UNEQUAL, plugged, "typed", aid=aid).prescribed
    assert np.array_equal(lifted.gain_table()[0], aid.nearest(plugged).gain_table()[0])
    assert lifted.soft_gains_db[1, 4] == 10
    assert aid.can_deliver(lifted)
    assert no_worse_than_unaided(lifted, UNEQUAL) is lifted
    for db in (50, 65):
        assert (aided_sii(lifted, UNEQUAL, db) >= aided_sii(UNAIDED, UNEQUAL, db) - 0.005).all()


def test_the_advice_says_when_a_low_ceiling_takes_one_ear_under_the_floor():
    plan = Plan(UNEQUAL, BASELINE, "typed", aid=Aid())
    assert "audible" not in advice(SessionRecord("C1", plan))
    held_down = replace(plan, newer_ceiling_db_spl=(70, 110))
    assert "limit on loudness leaves too little" in advice(SessionRecord("C1", held_down))


@pytest.mark.parametrize(("change_db", "is_caution"), [(-2, False), (-8, True)])
def test_a_fall_in_the_sii_is_always_stated_and_under_the_floor_is_a_caution(change_db, is_caution):
    plan = Plan(UNEQUAL, BASELINE, "typed", aid=Aid())
    final = plan.aid.nearest(plan.prescribed.adjusted(gain_changes_db=change_db))
    record = SessionRecord("C1", plan, by_hand=final)
    assert ("makes less of" in " ".join(cautions(record))) == is_caution
    assert ("makes less of" in advice(record)) != is_caution
