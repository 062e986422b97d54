"""A session says where it left its protocol, and a lock holds."""

import re
from dataclasses import replace

import pytest

from pairfit import Aid, Audiogram, InputError
from pairfit.protocols import Condition, Library, PlannedCheck, Protocol, departures
from pairfit.records.store import Store
from pairfit.records.study.roster import checks_due, state_of
from pairfit.search.methods import METHODS
from pairfit.session import checks
from pairfit.session.checks.planned import planned_check
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient
from pairfit.sound.scene import Scene
from tests.protocols.support import PLAN, answer

SHORT = Condition(
    trajectories=1,
    levels_db_spl=(65, 70),
    checks=(PlannedCheck("digits", level_db_spl=60), PlannedCheck("preference", stops_early=True)),
)


def started(condition=SHORT, plan=PLAN, locked=False):
    library = Library(store := Store())
    library.add(Protocol("P", [condition], locked=locked))
    return Session.start(store, "C1", library.enrol("P", "C1", plan), seed=1)


def run(session, check=None, most=1000):
    person = SimulatedClient(session.record.plan, 1)
    for _ in range(most):
        if not session.is_done(check):
            question = session.next_question(check)
            session.answer(question, person.respond(question))
    session.learn()
    return session


def with_search(session, **changes):
    plan = session.record.plan
    return replace(plan, search=replace(plan.search, **changes))


def test_a_session_that_keeps_to_its_protocol_has_no_departure():
    session = run(started(), most=3)
    assert state_of(session.record) == "Pairs so far: 3"
    assert state_of(run(session).record) == "To do: digits in noise, preference check"
    for task in checks_due(session.record):
        run(session, session.add_check(planned_check(session.record, task)))
    digits, preference = session.record.checks
    assert (digits.level_db_spl, preference.stops_early) == (60, True)
    assert (departures(session.record), state_of(session.record)[:4]) == ([], "Done")


def test_changed_choices_are_named_without_the_folder_and_idle_ones_are_not(tmp_path):
    session = started()
    plan = with_search(session, max_gain_change_db=3, locked_bands=(0,))
    plan = replace(plan, scene=Scene(str(tmp_path / "anna"), None, 9), question="clarity")
    assert departures(replace(session.record, plan=plan)) == [
        "Question: clarity, not preference.",
        "Speech: own recordings, not sentences.",
        "Background: none, not babble.",
        "Bands left alone: 0–0.5 kHz, not none.",
    ]


@pytest.mark.parametrize("other", list(METHODS)[1:])
def test_another_method_is_named_in_the_clinics_words(other):
    method, space = other
    listed = (PLAN.prescribed, PLAN.prescribed.adjusted(1, -3)) if space == "list" else ()
    session = started()
    plan = with_search(session, method=method, space=space, candidates=listed)
    found = departures(replace(session.record, plan=plan))
    assert found[0] == "Method: adaptive, not published."
    assert space == "paper" or found[1].endswith(", not ratios only.")
    assert not re.search("mlirl|paper|wide", " ".join(found))


def test_levels_that_were_changed_and_changed_back_still_show():
    session = started()
    session.replan(with_search(session, levels_db_spl=(62, 62)))
    answer(session, 2).replan(with_search(session, levels_db_spl=(65, 70)))
    assert departures(session.record) == ["Pairs outside the protocol's levels: 2, at 62 dB SPL."]


def test_too_loud_is_a_departure_unless_it_was_withdrawn():
    session = started()
    session.report_too_loud(session.next_question(), 0)
    assert departures(session.record) == ["After Too loud, nothing as loud was played."]
    session.withdraw_too_loud()
    assert departures(session.record) == []


def test_a_low_ceiling_in_one_ear_is_a_departure():
    air = PLAN.audiogram.air
    tender = Audiogram(air["left"], air["right"], discomfort={"right": {1000: 84}})
    session = answer(started(Condition(), replace(PLAN, audiogram=tender)), 20)
    highest = max(pair.level_db_spl for pair, _ in session.record.history)
    assert highest < 80
    assert departures(session.record) == [
        f"The ceiling or the device held the level to {highest:g} dB SPL."
    ]


def test_an_aid_is_a_departure_only_where_it_changes_the_settings_that_are_named():
    limited = replace(PLAN, aid=Aid(max_ratio=2))
    expected = ["The aid's limits changed the settings that were compared."]
    assert departures(started(plan=limited).record) == expected
    wide = replace(SHORT, method="adaptive", space="wide")
    assert departures(started(wide, limited).record) == []
    gentle = replace(SHORT, scales=(1, 1.1))
    assert departures(started(gentle, replace(PLAN, aid=Aid(coupling="closed"))).record) == []


def test_a_short_search_and_stray_checks_are_departures():
    session = run(started(), most=20)
    record = session.record
    for check in (
        checks.preference_check(record, stops_early=False),
        checks.digit_check(record.personalised),
        checks.digit_check(record.personalised),
        checks.word_check(record, "words in quiet"),
    ):
        run(session, session.add_check(check), most=1)
    assert departures(session.record) == [
        "The search was stopped before its end, after 20 pairs.",
        "Words in quiet: not in the protocol.",
        "Digits in noise: begun 2 times.",
        "The checks came in another order: preference check, digits in noise.",
        "Preference check: not free to stop early.",
        "Digits in noise: at 65 dB SPL, not 60.",
        "Digits in noise: through another setting.",
    ]
    assert departures(answer(started(), 32).record) == [
        "The search went on past its end, to 32 pairs."
    ]


def test_a_lock_lets_the_levels_come_down_and_nothing_else_change():
    session = started(locked=True)
    for plan in (
        replace(session.record.plan, question="clarity"),
        with_search(session, levels_db_spl=(65, 71)),
        with_search(session, trajectories=2),
    ):
        with pytest.raises(InputError, match="“P” is locked"):
            session.replan(plan)
    session.replan(with_search(session, levels_db_spl=(60, 65)))
    session.adjust_baseline(PLAN.prescribed.adjusted(1, -2))
    assert departures(session.record) == [
        "Levels, dB SPL: 60 to 65, not 65 to 70.",
        "The baseline was adjusted by hand.",
    ]


def test_words_at_a_level_where_the_settings_sound_alike_are_passed_over():
    under_the_knee = PlannedCheck("words in quiet", level_db_spl=50)
    condition = replace(SHORT, checks=(under_the_knee, PlannedCheck("words in babble")))
    assert checks_due(run(started(condition)).record) == ["words in babble"]


def test_own_digits_need_their_normal_value():
    with pytest.raises(InputError, match="normal_srt_db"):
        PlannedCheck("digits", speech="digits in Welsh")
