"""The three kinds of advice, and what decides between them."""

from dataclasses import replace

import pytest

from pairfit.records.advice.recommendation import verdict
from pairfit.records.advice.sentences import advice, check_result, evidence, headline
from pairfit.records.exports.handover import handover_of
from pairfit.records.store import Store
from pairfit.search.belief import Advice
from pairfit.search.plan import SearchPlan
from pairfit.session import checks
from pairfit.session.procedure import Session
from pairfit.sound.speech_gain import IN_BANDS
from tests.records.sessions import checked, preferring, searched


@pytest.mark.parametrize(
    ("is_likely", "wins", "expected", "words"),
    [
        (True, None, "change, likely", "expected to win 8 of 10 pairs against the baseline"),
        (False, None, "keep the baseline", "too weak"),
        (False, (24, 4), "change, confirmed blind", "won 24 of 30 blind pairs (2 tied)"),
        (True, (18, 12), "change, likely", "too few to confirm"),
        (True, (15, 15), "keep the baseline", "won only 15 of 30"),
        (True, (4, 24), "keep the baseline", "It beat the personalised setting"),
    ],
)
def test_the_blind_check_outranks_the_search(is_likely, wins, expected, words):
    record = checked(wins=wins, whole=False) if wins else searched()
    record = preferring(record.personalised, record, is_likely)
    assert verdict(record) == expected
    assert words in advice(record)
    assert (record.recommended == record.plan.prescribed) == (expected == "keep the baseline")


def test_a_search_of_ratios_says_what_its_result_means():
    record = searched()
    loud_row = handover_of(record).changes.lines[2][2]
    # For a steady sound it is 12 dB. The tables are for speech, whose peaks are turned down more.
    assert min(loud_row[at] for at in IN_BANDS) == -14
    assert "Less bass and treble for loud sounds." in advice(record)


@pytest.mark.parametrize(("method", "pairs"), [("mlirl", 30), ("adaptive", 8)])
def test_only_the_published_check_goes_on_once_it_has_decided(method, pairs):
    record = searched()
    session = Session(
        Store(), replace(record, plan=replace(record.plan, search=SearchPlan(method)))
    )
    check = session.add_check(checks.preference_check(session.record))
    while not session.is_done(check):
        question = session.next_question(check)
        session.answer(
            question, "first" if question.fittings[0] == record.personalised else "second"
        )
    assert session.progress(check) == (pairs, pairs)
    assert verdict(session.record) == "change, confirmed blind"


@pytest.mark.parametrize(
    ("scale", "gain_db", "lowest", "highest"), [(4, 0, 77, 80), (1, 5, 65, 65), (1.5, 4, 50, 62)]
)
def test_words_play_where_the_settings_differ(scale, gain_db, lowest, highest):
    baseline = searched().plan.prescribed
    record = preferring(baseline.adjusted(scale, gain_db))
    record = replace(record, plan=replace(record.plan, search=SearchPlan(ceiling_db_spl=110)))
    assert lowest <= checks.word_check(record, "words in quiet").level_db_spl <= highest


def test_a_check_that_was_run_again_says_so():
    session = Session(Store(), checked(wins=(15, 15), whole=False))
    assert "attempt" not in check_result(session.record, "preference")
    check = session.add_check(checks.preference_check(session.record, stops_early=True))
    while not session.is_done(check):
        session.answer(session.next_question(check), "same")
    assert "attempt 2" in check_result(session.record, "preference")
    assert "preferred neither setting" in advice(session.record)


def test_a_likely_change_is_never_called_chance_and_guides_the_next_program():
    record = searched()
    record = replace(record, belief=replace(record.belief, has_preference=False))
    assert (verdict(record), record.has_preference) == ("change, likely", True)
    store = Store()
    store.save(record)
    later = Session.start(store, record.client, record.plan)
    assert later.earlier_tastes() == (record.belief.taste,)


@pytest.mark.parametrize(
    ("win_share", "why"), [(0.75, "could still be chance"), (0.55, "expected to win 5 of 10")]
)
def test_keeping_the_baseline_has_its_true_reason(win_share, why):
    record = searched()
    kept = Advice(record.plan.prescribed, win_share, "keep the baseline")
    assert why in advice(replace(record, belief=replace(record.belief, advice=kept)))


def test_answers_that_were_not_learned_from_are_not_said_to_be_missing():
    assert "still being worked out" in advice(replace(searched(), belief=None))


def test_a_tested_setting_that_is_chosen_by_hand_is_not_called_untested():
    lost, won = (checked(wins=wins, whole=False) for wins in ((4, 24), (24, 4)))
    against = replace(lost, by_hand=lost.personalised)
    assert headline(against) == "Use the personalised setting, as chosen by hand"
    assert evidence(against) == "The search and checks said: keep the baseline."
    assert "said: change, confirmed blind" in advice(replace(won, by_hand=won.plan.prescribed))
