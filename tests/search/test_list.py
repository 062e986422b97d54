"""A list of the user's own settings, and the prior that is fitted on one."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pairfit import Aid, InputError, start_search
from pairfit.hearing.examples import FIRST_EXAMPLE
from pairfit.records.record import Plan
from pairfit.records.session_file import read_json, sessions_json
from pairfit.records.store import Store
from pairfit.search.inference.prior import shipped_prior
from pairfit.search.pairs import Pair
from pairfit.search.plan import SearchPlan
from pairfit.session.procedure import Session
from tests.benchmarks.searches.listeners import tool
from tests.benchmarks.searches.people import Sitting
from tests.search.support import SUBJECT, answer, nearest_to, played

TILT = np.linspace(-1, 1, 5)
PRESETS = [SUBJECT.adjusted(1, db + tilt * TILT) for db in (-7, -3, 4) for tilt in (-5, 0, 5)]


def start(candidates=PRESETS, **plan):
    return start_search(SUBJECT, "adaptive", "list", candidates=candidates, **plan)


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(Path(__file__).parents[2] / "assets" / "fit_prior.py")


def test_it_finds_the_favourite_and_plays_only_members():
    search = start()
    while not search.done:
        answer(search, nearest_to(PRESETS[2]), 1)
    belief = search.belief()
    assert belief.best == belief.advice.fitting == PRESETS[2]
    assert {fitting for fitting, _ in played(search)} <= set(PRESETS)
    assert np.argmax(belief.chances) == 2
    assert sum(belief.chances) == pytest.approx(1)


def test_it_learns_a_liking_that_gains_cannot_explain():
    fast, slow = SUBJECT, SUBJECT.changed(release_ms=1000)
    search = answer(start([fast, slow]), lambda p: "first" if p.first == slow else "second", 25)
    assert search.best() == slow
    assert search.win_share(slow, fast) > 0.7


def test_candidates_beyond_the_aid_are_left_out_not_altered():
    steep = SUBJECT.adjusted(4, 3)
    search = answer(start([steep, *PRESETS[3:]], aid=Aid(coupling="closed")), nearest_to(steep), 8)
    assert {fitting for fitting, _ in played(search)} <= set(PRESETS)
    assert search.belief().chances[0] == 0
    with pytest.raises(InputError, match="Only 1 of the 2 settings"):
        start([steep, SUBJECT], aid=Aid())


def test_a_foreign_pair_is_refused():
    with pytest.raises(InputError, match="not from this search"):
        start().record(Pair(PRESETS[0], SUBJECT, 65), "first")


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"candidates": [SUBJECT]}, "settings in the list is 1"),
        ({"candidates": [SUBJECT] * 101}, "settings in the list is 101"),
        ({"candidates": [SUBJECT] * 2}, "all the same"),
        ({"candidate_names": ["Quiet"]}, "Name every candidate"),
        ({"complaint": "boomy"}, "wide space"),
    ],
)
def test_a_bad_list_names_its_fault(plan, cause):
    with pytest.raises(InputError, match=cause):
        start(**plan)


def test_a_session_stores_and_exports_it(tmp_path):
    listed = SearchPlan("adaptive", "list", candidates=PRESETS, candidate_names=tuple("ABCDEFGHI"))
    with Store() as store:
        plan = Plan(FIRST_EXAMPLE.audiogram, SUBJECT, "Typed", search=listed)
        session = Session.start(store, "S1", plan, seed=0)
        for _ in range(5):
            question = session.next_question()
            session.answer(question, nearest_to(PRESETS[0])(question.pair))
        session.learn()
        reopened = Session(store, store.load(session.record.id))
        assert reopened.next_question() == session.next_question()
    path = tmp_path / "session.json"
    path.write_bytes(sessions_json([session.record]))
    assert read_json(path) == session.record
    foreign = replace(session.record.belief, best=SUBJECT.adjusted(1, 1))
    path.write_bytes(sessions_json([replace(session.record, belief=foreign)]))
    with pytest.raises(InputError, match="outside the range"):
        read_json(path)


def test_fitting_moves_the_prior_toward_a_simulated_crowd(script):
    rng = np.random.default_rng(0)
    presets_db = np.array([15 + db + tilt * TILT for db in (-9, -3, 3, 9) for tilt in (-4, 4)])

    def fitted_pull(pull):
        crowd = []
        for offset_db in np.linspace(-9, 9, 6):
            ideal_db = 15 + (1 - pull) * offset_db + rng.normal()
            liking = -np.sqrt(np.mean((presets_db - ideal_db) ** 2, axis=1))
            shares = 1 / (1 + np.exp(liking - liking[:, None]))
            crowd.append(script["Person"](np.full(5, 15 + offset_db), presets_db, shares))
        return script["fit_prior"](crowd, rounds=40).pull.mean

    start = script["START"]["pull"][1].mean
    assert fitted_pull(0) < start - 0.05
    assert fitted_pull(1) > start + 0.1


def test_the_shipped_prior_is_of_the_recorded_people(shared, script):
    people = script["read_people"](shared / "data/people/iowa")
    for ours, theirs in zip(people, tool("replay").load(), strict=True):
        assert ours.presets_db == pytest.approx(theirs.presets_db)
        assert ours.shares + np.eye(15) / 2 == pytest.approx(theirs.shares)
    usual_db = np.mean([person.prescribed_db for person in people], axis=0)
    assert shipped_prior().usual_gains_db == pytest.approx(usual_db, abs=0.05)


def test_real_people_mostly_prefer_its_choice_after_15_pairs(shared):
    scores = []
    for number, person in enumerate(tool("replay").load()):
        sitting = Sitting(person, number, seed=0)
        search = start_search(sitting.baseline, "adaptive", "list", candidates=sitting.presets)
        for _ in range(15):
            sitting.ask(search)
        scores.append(sitting.score(search))
    assert np.mean(scores) > 0.77
