import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import pairfit
from pairfit import Audiogram, Fitting, InputError, prescribe
from pairfit.prescribing.achieved import Achieved, MeasuredCurve
from pairfit.prescribing.targets import follow_targets
from pairfit.records.advice.recommendation import shown
from pairfit.records.advice.target_tables import GREATEST_OUTPUT, HEADER, SPEECH_NAMES
from pairfit.records.advice.targets import band_gains_db
from pairfit.records.exports import export, read_json
from pairfit.records.exports.handover import AssumedAid, handover_of
from pairfit.records.record import Plan, SessionRecord
from pairfit.records.safekeeping.transfer import import_session
from pairfit.records.store import Store
from pairfit.sound.speech_gain import FREQUENCIES_HZ, IN_BANDS, speech_gains_db
from pairfit.tables.cells import split_rows
from pairfit_assets import ASSETS
from tests.records.sessions import preferring, searched, text_of
from tests.sound.speech import heard, passage, rms

PRESCRIBED = searched().plan.prescribed
UNEQUAL = Audiogram(
    left={250: 20, 1000: 25, 4000: 50},
    right={250: 55, 1000: 65, 4000: 75},
    discomfort={"left": {1000: 105}, "right": {1000: 92}},
)
# The open ear's gain (ANSI S3.5), and the ear against a coupler, at the targets' frequencies.
OPEN_EAR_DB = np.array([1.0, 1.8, 2.9, 2.6, 5.3, 12.0, 15.4, 14.3, 7.3, 1.8])
RECD_DB = np.array([3, 4, 6, 8, 7, 7, 8, 13, 13, 13])


def record_of(fitting, **plan):
    return SessionRecord("C-1", Plan(UNEQUAL, fitting, "Test", **plan))


def table(grid):
    """Shaped (ear, level, frequency), left first."""
    return np.array(
        [[grid.by_ear[ear][name] for name in SPEECH_NAMES] for ear in ("left", "right")]
    )


@pytest.mark.parametrize("talkers", ["synthetic", "real"])
def test_the_targets_are_what_speech_gets_from_the_compressor_and_limiter(request, talkers):
    if talkers == "real":
        speech = passage(request.getfixturevalue("shared") / "data/speech/tsp", 16)
    else:
        speech = passage(ASSETS / "sentences", 11, 22050, first=1)
    record = record_of(prescribe(UNEQUAL))
    levels_db_spl, gains_db = heard(speech, record.recommended, record.output_limit_db_spl)
    targets = handover_of(record).targets
    assert rms(table(targets["insertion"]) - gains_db) < 1
    assert rms(table(targets["output"]) - levels_db_spl - OPEN_EAR_DB) < 1.2
    assert rms(table(targets["coupler"]) - gains_db - OPEN_EAR_DB + RECD_DB) < 1.2


def test_targets_worked_by_hand():
    # Speech at 65 dB SPL has 48.7 dB in the third octave at 1 kHz, and a loud voice 4.6 dB more.
    targets = handover_of(record_of(Fitting([[0] * 5, [-10] * 5], 1))).targets
    at = FREQUENCIES_HZ.index(1000)
    assert [row[2 + at] for row in targets["output"].rows] == [
        *("26", "41", "56", "61", "88"),  # The right ear's ceiling is 92 - 5.8 dB SPL.
        *("36", "51", "66", "71", "99"),  # The left's is an estimate at 3 kHz: 102.4 - 5.8.
    ]
    assert [row[2 + at] for row in targets["coupler"].rows][:4] == ["−15", "−15", "−15", "80"]


def test_the_greatest_output_is_never_above_the_limit():
    record = record_of(prescribe(UNEQUAL), newer_ceiling_db_spl=(90.9, 80.9))
    greatest = handover_of(record).targets["output"].by_ear
    for ear, limit in (("left", 90.9), ("right", 80.9)):
        under_db = limit + OPEN_EAR_DB - greatest[ear][GREATEST_OUTPUT]
        assert -0.05 < under_db.min() <= under_db.max() < 1.05


def test_targets_are_for_the_aided_ear_and_stop_at_what_passes_the_fitting():
    aid = pairfit.Aid(ears=("left",), coupling="open")
    insertion = handover_of(record_of(prescribe(UNEQUAL), aid=aid)).targets["insertion"]
    assert list(insertion.by_ear) == ["left"]
    assert np.min(list(insertion.by_ear["left"].values())) == 0
    assert speech_gains_db(prescribe(UNEQUAL))[0].min() < -0.5  # It would be shown as −1.


def test_the_targets_as_a_baseline_give_the_same_targets():
    fitting = prescribe(UNEQUAL).adjusted(1, -22)  # Clear of the limiter.
    for kind, grid in handover_of(record_of(fitting)).targets.items():
        rows = [list(HEADER)] + [list(row) for row in grid.rows if row[1] in SPEECH_NAMES]
        again = follow_targets(rows, kind, for_speech=True).fitting
        assert rms(speech_gains_db(again) - speech_gains_db(fitting)) < 0.7


def test_the_change_is_what_the_compressor_changes_and_agrees_with_the_gains_by_band():
    record, speech = searched(), passage(ASSETS / "sentences", 11, 22050, first=1)
    changes_db = table(handover_of(record).changes)
    before, after = (heard(speech, each.adjusted(1, -20))[1] for each in shown(record).values())
    assert rms(changes_db - (after - before)) < 0.8
    before, after = band_gains_db(record, shown(record)).values()
    assert np.array_equal(changes_db[..., IN_BANDS], after - before)
    assert not changes_db[..., 0].any()  # The lowest band kept its ratio.


def test_the_right_ear_comes_first_with_its_own_changes():
    sheet = handover_of(preferring(PRESCRIBED.adjusted(1, [[-2] * 5, [3] * 5])))
    assert sheet.changes.rows[0] == ("Right", "Soft (50 dB)", *["+3"] * 10)
    beside = sheet.targets["insertion"].rows_with(sheet.changes)
    assert (beside[0][2], beside[3][2]) == ("8 (+3)", "3 (−2)")
    assert sheet.changes.rows[5] == ("Left", "Loud (80 dB)", *["−2"] * 10)
    assert "\t".join(["Left", "Loud (80 dB)", *["-2"] * 10]) in sheet.text.splitlines()


def test_without_a_likely_change_nothing_changes():
    sheet = handover_of(preferring(searched().personalised, reliable=False))
    assert not np.any(table(sheet.changes))
    assert not sheet.flags
    assert "Keep the baseline" in sheet.text


@pytest.fixture
def measured():
    """The right ear is 3 dB under its target at one point, and the left 4 dB over at another."""
    record = record_of(Fitting([[0] * 5, [-10] * 5], 1))
    rows = split_rows("Hz,1000,5000\nLeft 55,45,40\nRight 65,38,40\nRight 80,56,50")
    return replace(record, achieved=Achieved.from_rows(rows, "output", ("left", "right")))


def test_the_miss_worked_by_hand(measured):
    sheet = handover_of(measured)
    assert [(ear, speech, *filter(None, cells)) for ear, speech, *cells in sheet.miss.rows] == [
        ("Right", "Average (65 dB)", "−3"),
        ("Right", "Loud (80 dB)", "0"),
        ("Left", "55 dB", "+4"),
    ]
    assert sheet.miss_sentence == (
        "Measured in the right ear at 65 and 80 dB SPL and in the left ear at 55 dB SPL, the aid "
        "is 2.9 dB RMS from the targets. It is farthest in the left ear at 1000 Hz, for speech at "
        "55 dB SPL: 4 dB too high."
    )


@pytest.mark.parametrize(
    ("hz", "miss_db", "is_outside"),
    [(250, 5, False), (250, 6, True), (6000, -6, True), (8000, -20, False)],
)
def test_the_tolerance_is_5_db_up_to_6_khz(hz, miss_db, is_outside):
    record = record_of(Fitting([[0] * 5, [10] * 5], 1))
    targets = handover_of(record).targets["output"].by_ear["left"][SPEECH_NAMES[1]]
    values = (aim + miss_db * (at == hz) for at, aim in zip(FREQUENCIES_HZ, targets, strict=True))
    achieved = Achieved("output", (MeasuredCurve("left", 65, tuple(values)),))
    sheet = handover_of(replace(record, achieved=achieved))
    assert sheet.is_outside_tolerance == ("more than 5 dB off" in sheet.miss_sentence) == is_outside


def test_what_was_achieved_is_kept(measured, tmp_path):
    export(measured, "json", tmp_path / "a.json")
    assert read_json(tmp_path / "a.json") == measured
    achieved = measured.achieved
    assert Achieved.from_rows(achieved.rows, achieved.measure, ("left", "right")) == achieved
    with Store() as store:
        store.save(measured)
        store.delete_unused_sessions(measured.client, keep="another")
        assert store.load(measured.id) == measured


def test_no_measurement_is_lost_when_copies_of_a_session_meet(measured):
    other = replace(measured, achieved=replace(measured.achieved, measure="verifit"))
    with Store() as store:
        for copy in (replace(measured, achieved=None), measured, other):
            import_session(store, copy)
        kept = {store.load(summary.id).achieved for summary in store.sessions()}
    assert kept == {measured.achieved, other.achieved}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hz,500,1000\nRight 65,20,20", "for an aided ear"),
        ("Hz,500,1000\nSoft gain,20,20", "which speech level"),
        ("Hz,500,1000\n" + "".join(f"{level} dB,5,5\n" for level in range(50, 70)), "curves is 20"),
    ],
)
def test_a_measurement_that_cannot_be_compared_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Achieved.from_rows(split_rows(text), "insertion", ("left",))


def test_every_export_has_the_same_numbers(measured, tmp_path):
    record = replace(measured, plan=Plan(UNEQUAL, prescribe(UNEQUAL), "PF1"))
    record = replace(record, by_hand=record.plan.prescribed.adjusted(1.3, -2.5))
    sheet, texts = handover_of(record), {}
    for name in ("sheet.csv", "results.csv", "json.json", "pdf.pdf"):
        export(record, name.partition(".")[0], tmp_path / name)
        texts[name] = text_of(tmp_path / name)
    report = " ".join(texts["pdf.pdf"].split())
    found = json.loads(texts["json.json"])["sessions"][0]["results"]["targets"]
    grids = {name: sheet.targets[name] for name in ("output", "coupler")}
    for name, grid in (grids | {"change": sheet.changes, "miss": sheet.miss}).items():
        for (ear, speech, values), row in zip(grid.lines, grid.rows, strict=True):
            assert found[name][ear][speech] == list(values)
            assert " ".join(filter(None, row[2:])) in report
            if name != "miss":
                assert ",".join([f'"{speech}"', *map(str, values)]) in texts["sheet.csv"]
    for row in csv.DictReader(texts["results.csv"].splitlines()):
        at = FREQUENCIES_HZ.index(int(row["target_hz"]))
        for column, name in [
            ("target_output_65_db_spl", "output"),
            ("target_coupler_gain_65_db", "coupler"),
            ("change_65_db", "change"),
        ]:
            assert int(row[column]) == found[name][row["ear"]][SPEECH_NAMES[1]][at]
        assert f"{row['achieved_rms_miss_db']} dB RMS" in report


def test_what_an_aid_cannot_deliver_is_flagged():
    negative, steep = handover_of(searched(), AssumedAid(True, 5)).flags
    assert "to −8 dB (both ears: 0.5–1 kHz)" in negative
    assert "5.6:1, above the assumed limit of 5:1 (both ears: 4–6 kHz)" in steep
    assert not handover_of(searched(), AssumedAid(False, 5.6)).flags


def test_a_session_that_names_its_aid_is_not_judged_by_another():
    steep = Fitting([0, 0, 0, 10, 10], [1, 1, 1, 4, 4], 60)
    assert len(handover_of(record_of(steep)).flags) == 2
    record = record_of(steep, aid=pairfit.Aid())
    assert (record.recommended, handover_of(record).flags) == (steep, ())


def test_a_flag_names_the_ear():
    record = preferring(PRESCRIBED.adjusted(1, [[-9, 0, 0, 0, 0], [0] * 5]))
    (flag,) = handover_of(record).flags
    assert "(left ear: 0–0.5 kHz)" in flag


def test_no_text_is_pasted_as_a_formula():
    plan = replace(searched().plan, program="=1+1", source="x\n=1+1\t=2")
    text = handover_of(replace(searched(), client="=1+1", plan=plan)).text
    assert text.startswith("Client =1+1: =1+1")
    assert '"Baseline: x\n=1+1\t=2"' in text


def test_an_impossible_limit_is_refused():
    with pytest.raises(InputError, match="highest ratio is 0"):
        AssumedAid(max_ratio=0)
