import json
from dataclasses import replace

import numpy as np
import pytest

from pairfit import Aid, Audiogram, Fitting, InputError
from pairfit.records.advice.sentences import advice
from pairfit.records.exports import FORMATS, export, read_json
from pairfit.records.open_aids import openmha_config
from pairfit.records.record import Plan
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.procedure import Session
from pairfit.session.tuning import CONTROLS, OVERALL, Control, Tuning, with_baseline
from tests.records.sessions import text_of

UNEQUAL = Audiogram({250: 30, 1000: 45, 4000: 65}, {250: 20, 1000: 30, 4000: 50})
BASELINE = Fitting([[16, 18, 22, 26, 26], [15, 16, 17, 20, 20]], 1.5, 50)
PLAN = Plan(UNEQUAL, BASELINE, "Typed", aid=Aid(coupling="open", max_ratio=3))


@pytest.mark.parametrize(
    ("control", "by_level", "by_band"),
    [
        (CONTROLS["Overall gain"], [2, 2, 2], [1, 1, 1, 1, 1]),
        (CONTROLS["Bass"], [2, 2, 2], [1, 1, 0, 0, 0]),
        (CONTROLS["Treble"], [2, 2, 2], [0, 0, 0, 1, 1]),
        (CONTROLS["Soft sounds"], [2, 1, 0], [1, 1, 1, 1, 1]),
        (CONTROLS["Loud sounds"], [0, 1, 2], [1, 1, 1, 1, 1]),
        (Control((2,)), [2, 2, 2], [0, 0, 1, 0, 0]),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_control_moves_what_it_names_in_one_ear(control, by_level, by_band, sign):
    tuning = Tuning.of(BASELINE, PLAN).turned(control, 2 * sign, ("right",))
    left, right = tuning.fitting.gain_table() - BASELINE.gain_table()
    assert not left.any()
    assert right == pytest.approx(sign * np.outer(by_level, by_band), abs=1e-6)
    assert tuning.undone().fitting == BASELINE
    assert not tuning.undone().can_undo


@pytest.mark.parametrize("aid", [Aid(("left",), "open", 2, 30), Aid(coupling="closed"), None])
def test_no_run_of_presses_leaves_the_aid_or_goes_the_wrong_way(aid):
    plan, rng = replace(PLAN, aid=aid), np.random.default_rng(0)
    tuning, stuck = Tuning.of(plan.prescribed, plan), 0
    for control in rng.choice(list(CONTROLS.values()), 300):
        change_db, before = rng.choice([-6, 6]), tuning.fitting
        try:
            tuning = tuning.turned(control, change_db)
        except InputError:
            stuck += 1
        shares = (tuning.fitting.gain_table() - before.gain_table()) / change_db
        assert -1e-6 <= shares.min() <= shares.max() <= 1 + 1e-6
        assert aid is None or aid.can_deliver(tuning.fitting)
    assert 0 < stuck < 150


def test_an_open_fitting_stops_at_no_gain_and_says_why():
    flat = Tuning.of(BASELINE, PLAN).turned(OVERALL, -40)
    assert not flat.fitting.gain_table().any()
    with pytest.raises(InputError, match="leaks past it"):
        flat.turned(OVERALL, -2)


def test_an_adjusted_baseline_is_searched_from_and_marked():
    session = Session.start(Store(), "C1", PLAN, seed=0)
    for change_db in (-2, -4):
        session.adjust_baseline(BASELINE.adjusted(gain_changes_db=change_db))
    record = session.store.load(session.record.id)
    assert record.recommended == BASELINE.adjusted(gain_changes_db=-4)
    assert (record.plan.source, record.plan.adjusted_from) == ("Typed, adjusted by hand", BASELINE)
    assert "adjusted by hand" in advice(record)
    session.store.delete_unused_sessions("C1", keep="")
    assert session.store.sessions("C1")
    session.adjust_baseline(BASELINE)
    assert (session.record.plan.source, session.record.plan.adjusted_from) == ("Typed", None)
    session.answer(session.next_question(), "first")
    with pytest.raises(InputError, match="holds answers"):
        session.adjust_baseline(BASELINE.adjusted(gain_changes_db=-2))


def test_choosing_mlirl_does_not_refit_a_baseline_that_was_adjusted():
    plan = replace(PLAN, search=SearchPlan("adaptive"), free_threshold=True)
    softer = plan.prescribed.adjusted(gain_changes_db=-2)
    assert replace(with_baseline(plan, softer), search=SearchPlan()).prescribed == softer


def test_a_baseline_lowered_for_comfort_stays_there_and_the_advice_says_what_it_costs():
    session = Session.start(Store(), "C1", replace(PLAN, aid=Aid(coupling="closed")))
    session.adjust_baseline(quiet := Fitting([0, -5, -5, -5, -5], 1))
    assert session.record.recommended == quiet
    assert "limit on loudness leaves too little" in advice(session.record)


def test_every_export_carries_the_final_setting_and_says_whose_it_is(tmp_path):
    session = Session.start(Store(), "C1", PLAN, seed=0)
    session.answer(session.next_question(), "first")
    final = Tuning.of(BASELINE, PLAN).turned(CONTROLS["Treble"], 3.5, ("left",)).fitting
    session.set_final(final)
    record, texts = session.record, {}
    for name, kind in FORMATS.items():
        export(record, name, path := tmp_path / f"{name}{kind.suffix}")
        texts[name] = " ".join(text_of(path).split())
        whose = "Your clinician chose" if name == "handout" else "adjusted by hand"
        assert whose in texts[name], name
    assert read_json(tmp_path / "json.json").recommended == final
    results = json.loads(texts["json"])["sessions"][0]["results"]
    assert results["adjusted"]["left"]["gains_50_db"] == [16, 18, 22, 29.5, 29.5]
    assert "adjusted_soft_gain_db" in texts["results"]
    assert "29.5" in texts["results"]
    assert " ".join(openmha_config(final, PLAN.ceiling_db_spl).split()) in texts["openmha"]
    assert "28 (+4)" in texts["pdf"]  # Soft speech gets 2 dB less than the soft gain.
    session.set_final(None)
    assert session.record.recommended == BASELINE


def test_a_final_setting_outside_the_aid_is_refused():
    session = Session.start(Store(), "C1", PLAN)
    with pytest.raises(InputError, match="cannot deliver"):
        session.set_final(BASELINE.adjusted(scales=4))
    assert session.record.by_hand is None
