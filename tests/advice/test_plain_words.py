"""The sentence of what changed is true of the gains, whatever the advice."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pairfit import Aid, Audiogram, Fitting
from pairfit.loudness.reports import Press
from pairfit.records.advice.plain_words import what_changed
from pairfit.records.record import Plan, SessionRecord
from pairfit.session.return_visit import return_plan
from tests.records.sessions import preferring, searched

HEARING = Audiogram({250: 40, 1000: 50, 4000: 65}, {250: 25, 1000: 35, 4000: 55})
BASELINE = Fitting([[16, 20, 24, 28, 28], [12, 14, 18, 22, 24]], [[1.5] * 5, [1.2] * 5], 55)
RECORD = SessionRecord("C-1", Plan(HEARING, BASELINE, "typed"))
NONE = [0] * 5
PARTS = {"bass": [0, 1], "mid-range": [2], "treble": [3, 4], "volume": [0, 1, 2, 3, 4]}


def said(scales=1, gains_db=0, record=RECORD):
    return what_changed(replace(record, by_hand=record.plan.prescribed.adjusted(scales, gains_db)))


@pytest.mark.parametrize(
    ("scales", "gains_db", "sentence"),
    [
        (1, 0, "No change from the baseline."),
        (1, -3, "Less volume."),
        (1, [0, 1, 0, -2, 0], "Only fine changes, of up to 2 dB."),
        (1, [6, 6, 0, -8, -8], "Less treble, and more bass."),
        (1, [0, 0, 6, 6, 6], "More mid-range and treble."),
        (1, [4, 4, 0, -12, -12], "Less treble."),
        ([1, 1, 1, 3, 3], [0, 0, 0, 3, 3], "Less treble for loud sounds."),
        (
            [1, 1, 0.84, 1, 1],
            [0, 0, -4, -6, -6],
            "Less treble, and less mid-range for soft sounds.",
        ),
        ([1, 1, 2, 1, 1], [0, 0, 2, -7, -7], "Less treble, and less mid-range for loud sounds."),
        (1, [[0, 0, 0, -6, -6], [0, 0, 0, -5, -5]], "Less treble."),
        (1, [[0, 0, 0, -4, -4], [0, 0, 0, -2, -3]], "Less treble."),
        (
            1,
            [[-3] * 5, [0, 0, 0, -12, -12]],
            "In the right ear, less treble; in the left ear, less volume.",
        ),
        (1, [[0, 0, 0, -6, -6], NONE], "In the left ear, less treble."),
        (1, [[-4] * 5, [4] * 5], "In the right ear, more volume; in the left ear, less volume."),
    ],
)
def test_known_changes(scales, gains_db, sentence):
    assert said(scales, gains_db) == sentence


def test_a_kept_baseline_has_no_change_whatever_the_search_preferred():
    assert what_changed(preferring(searched().personalised, reliable=False)).startswith("No change")
    assert what_changed(searched()).startswith("Less")


def test_one_aided_ear_is_named():
    record = SessionRecord("C-1", replace(RECORD.plan, aid=Aid(ears=("right",))))
    assert said(1, [NONE, [-4] * 5], record) == "In the right ear, less volume."


def test_a_baseline_that_was_turned_down_or_adjusted_has_changed():
    pressed = replace(RECORD, too_loud=(Press(BASELINE.adjusted(1, -4), 75),))
    assert what_changed(pressed) == "Less volume."
    plan = replace(RECORD.plan, prescribed=BASELINE.adjusted(1, 4), adjusted_from=BASELINE)
    assert what_changed(replace(RECORD, plan=plan)) == (
        "Counting the adjustment by hand: more volume."
    )


def test_a_return_visit_counts_from_the_last_advice():
    last = replace(RECORD, by_hand=BASELINE.adjusted(1, -4))
    visit = SessionRecord("C-1", return_plan(last, "sharp"))
    assert said(1, [0, 0, 0, -6, -6], visit) == "Less treble."


def test_a_listed_setting_may_differ_in_speed_alone():
    linear = SessionRecord("C-1", replace(RECORD.plan, prescribed=BASELINE.changed(ratios=1)))
    slow = linear.plan.prescribed.changed(release_ms=900)
    assert "speed of compression" in what_changed(replace(linear, by_hand=slow))


def claims(sentence):
    """Each as (ears, sign, bands, levels), read back from the words."""
    for clause in sentence.lower().split("; "):
        ears = [0] if "left" in clause else [1] if "right" in clause else [0, 1]
        for way, words in re.findall(r"(less|more) (.*?)(?=less |more |$)", clause):
            named = [at for at, name in enumerate(["soft", "average", "loud"]) if name in words]
            for bands in (bands for part, bands in PARTS.items() if part in words):
                yield ears, 1 if way == "more" else -1, bands, named or [0, 1, 2]


def per_tone(values):
    tones = st.lists(st.lists(values, min_size=3, max_size=3), min_size=2, max_size=2)
    return tones.map(lambda table: np.array(table)[:, [0, 0, 1, 2, 2]])


@settings(max_examples=150)
@given(per_tone(st.sampled_from([1, 1, 1.5, 3])), per_tone(st.integers(-10, 10)))
def test_every_claim_holds_by_the_gain_law_and_no_large_change_is_called_fine(scales, gains_db):
    # Speech's peaks are compressed as a steady sound about 5 dB louder is.
    levels = [55, 70, 85]
    law_db = BASELINE.adjusted(scales, gains_db).gain_table(levels) - BASELINE.gain_table(levels)
    found = list(claims(said(scales, gains_db)))
    for ears, sign, bands, named in found:
        assert (sign * law_db[np.ix_(ears, named, bands)].mean(axis=-1) > 0).all()
    largest_db = max((np.abs(law_db[np.ix_(e, n, b)]).max() for e, _, b, n in found), default=0)
    assert largest_db >= np.abs(law_db).max() / 2 - 3
