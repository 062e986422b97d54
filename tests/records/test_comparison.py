from dataclasses import replace

import numpy as np
import pytest

from pairfit import InputError
from pairfit.records.advice.comparison import compare
from pairfit.records.advice.target_tables import both_ears
from pairfit.records.advice.targets import band_gains_db
from pairfit.sound.scene import Scene
from tests.records.sessions import empty, preferring, searched

BEST = searched().personalised


def test_an_exact_repeat_agrees_everywhere():
    assert compare(searched(), searched()).sentence == (
        "The advised settings agree within 3 dB in 5 of 5 bands. "
        "Their gains differ by 0.0 dB RMS, and by 0 dB at most."
    )


def test_one_band_apart_worked_by_hand():
    earlier = searched()
    later = replace(preferring(BEST.adjusted(1, [0, 0, 5, 0, 0])), started_at=empty().started_at)
    comparison = compare(later, earlier)
    # 5 dB in one band of five is 2.2 dB RMS. For speech, a little reaches the next band.
    assert "4 of 5 bands. Their gains differ by 2.3 dB RMS, and by 5 dB" in comparison.sentence
    # The results show gains for speech, which lie under a steady sound's 10, 9 and 5 dB.
    shown_db = band_gains_db(earlier, {"best": BEST})["best"][0, :, 2]
    assert (shown_db <= [10, 9, 5]).all()
    for side, more_db in zip(comparison.sides, (0, 5), strict=True):
        *gains, _ratios = side.rows["left"].values()
        assert [int(cells[2]) for cells in gains] == (shown_db + more_db).tolist()
    assert comparison.apart["left"] == [(0, 2), (1, 2), (2, 2)]


def test_the_gains_are_those_of_the_setting_that_is_advised():
    louder = BEST.changed(soft_gains_db=BEST.soft_gains_db + np.array([[0], [6]]))
    by_hand = replace(searched(), by_hand=louder, started_at=empty().started_at)
    comparison = compare(searched(), by_hand)
    earlier, later = comparison.sides
    assert later.advice == "Use the setting that was adjusted by hand"
    assert later.rows["right"] == both_ears(by_hand, louder, louder)["right"].rows
    assert later.rows["left"] == earlier.rows["left"] != later.rows["right"]
    assert (len(comparison.apart["right"]), comparison.apart["left"]) == (15, [])
    assert "advised settings agree within 3 dB in 0 of 5" in comparison.sentence
    assert "own results agree within 3 dB in 5 of 5" in comparison.sentence


def test_what_spoils_a_repeat_is_said():
    unreliable = preferring(BEST, reliable=False)
    other = replace(searched(), plan=replace(searched().plan, scene=Scene(noise=None)))
    sentence = compare(unreliable, other).sentence
    assert "In one session the answers could be chance" in sentence
    assert "they differ in sound" in sentence
    assert "agree within" not in compare(empty(), empty()).sentence


def test_two_clients_are_not_compared():
    with pytest.raises(InputError, match="two clients"):
        compare(searched(1), searched(2))
