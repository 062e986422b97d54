from dataclasses import replace

import pytest

from pairfit import InputError
from pairfit.records.advice.comparison import compare
from pairfit.records.advice.targets import band_gains_db
from pairfit.sound.scene import Scene
from tests.records.sessions import empty, preferring, searched

BEST = searched().personalised


def test_an_exact_repeat_agrees_everywhere():
    assert compare(searched(), searched()).sentence == (
        "The personalised settings agree within 3 dB in 5 of 5 bands. "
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
    cells = (", ".join(map(str, shown_db + more_db)) for more_db in (0, 5))
    row = ("Personalised gain at 50, 65, 80 dB, 1–2 kHz", *cells, "5 dB")
    assert row in comparison.rows
    assert {len(each) for each in comparison.rows} == {len(comparison.header)}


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
