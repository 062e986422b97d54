"""The leading setting against the baseline, and the uncertainty that is shown with it."""

from dataclasses import replace

import numpy as np
import pytest

from pairfit.loudness.reports import Press
from pairfit.records.advice.standing import Wins, leading, standing
from pairfit.records.store import Store
from pairfit.search.belief import Advice
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from pairfit.session.procedure import Session
from tests.benchmarks.searches.listeners import Guesser, prescription_of
from tests.benchmarks.searches.simulated import ask
from tests.benchmarks.searches.win_range import run
from tests.records.sessions import checked, empty, expected_to_lose, preferring, searched


def test_the_range_is_rounded_outwards_and_the_expectation_down():
    record = searched()
    advice = Advice(record.personalised, 0.78, "change is likely better", (0.58, 0.91))
    found = standing(replace(record, belief=replace(record.belief, advice=advice)))
    assert (found.headline, found.wins) == ("A new setting leads", Wins(7, 5, 10))
    assert found.odds == "It should win 7 of 10 blind pairs (likely range 5 to 10)."


def test_no_range_is_shown_where_none_was_worked_out():
    assert "round of 31 pairs" in standing(empty()).change
    assert standing(preferring(searched().plan.prescribed)).headline == "The baseline leads"
    assert [standing(record).wins for record in (empty(), searched())] == [None, None]


@pytest.mark.parametrize(("method", "space"), [("adaptive", "wide"), ("mlirl", "paper")])
def test_the_range_holds_most_simulated_listeners_and_narrows(method, space):
    runs = [row for seed in range(8) for row in run(method, space, "one-level", (2, 20), seed)]
    pairs, low, high, own = np.array(runs).T
    assert np.mean((low - 0.05 <= own) & (own <= high + 0.05)) >= 0.8
    assert np.mean((high - low)[pairs == 20]) < np.mean((high - low)[pairs == 2])


@pytest.mark.parametrize("seed", range(3))
def test_a_guesser_is_not_said_to_be_sure_to_win(seed):
    search = resume_search(prescription_of(seed), SearchPlan("adaptive", "wide", seed), ())
    guesser = Guesser(None, None, seed)
    for _ in range(15):
        ask(search, guesser)
    low, high = search.advice().win_range
    assert low <= 0.5 <= high


@pytest.mark.parametrize(("confidence", "is_over"), [(0.97, True), (0.8, False)])
def test_a_search_that_the_first_release_ended_reads_as_finished(confidence, is_over):
    record = searched()
    belief = replace(record.belief, advice=None, confidence=confidence)
    plan = replace(record.plan, search=replace(record.plan.search, method="adaptive"))
    session = Session(Store(), replace(record, plan=plan, belief=belief))
    assert not session.search.done
    assert session.is_done() == is_over == (session.progress() == (8, 8))


@pytest.mark.parametrize(("win_share", "is_doubted"), [(0.9, True), (0.5, False)])
def test_good_odds_beside_no_clear_lead_are_explained(win_share, is_doubted):
    record = searched()
    advice = Advice(record.plan.prescribed, win_share, "keep the baseline", (0.5, 1))
    found = standing(replace(record, belief=replace(record.belief, advice=advice)))
    assert found.headline.startswith("Nothing is clearly better")
    assert found.change.endswith("The answers could still be chance.") == is_doubted


@pytest.mark.parametrize("record", [expected_to_lose, lambda: checked(wins=(3, 25), whole=False)])
def test_a_setting_that_should_lose_or_has_lost_is_not_called_leading(record):
    found = standing(record())
    assert (found.headline, found.odds, found.wins) == ("The baseline leads", "", None)
    assert "leading" not in found.change.lower()


def test_a_baseline_that_was_too_loud_leads_only_turned_down():
    record = expected_to_lose()
    record = replace(record, too_loud=(Press(record.plan.prescribed, 75),))
    assert standing(record).headline == "The baseline leads, turned down"
    assert leading(record) == record.recommended != record.plan.prescribed
