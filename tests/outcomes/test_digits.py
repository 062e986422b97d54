from itertools import cycle

import numpy as np
import pytest

from pairfit import DigitTest, InputError
from pairfit.outcomes.digits import DigitThreshold, parse_triplet
from tests.benchmarks.digit_test import measure


def answered(marks):
    test, marks = DigitTest(), iter(marks)
    while not test.done:
        test.record(test.next_trial()[0] if next(marks) else "000")
    return test


def test_simulated_listeners_are_measured_without_bias_and_seldom_flagged():
    rng = np.random.default_rng(0)
    bias_db, spread_db, flagged = np.array([measure(db, 200, rng) for db in range(-17, 4, 5)]).T
    assert np.abs(bias_db).max() < 0.5
    assert spread_db.max() < 1
    assert flagged.mean() < 0.02


def test_a_track_worked_by_hand():
    # Two misses raise the first triplet to -8 dB; then right and wrong take turns.
    test = answered([False, False, *[True, False] * 12])
    assert test.track_db == [-8, -10] * 12
    assert test.srt_db == pytest.approx((11 * -8 + 10 * -10) / 21)
    assert test.flag is None


def test_the_first_triplet_repeats_until_it_is_right():
    test = DigitTest(3)
    digits, snr_db = test.next_trial()
    test.record("000")
    assert test.next_trial() == (digits, snr_db + 4)
    test.record(digits)
    assert test.next_trial()[1] == snr_db + 2
    assert test.next_trial()[0] != digits


@pytest.mark.parametrize(
    ("marks", "flag"),
    [
        ([False], "upper limit"),
        ([True], "lower limit"),
        ([True] + [False] * 8 + [True] * 8, "unstable"),
    ],
)
def test_a_track_that_cannot_be_trusted_is_flagged(marks, flag):
    assert flag in answered(cycle(marks)).flag


def test_there_is_no_threshold_before_the_end_and_no_trial_after_it():
    with pytest.raises(InputError, match="not finished"):
        _ = DigitTest().srt_db
    with pytest.raises(InputError, match="is over"):
        answered(cycle([True, False])).next_trial()


@pytest.mark.parametrize("typed", ["012", " 0 1 2\n", [0, 1, 2], ("0", "1", "2")])
def test_digits_are_taken_however_they_are_typed(typed):
    assert parse_triplet(typed) == "012"


@pytest.mark.parametrize("typed", ["", "12", "1234", "1a3", "-12", "²³¹"])
def test_anything_else_is_refused_and_costs_no_trial(typed):
    test = DigitTest()
    before = test.next_trial()
    with pytest.raises(InputError, match="not three digits"):
        test.record(typed)
    assert test.next_trial() == before


def test_a_threshold_carries_its_material_and_norm():
    assert str(DigitThreshold(-6.04, "Dutch DIN", -8.8, True)).endswith(
        "−6.0 dB SNR with Dutch DIN; normal is −8.8 dB (an estimate)."
    )
    with pytest.raises(InputError, match="Name the test"):
        DigitThreshold(-6, " ", -8.8)
    with pytest.raises(InputError, match="from -30 to 30"):
        DigitThreshold(float("nan"), "Dutch DIN", -8.8)
