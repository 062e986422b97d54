"""What qualifies the advice, and which remedy each offers."""

from dataclasses import replace

import pytest

from pairfit import Aid
from pairfit.loudness.reports import Press
from pairfit.records.advice.qualifiers import qualifiers
from pairfit.records.advice.sentences import evidence, headline, warnings
from pairfit.records.advice.target_tables import both_ears, target_tables
from pairfit.search.belief import Advice
from pairfit.search.plan import SearchPlan
from pairfit.sound.speech_gain import IN_BANDS
from tests.records.sessions import ASSUMED, MEASURED, checked, searched


def remedies(record):
    return [each.remedy for each in qualifiers(record) if each.remedy and "SII" not in each.text]


def kept(win_share):
    record = searched()
    advice = Advice(record.plan.prescribed, win_share, "keep the baseline")
    return replace(record, belief=replace(record.belief, advice=advice))


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (searched, ["check"]),
        (lambda: checked(whole=False), []),
        (lambda: checked(wins=(18, 12), whole=False), []),
        (lambda: kept(0.75), ["check"]),
        (lambda: kept(0.55), []),
        (lambda: searched(calibration=ASSUMED), ["check", "calibrate"]),
    ],
)
def test_a_check_is_offered_only_where_it_could_tell_more(make, expected):
    assert remedies(make()) == expected


def test_estimated_levels_qualify_the_advice_and_exports_say_so_once():
    record = searched(calibration=replace(MEASURED, kind="estimated"))
    (text,) = [each.text for each in qualifiers(record) if "estimated" in each.text]
    assert warnings(record).count(text) == 1


def test_comfort_comes_first():
    final = searched().personalised.adjusted(1, [[0] * 5, [2] * 5])
    record = replace(searched(calibration=ASSUMED), by_hand=final, too_loud=(Press(final, 75),))
    assert remedies(record) == ["adjust", "discomfort", "calibrate"]


def test_each_ear_shows_the_numbers_of_the_targets_even_under_the_limiter():
    final = searched().plan.prescribed.adjusted([[1] * 5, [2] * 5], [[12] * 5, [-3, 0, 0, 4, 4]])
    plan = replace(searched().plan, newer_ceiling_db_spl=(90, 110))
    record = replace(searched(), plan=plan, by_hand=final)
    tables = target_tables(record)
    rows = tables.targets["insertion"].rows_with(tables.changes)
    shown = both_ears(record, plan.prescribed, final)
    assert list(shown) == ["right", "left"]
    for ear, view in shown.items():
        targets = [[cells[at] for at in IN_BANDS] for e, _, *cells in rows if e == ear.title()]
        assert list(view.rows.values())[:3] == targets
    assert shown["left"].is_limited
    soft = (plan.prescribed.adjusted(1, less_db) for less_db in (-25, -30))
    assert not both_ears(record, *soft)["left"].is_limited


def test_a_fall_in_the_sii_is_a_caution_with_a_remedy_but_no_warning_of_the_exports():
    plan = replace(searched().plan, aid=Aid())
    final = plan.aid.nearest(plan.prescribed.adjusted(1, [[0] * 5, [-4] * 5]))
    record = replace(searched(), plan=plan, by_hand=final)
    (fall,) = [each for each in qualifiers(record) if "SII" in each.text]
    assert (fall.is_warning, fall.remedy) == (True, "adjust")
    assert "left ear" not in fall.text
    assert fall.text not in warnings(record)


def test_ties_are_told_only_if_there_were_some():
    record = checked(wins=(26, 4), whole=False)
    assert evidence(record) == "It won 26 of 30 blind pairs against the baseline."


def test_a_measured_output_limit_is_the_first_caution_and_leads_to_the_targets():
    record = replace(searched(), plan=replace(searched().plan, newer_ceiling_db_spl=(80, 90)))
    first = qualifiers(record)[0]
    assert "limit the aid's output" in first.text
    assert (first.is_warning, first.remedy) == (True, "targets")


def test_a_balanced_setting_and_an_unadjusted_baseline_are_named_so():
    final = searched().personalised.adjusted(1, [[0] * 5, [-1] * 5])
    assert "balanced by hand" in headline(replace(searched(), by_hand=final, centred=final))
    baseline = searched().plan.prescribed
    record = replace(searched(), plan=replace(searched().plan, adjusted_from=final))
    assert both_ears(record, final, baseline)["left"].baseline_name == "Unadjusted baseline"
    assert both_ears(record, baseline, final)["left"].baseline_name == "Baseline"


def test_a_complaint_that_no_change_answers_is_named_with_a_remedy():
    def complaints(record):
        plan = replace(record.plan, search=SearchPlan("adaptive", "wide", complaint="sharp"))
        return [
            each.remedy for each in qualifiers(replace(record, plan=plan)) if "sharp" in each.text
        ]

    assert (complaints(kept(0.5)), complaints(checked())) == (["adjust"], [])
