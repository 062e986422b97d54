import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairfit import Audiogram, Fitting, InputError
from pairfit.audibility.sii import (
    FREQUENCIES_HZ,
    IMPORTANCE,
    aided_sii,
    aided_speech_db_spl,
    sii,
)
from pairfit.audibility.speech_map import audibility_cost, speech_map
from pairfit.sound.bands import SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ, IN_BANDS
from pairfit_assets import ASSETS
from tests.hearing.reference import table
from tests.sound.speech import heard, passage

LOPSIDED = Audiogram(left={1000: 0}, right={500: 40, 4000: 60})
NO_LIMIT = Audiogram({1000: 90}, {1000: 90})
AIDED = Fitting([[0] * 5, [15, 20, 25, 30, 30]], [[1] * 5, [1.3] * 5])


def test_published_vectors(shared):
    for row in table(shared, "sii_vectors"):
        inputs = [
            np.array(row[name].split(), dtype=float)
            for name in ("speech", "noise", "threshold", "importance")
        ]
        assert sii(*inputs) == pytest.approx(float(row["computed_sii"]), abs=1e-4), row["case"]


def test_importance_is_the_standards(shared):
    assert IMPORTANCE.tolist() == [
        float(r["importance"]) for r in table(shared, "sii_third_octave")
    ]


@given(st.floats(0, 120), st.floats(-10, 120), st.floats(0, 40))
def test_more_loss_never_raises_the_index(level, loss, more):
    audiogram = Audiogram({1000: loss}, {1000: min(loss + more, 130)})
    better, worse = aided_sii(UNAIDED, audiogram, level)
    assert 0 <= worse <= better <= 1


def test_each_ear_has_its_own_gain_and_loss():
    unaided, aided = aided_sii(UNAIDED, LOPSIDED, 50), aided_sii(AIDED, LOPSIDED, 50)
    assert unaided[0] == aided[0] > 0.95
    assert unaided[1] < 0.1 < 0.4 < aided[1]


@pytest.mark.parametrize("level_db_spl", SPEECH_LEVELS_DB_SPL)
def test_aided_speech_is_what_the_compressor_gives_to_speech(level_db_spl):
    fitting = Fitting([[5, 10, 12, 15, 15], [15, 20, 25, 30, 30]], [[1.5] * 5, [3] * 5], 50)
    truth_db = heard(passage(ASSETS / "sentences", 11, 22050, first=1), fitting, 110)[1]
    at = SPEECH_LEVELS_DB_SPL.index(level_db_spl)
    aided, unaided = (aided_speech_db_spl(f, NO_LIMIT, level_db_spl) for f in (fitting, UNAIDED))
    mapped_db = [np.interp(BAND_FREQUENCIES_HZ, FREQUENCIES_HZ, ear) for ear in aided - unaided]
    assert mapped_db == pytest.approx(truth_db[:, at, IN_BANDS], abs=1.5)
    assert np.abs(fitting.gain_table()[:, at] - truth_db[:, at, IN_BANDS]).max() > 2


def test_gain_past_the_ceiling_adds_nothing():
    loud, louder = (aided_speech_db_spl(Fitting(gain, 1), LOPSIDED, 80) for gain in (40, 60))
    assert louder == pytest.approx(loud)


def test_a_level_that_is_no_number_is_refused():
    with pytest.raises(InputError, match="speech level"):
        aided_sii(AIDED, LOPSIDED, float("nan"))


def test_speech_map_at_1_khz():
    normal = speech_map(UNAIDED, LOPSIDED)["left"]
    at = normal.frequencies_hz.index(1000)
    curves = [curve[at] for curve in vars(normal).values()]
    assert curves == pytest.approx([1000, 2.4, 102.4, 48.7, 33.7, 63.7])


def test_audibility_cost_names_the_ear_and_level():
    cost = audibility_cost(AIDED, AIDED.adjusted(gain_changes_db=-6), LOPSIDED)
    left_over = aided_sii(Fitting([9, 14, 19, 24, 24], 1.3), LOPSIDED, 50)[1]
    assert re.search(
        rf"right ear\..* soft speech on the right, from 0\.\d\d to {left_over:.2f}", cost
    )
    assert audibility_cost(AIDED, AIDED, LOPSIDED) is None


def test_audibility_cost_names_each_level_and_ear_and_the_greatest_fall(monkeypatch):
    after = {50: [0.48, 0.52], 65: [0.48, 0.43], 80: [0.47, 0.41]}  # Left first.
    monkeypatch.setattr(
        "pairfit.audibility.speech_map.aided_sii",
        lambda fitting, _, level: [0.5, 0.5] if fitting == AIDED else after[level],
    )
    assert audibility_cost(AIDED, UNAIDED, LOPSIDED) == (
        "The personalised setting makes less of average and loud speech audible in both ears. "
        "The SII falls most for loud speech on the right, from 0.50 to 0.41."
    )
    after = dict.fromkeys(after, (0.5, 0.5)) | {80: (0.4, 0.4)}
    assert audibility_cost(AIDED, UNAIDED, LOPSIDED).endswith("from 0.50 to 0.40.")
