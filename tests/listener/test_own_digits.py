"""The digit test on a clinic's own recordings."""

import numpy as np
import pytest
import soundfile

from pairfit.errors import InputError
from pairfit.outcomes.digit_recordings import read_digits
from pairfit.records.exports import export, read_json
from pairfit.records.store import Store
from pairfit.session.checks import digit_check
from pairfit.session.checks.own_digits import with_digits
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.kept import kept_path
from pairfit.sound.scene import Scene, Stimulus, mix
from pairfit_assets import ASSETS
from tests.session.rig import PLAN

RATE = 16000
LEVELS_DB = np.linspace(-4, 5, 10)


def record_digits(folder, name="{}.wav", digits=range(10), noise=None):
    """One word stands for every digit, each at its own level and with its own long pauses."""
    folder.mkdir(parents=True, exist_ok=True)
    word, rate = soundfile.read(ASSETS / "digits" / "6.flac")
    for digit, level_db in zip(digits, LEVELS_DB, strict=False):
        padded = np.pad(word, (rate, rate * digit // 5))
        soundfile.write(folder / name.format(digit), 0.3 * 10 ** (level_db / 20) * padded, rate)
    if noise:
        hiss = np.random.default_rng(0).normal(0, 0.05, 5 * RATE)
        soundfile.write(folder / noise, hiss, RATE)
    return folder


@pytest.mark.parametrize("name", ["{}.wav", "0{}.flac", "F1_digit{}_44k.wav", "{} tres.mp3"])
def test_each_recording_is_known_by_the_digit_in_its_name(tmp_path, name):
    found = read_digits(record_digits(tmp_path, name, noise="Noise.wav"))
    assert found == {name.format(digit): str(digit) for digit in range(10)}


@pytest.mark.parametrize(
    ("digits", "cause"), [(range(1, 11), "which digit is which"), (range(9), "and es has 9")]
)
def test_track_numbers_and_a_missing_digit_are_refused(tmp_path, digits, cause):
    with pytest.raises(InputError, match=cause):
        read_digits(record_digits(tmp_path / "es", digits=digits))


def test_the_digits_keep_their_differences_in_level_about_the_stated_one(tmp_path):
    folder = str(record_digits(tmp_path))
    expected_db = LEVELS_DB - 10 * np.log10(np.mean(10 ** (LEVELS_DB / 10)))
    for digit in range(10):
        levelled, kept = (
            mix(Stimulus(Scene(folder, None, keeps_levels=keeps), (f"{digit}.wav",), 60, 0), RATE)
            for keeps in (False, True)
        )
        found_db = 20 * np.log10(kept.std() / levelled.std())
        assert found_db == pytest.approx(expected_db[digit], abs=0.1)


@pytest.mark.parametrize("is_kept", [False, True], ids=["by its path", "from a protocol"])
def test_a_threshold_comes_with_its_recordings_noise_and_normal_value(tmp_path, is_kept):
    speech = f"kept:{'0' * 16}/Dígitos" if is_kept else str(tmp_path / "Dígitos")
    record_digits(kept_path(speech) or tmp_path / "Dígitos", "d{}.wav", noise="noise.wav")
    with pytest.raises(InputError, match="normal threshold of your own"):
        with_digits(digit_check(UNAIDED), speech)
    session, person = Session.start(Store(), "C1", PLAN), SimulatedClient(PLAN, 1)
    check = session.add_check(with_digits(digit_check(UNAIDED, normal_srt_db=-6.5), speech))
    question = session.next_question(check)
    assert question.stimulus.clips == tuple(f"d{digit}.wav" for digit in question.target)
    assert question.stimulus.scene.keeps_levels
    assert session.render(question, RATE)[0].any()
    assert question.stimulus.scene.noise == f"{speech}/noise.wav"
    while not session.is_done(check):
        session.answer(question := session.next_question(check), person.respond(question))
    export(session.record, "json", tmp_path / "s.json")
    found = read_json(tmp_path / "s.json").digit_threshold
    assert found.srt_db == pytest.approx(person.srt_db, abs=3)
    assert (
        str(found)
        .split(" with ")[1]
        .startswith("the clinic's digits “Dígitos”; normal is −6.5 dB.")
    )
