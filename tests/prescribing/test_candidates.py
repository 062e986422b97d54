import numpy as np
import pytest

from pairfit import Fitting, InputError, start_search
from pairfit.prescribing.candidates import read_candidates
from pairfit.sound.speech_gain import band_gains_db

BASELINE = Fitting([[5] * 5, [20] * 5], [[1] * 5, [2] * 5], attack_ms=5)
PROGRAMS = """Setting,Speech,250,500,1000,2000,4000,6000
Everyday,50 dB,10,10,10,10,10,10
Everyday,80 dB,10,10,10,10,10,10
Comfort,50 dB,4,4,4,4,4,4
Comfort,80 dB,4,4,4,4,4,4
"""


def read(tmp_path, text, **how):
    (path := tmp_path / "settings.csv").write_text(text, newline="")
    return read_candidates(path, BASELINE, **how)


@pytest.mark.parametrize(
    "text",
    [
        PROGRAMS,
        "My aid's programs\r\n\r\n" + PROGRAMS.replace(",", ";").replace("\n", "\r\n\r\n"),
        PROGRAMS.replace("Setting", "PROGRAMS").replace("Everyday,80", ",80"),
        PROGRAMS.replace("50 dB", "50").replace("80 dB", "80").replace("Speech", "Input level"),
    ],
)
def test_programs_are_read_by_name_however_the_table_was_saved(tmp_path, text):
    found = read(tmp_path, text)
    assert list(found) == ["Everyday", "Comfort"]
    for fitting, gain_db in zip(found.values(), (10, 4), strict=True):
        assert fitting.gain_table() == pytest.approx(np.full((2, 3, 5), gain_db))
        assert fitting.attack_ms == 5
    pair = start_search(BASELINE, "adaptive", "list", candidates=list(found.values())).next_pair()
    assert {pair.first, pair.second} == set(found.values())


def test_presets_at_one_level_keep_the_baselines_compression(tmp_path):
    found = read(tmp_path, "Preset,250,1000,4000,6000\n1,12,12,12,12\n=2,0,0,20,20\n")
    assert band_gains_db(found["1"], 65) == pytest.approx(np.full((2, 1, 5), 12), abs=0.05)
    assert band_gains_db(found["=2"], 65)[:, 0, [0, 4]].round(1).tolist() == [[0, 20]] * 2
    assert (found["1"].ratios == BASELINE.ratios).all()


def test_an_ear_that_a_preset_leaves_out_keeps_the_baseline(tmp_path):
    text = "Name,Ear,250,1000,4000\nA,Right 65 dB,9,9,9\nB,Right 65 dB,15,15,15\n"
    assert band_gains_db(read(tmp_path, text)["A"], 65)[:, 0, 1].round(1).tolist() == [5, 9]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PROGRAMS.replace("Setting", "Which"), 'Head the column of names "Setting"'),
        (PROGRAMS.replace("80 dB,4,4", "80 dB,4,x"), 'setting "Comfort".*D5'),
        (PROGRAMS.replace(",4", ",10").replace(",10000", ",4000"), "two settings that differ"),
        ("Preset,250,1000,4000\n" + "".join(f"{n},1,2,3\n" for n in range(500)), "over 100"),
    ],
    ids=range(4),
)
def test_a_fault_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
