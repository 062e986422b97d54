import pytest

from pairfit import Audiogram, Fitting, prescribe
from pairfit.hearing.examples import EXAMPLES
from pairfit.prescribing.cautions import cautions, find_cautions
from tests.hearing.reference import SKI_SLOPE


def flat(level):
    return {500: level, 1000: level, 4000: level}


def test_the_papers_subjects_need_none():
    assert not any(cautions(example.audiogram, example.prescribed) for example in EXAMPLES)


@pytest.mark.parametrize(
    ("audiogram", "words"),
    [
        (Audiogram(flat(50), flat(50), bone={"left": flat(20)}), "gap of up to 30 dB in the left"),
        (Audiogram(flat(30), flat(55)), "asymmetric"),
        (Audiogram(flat(55), flat(10)), "right ear's average is normal"),
        (Audiogram({}, flat(30), {"left": flat(120)}), "at any frequency in the left ear"),
        (Audiogram(flat(30), flat(30), {"right": {8000: 90}}), "at 8000 Hz in the right ear"),
        (Audiogram(flat(75), flat(65)), "loss is severe in the left ear"),
        (Audiogram(flat(95), flat(95)), "loss is profound in both ears"),
        (Audiogram(flat(95), flat(85)), "severe in the right ear and profound in the left ear"),
    ],
)
def test_each_loss_outside_the_study_is_named_once(audiogram, words):
    (sentence,) = cautions(audiogram)
    assert words in sentence


def test_a_one_sided_loss_is_remedied_by_aiding_the_poorer_ear():
    audiogram = Audiogram(left=flat(55), right=flat(10))
    (caution,) = find_cautions(audiogram)
    assert caution.remedy == "left only"
    assert not cautions(audiogram, aided_ears=("left",))


def test_a_fitting_that_lives_in_the_limiter_is_named():
    fitting = Fitting([[10] * 5, [35] * 5], 1)
    ((text, remedy),) = find_cautions(Audiogram(flat(30), flat(30)), fitting)
    assert ("ceiling in the right ear" in text, remedy) == (True, "discomfort")
    measured = Audiogram(flat(30), flat(30), discomfort={"right": flat(95)})
    ((text, remedy),) = find_cautions(measured, fitting)
    assert (text.endswith("Lower the gain."), remedy) == (True, "less gain")


def test_a_ski_slope_needs_a_caution_only_where_its_gain_is_great():
    audiogram = Audiogram(SKI_SLOPE, SKI_SLOPE)
    fitting = prescribe(audiogram)
    assert not cautions(audiogram, fitting)
    (caution,) = find_cautions(audiogram, fitting.adjusted(1, [[0] * 5, [0, 0, 0, 0, 20]]))
    assert ("severe in the right ear" in caution.text, caution.remedy) == (True, "pf1")
