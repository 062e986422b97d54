"""A change is advised only when it is likely to be better."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

from pairfit import Aid, Fitting, start_search
from pairfit.search.levels import are_noticeable
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from tests.search.support import KINDS, SUBJECT, answer, answered, nearest_to, played

every_kind = pytest.mark.parametrize(("method", "space"), KINDS)


def finished(search, choose):
    while not search.done:
        answer(search, choose, 1)
    return search


@every_kind
def test_a_clear_preference_gets_a_change(method, space):
    search = start_search(SUBJECT, method, space)
    assert search.advice().fitting == SUBJECT
    answer(search, nearest_to(SUBJECT.adjusted(4)), 40)
    advice = search.advice()
    assert (advice.fitting, advice.reason) == (search.best(), "change is likely better")
    assert advice.win_share > 0.8
    assert advice == search.belief().advice
    assert search.win_share(SUBJECT, search.best()) == pytest.approx(1 - advice.win_share)


@every_kind
def test_whoever_likes_the_baseline_best_keeps_it(method, space):
    search = answer(start_search(SUBJECT, method, space), nearest_to(SUBJECT), 35)
    advice = search.advice()
    assert (advice.fitting, advice.is_change) == (SUBJECT, False)
    assert advice.win_share < 0.6


@every_kind
def test_whoever_presses_one_button_keeps_the_baseline(method, space):
    search = answer(start_search(SUBJECT, method, space), lambda _: "first", 30)
    assert search.advice().fitting == SUBJECT


def test_a_setting_found_earlier_can_be_judged():
    search = answer(
        start_search(SUBJECT, "adaptive", "wide"), nearest_to(SUBJECT.adjusted(1, -6)), 30
    )
    assert search.advice(SUBJECT.adjusted(1, -5)).fitting == SUBJECT.adjusted(1, -5)
    assert search.advice(SUBJECT.adjusted(1, 5)).fitting == SUBJECT


def test_less_gain_leaves_the_ratios_alone():
    wanted = SUBJECT.adjusted(1, -5)
    best = finished(start_search(SUBJECT, "adaptive", "wide"), nearest_to(wanted)).advice().fitting
    assert (best.ratios == SUBJECT.ratios).all()
    assert (best.soft_gains_db - wanted.soft_gains_db).mean() == pytest.approx(0, abs=1)


def test_ratios_can_fall_while_average_speech_keeps_its_gain():
    steep, linear = Fitting(30, 3, 45), Fitting(30 - 20 * 2 / 3, 1, 45)
    search = start_search(steep, "adaptive", "wide", aid=Aid(), ceiling_db_spl=110)
    best = answer(search, nearest_to(linear), 40).best()
    assert best.ratios.mean() < 1.8
    assert (best.gain_table(65) - steep.gain_table(65)).mean() == pytest.approx(0, abs=1.5)


@pytest.mark.parametrize(
    ("change_db", "noticed"),
    [
        ([0, 0, 6, 0, 0], False),
        ([0, 0, -6.5, 0, 0], True),
        ([0, 3.5, 3.5, 0, 0], False),
        ([0, 4, 4, 0, 0], True),
        ([4, 0, 0, 0, 4], False),
        ([1.9] * 5, False),
        ([2.1] * 5, True),
    ],
)
def test_the_published_thresholds(change_db, noticed):
    assert are_noticeable(np.array([[0] * 5, change_db]), np.zeros((2, 5))) == noticed


def test_no_wide_pair_is_too_close_to_tell_apart():
    for pair, _ in answered("adaptive", "wide", 40).history:
        first, second = (f.gain_table(pair.level_db_spl) for f in (pair.first, pair.second))
        assert np.sqrt(np.mean((first - second) ** 2)) >= 2


def test_a_wide_plan_of_format_1_goes_on_within_its_ranges():
    adapter = TypeAdapter(SearchPlan)
    stored = json.loads(adapter.dump_json(SearchPlan("adaptive", "wide", max_gain_change_db=5)))
    assert adapter.validate_json(json.dumps(stored)).pivot == "average speech"
    del stored["pivot"]
    paper = adapter.validate_json(json.dumps(stored | {"space": "paper"}))
    assert replace(paper, space="wide").pivot == "average speech"
    plan = replace(adapter.validate_json(json.dumps(stored)), levels_db_spl=(55, 75))
    search = answer(resume_search(SUBJECT, plan, ()), nearest_to(Fitting(40, 1)), 15)
    for fitting, _ in [*played(search), (search.best(), 65)]:
        assert np.abs(fitting.soft_gains_db - SUBJECT.soft_gains_db).max() <= 5 + 1e-9
        assert (SUBJECT.ratios <= fitting.ratios).all()
        assert (fitting.ratios <= 4 * SUBJECT.ratios + 1e-9).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["mlirl", "adaptive"])
def test_where_the_limits_leave_one_setting_it_is_the_advice(method):
    belief = resume_search(SUBJECT, SearchPlan(method, scales=(1,)), ()).belief()
    assert (belief.best, belief.advice.fitting, belief.confidence) == (SUBJECT, SUBJECT, 0)
