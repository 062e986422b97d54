"""The Too loud rule and the ceiling, on what a device is sent."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import soundfile

from pairfit import Audiogram, Fitting
from pairfit.errors import DeviceError, InputError
from pairfit.playback.calibration import Calibration
from pairfit.playback.messages import Sound
from pairfit.records.advice.sentences import advice
from pairfit.records.record import Plan
from pairfit.records.store import Client
from pairfit.session.device.heard import Playing
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import Scene
from tests.loudness.meter import sent, sent_db_fs
from tests.session.rig import AIDS, PLAN, Rig, plan

UNEQUAL = Plan(
    Audiogram(left={500: 10, 4000: 20}, right={500: 60, 4000: 70}, discomfort={"left": {1000: 85}}),
    Fitting([[0, 0, 2, 4, 4], [25, 25, 28, 30, 30]], 1.3),
    "typed",
)


def metered(full_scale_db_spl=115, reference="free field"):
    return Calibration.measured(AIDS, -40, [[full_scale_db_spl - 40]] * 2, reference)


def calibrated(session_plan=PLAN, full_scale_db_spl=115):
    rig = Rig().open(session_plan).connect()
    rig.controller.calibrate(metered(full_scale_db_spl))
    return rig.check_level()


@pytest.fixture
def rig():
    rig = Rig().ready(plan(method="adaptive", space="wide"))
    rig.controller.presenter.begin()
    return rig


def blamed(rig):
    return [press.fitting for press in rig.controller.record.too_loud]


@pytest.mark.parametrize(("into_second_s", "index"), [(0.4, 0), (1.6, 1)])
def test_a_press_as_the_second_sound_begins_counts_for_the_first(rig, into_second_s, index):
    fittings = rig.state.question.fittings
    rig.player.sound(0)
    rig.now += 4
    rig.player.sound(1)
    rig.press(into_second_s)
    assert blamed(rig) == [fittings[index]]


@pytest.mark.parametrize("next_has_begun", [False, True])
def test_a_press_just_after_the_answer_counts_for_the_pair_that_was_answered(rig, next_has_begun):
    fittings = rig.state.question.fittings
    rig.answer()
    if next_has_begun:
        rig.player.sound(0)
    rig.press(0.5)
    rig.press(0.5)
    assert blamed(rig) == [fittings[1]]


def test_a_press_long_after_any_sound_only_stops(rig):
    rig.player.finish()
    rig.controller.stop()
    assert "Too loud" in rig.press(60).presentation.notice
    assert blamed(rig) == []


def test_nothing_that_is_too_loud_gets_past_the_connection(rig):
    playlist = rig.player.playing
    rig.player.finish()
    rig.press()
    connection = rig.controller.connection
    careless = replace(connection.rule(), presses=(), ceiling_db_spl=(110, 110))
    for purpose in ("question", "sides", "level check", "calibration", "live"):
        with pytest.raises(InputError, match="too loud"):
            connection.play(Playing(playlist.sounds, purpose, 65, careless))
        assert rig.player.playing is None
    connection.play(
        Playing((Sound(playlist.sounds[0].signal / 100, UNAIDED),), "live", 25, careless)
    )
    assert rig.player.playing.ceiling_db_spl == PLAN.ceiling_db_spl


def test_a_file_that_is_mostly_silence_is_judged_by_its_loudest_second(tmp_path):
    rig = Rig().ready()
    burst = np.zeros(16000 * 30)
    burst[-16000:] = np.random.default_rng(0).normal(0, 0.1, 16000)
    soundfile.write(tmp_path / "burst.wav", burst, 16000)
    tests = rig.controller.sound_tests
    tests.listen(Scene(), 70, UNAIDED)
    rig.player.sound(0)
    rig.press(5)
    with pytest.raises(InputError, match="too loud"):
        tests.listen(tmp_path / "burst.wav", 60, UNAIDED)
    tests.listen(Scene(), 60, UNAIDED)
    tests.refit(Fitting(2, 1))
    with pytest.raises(InputError, match="too loud"):
        tests.refit(Fitting([[0] * 5, [12] * 5], 1))
    assert rig.player.playing is None


def test_a_press_is_about_what_had_played_not_what_was_to_come(tmp_path):
    rig = Rig().ready()
    rising = np.random.default_rng(0).normal(0, 0.01, 16000 * 8) * np.repeat([1, 10], 16000 * 4)
    soundfile.write(tmp_path / "rising.wav", rising, 16000)
    rig.controller.sound_tests.listen(tmp_path / "rising.wav", 80, UNAIDED)
    rig.player.sound(0)
    (press,) = rig.press(3).record.too_loud
    assert press.loudness.at_ears.loudest_second_db == pytest.approx((63, 63), abs=0.5)


@pytest.mark.parametrize("change", ["level check", "calibration", "volume"])
def test_a_press_holds_in_the_devices_own_terms(change):
    rig = Rig().open()
    rig.volume = (50, 50)
    rig.connect().check_level().controller.presenter.begin()
    reported_db_fs = sent_db_fs(rig.player.playing)[1]
    rig.player.finish()
    rig.press()
    rig.volume = (100, 100) if change == "volume" else rig.volume
    rig.connect().check_sides()
    if change == "calibration":
        rig.controller.calibrate(metered(100))
    for _ in range(8 if change == "level check" else 0):
        try:
            rig.controller.level_check.play(1)
        except InputError:
            break
        rig.player.sentence()
        rig.settle()
    rig.check_level().controller.presenter.begin()
    rise_db = 18 if change == "volume" else 0
    for playlist in rig.player.played:
        assert (sent_db_fs(playlist) + rise_db < reported_db_fs).all()


def test_a_level_that_was_checked_under_a_press_is_checked_again_when_that_is_withdrawn(rig):
    rig.player.finish()
    rig.press()
    rig.connect().check_level().controller.withdraw_too_loud()
    assert not rig.settle().connection.checked


def rise_until(rig, ear, too_loud_db_spl):
    """The true levels of the steps, on a device whose full scale is 115 dB SPL."""
    test, levels = rig.controller.discomfort, []
    test.start(ear)
    while rig.player.playing:
        levels.append(sent_db_fs(rig.player.playing)[0] + 115)
        test.bearable()  # Not heard yet, so it does nothing.
        rig.player.finish()
        rig.settle()
        rig.press(0.5) if levels[-1].max() > too_loud_db_spl - 0.5 else test.bearable()
    return np.array(levels)


def test_measured_discomfort_rises_by_3_db_sets_the_ceiling_and_replaces_the_press():
    rig = calibrated()
    rig.controller.presenter.begin()
    rig.player.finish()
    rig.press()
    levels = rise_until(rig, "right", 101)
    assert levels[:, 1] == pytest.approx(np.arange(65, 102, 3), abs=0.3)
    assert levels[:, 0].max() < 0
    assert "needs measuring" in advice(rig.controller.record)
    assert "Nothing as loud" in rig.settle().presentation.notice
    rise_until(rig, "left", 86)
    assert rig.settle().presentation.notice == ""
    record = rig.store.load(rig.controller.record.id)
    assert record.output_limit_db_spl == record.plan.ceiling_db_spl == (83, 98)
    assert "to 98 dB SPL in the right ear and 83 dB SPL in the left" in advice(record)
    assert ([press.ending for press in record.ended_presses], record.too_loud) == (["measured"], ())
    rig.controller.new_program()
    rig.controller.presenter.begin()
    assert rig.player.playing.ceiling_db_spl == (83, 98)


def test_the_measurement_never_passes_110_db_spl():
    rig = calibrated()
    assert rise_until(rig, "left", 200).max() == pytest.approx(107, abs=0.3)
    assert rig.controller.record.plan.ceiling_db_spl[0] == 107


def test_a_measured_ceiling_holds_in_the_devices_own_terms_and_uncalibrated_lifts_nothing():
    rig = Rig().ready()
    rise_until(rig, "left", 200)
    rise_until(rig, "right", 80 - 5)
    assert rig.controller.record.plan.ceiling_db_spl == (PLAN.ceiling_db_spl[0], 77)
    rig.controller.calibrate(metered(110))
    rig.check_level()
    assert rig.player.played[-1].ceiling_db_spl[1] == 67


def test_the_sides_are_checked_with_a_sound_that_suits_either_ear():
    rig = Rig().open(UNEQUAL).connect()
    rig.controller.level_check.play()
    for heard, channel in (("left", 0), ("nothing", 1)):
        playlist = rig.player.playing
        assert [bool(each.any()) for each in sent(playlist)[0].T > 1e-9] == [
            channel == 0,
            channel == 1,
        ]
        assert playlist.sounds[0].fitting.soft_gains_db.max() <= 4
        assert playlist.ceiling_db_spl == (UNEQUAL.ceiling_db_spl[0],) * 2
        rig.player.sound(0)
        assert not rig.settle().connection.can_confirm
        rig.controller.level_check.heard_in(heard)
    assert rig.player.playing.sounds[0].fitting == UNEQUAL.prescribed


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        (["right"], "swapped"),
        (["both"], "mono"),
        (["left", "left"], "mono"),
        (["nothing"] * 7, "Nothing reaches the left"),
    ],
)
def test_swapped_sides_and_a_mono_link_stop_the_level_check(answers, cause):
    rig = Rig().open(UNEQUAL).connect()
    rig.controller.level_check.play()

    def answer(where):
        rig.player.sentence()
        rig.settle()
        rig.controller.level_check.heard_in(where)

    for where in answers[:-1]:
        answer(where)
    with pytest.raises(DeviceError, match=cause):
        answer(answers[-1])
    state = rig.settle().connection
    assert (state.sides, state.step, rig.player.playing) == (("left", "right"), 0, None)


def test_after_the_volume_rose_the_check_starts_quietly_and_stops_at_what_is_known():
    rig = Rig().open()
    rig.volume = (40, 40)
    rig.connect().controller.calibrate(metered(120))
    rig.volume = (100, 100)
    true_db_spl = 120 + 60 * np.log10(100 / 40)
    rig.connect().check_sides()
    assert sent_db_fs(rig.player.playing).max() + true_db_spl < 75
    for _ in range(30):
        rig.controller.level_check.play(1)
        rig.player.sentence()
        rig.settle()
    assert 0 <= rig.player.playing.calibration.full_scale_db_spl[0][0] - true_db_spl < 1
    rig.controller.sound_tests.play_noise("left", None, -65)
    assert rig.player.playing.calibration.full_scale_db_spl[0][0] == pytest.approx(true_db_spl)
    with pytest.raises(InputError, match="ceiling"):
        rig.controller.sound_tests.play_noise("left", None, -45)


def test_an_uncalibrated_check_starts_under_the_last_comfortable_level_after_the_volume_rose():
    rig = Rig().open()
    rig.volume = (30, 30)
    comfortable_db_fs = sent_db_fs(rig.connect().check_level().player.played[-1])
    rig.volume = (100, 100)
    first_db_fs = sent_db_fs(rig.connect().check_sides().player.playing)
    assert (first_db_fs + 60 * np.log10(100 / 30) < comfortable_db_fs - 5).all()


@pytest.mark.parametrize(
    ("calibration", "is_shared"),
    [
        (replace(metered(reference="eardrum"), owner="clinic"), False),
        (metered(reference="coupler"), False),
        (replace(metered(reference="coupler"), owner="clinic"), True),
    ],
)
def test_a_calibration_on_an_ear_or_a_clients_aids_is_theirs_alone(calibration, is_shared):
    rig = Rig().open().connect()
    rig.controller.calibrate(calibration)
    rig.controller.admit(Client("C2"), PLAN, date.today())
    assert (rig.settle().connection.stored is not None) == is_shared
    rig.controller.admit(Client("C1"), PLAN, date.today())
    assert rig.settle().connection.stored
    rig.controller.delete_client("C1")
    assert len(rig.store.calibrations(AIDS)) == is_shared


def test_a_calibration_stored_without_an_owner_is_not_used_until_it_is_claimed():
    rig = Rig().open()
    rig.store.save_calibration(AIDS, metered())
    state = rig.connect().settle().connection
    assert (state.stored, state.known.unclaimed) == (None, metered())
    rig.controller.connection.claim("client")
    assert rig.settle().connection.stored.full_scale_db_spl == metered().full_scale_db_spl
    rig.controller.admit(Client("C2"), PLAN, date.today())
    state = rig.settle().connection
    assert (state.stored, state.known.unclaimed) == (None, None)


@pytest.mark.parametrize("ears", [[1], [0, 1]])
@pytest.mark.parametrize("band", range(5))
def test_one_band_typed_18_db_low_is_queried(ears, band):
    readings = np.full((2, 5), 70.0)
    assert Calibration.measured(AIDS, -45, readings, "free field").doubt is None
    readings[ears, band] -= 18
    assert "18 dB weak at" in Calibration.measured(AIDS, -45, readings, "free field").doubt


def test_a_steadier_sound_as_high_in_every_band_is_refused(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.01, 16000 * 8)
    soundfile.write(tmp_path / "steady.wav", noise, 16000)
    soundfile.write(tmp_path / "uneven.wav", noise * np.repeat([4, *[1] * 7], 16000), 16000)
    rig = Rig().ready()
    rig.controller.sound_tests.listen(tmp_path / "uneven.wav", 70, UNAIDED)
    rig.player.finish()
    (press,) = rig.press().record.too_loud
    assert press.loudness.at_ears.loudest_second_db[0] > 77
    with pytest.raises(InputError, match="too loud"):
        rig.controller.sound_tests.listen(tmp_path / "steady.wav", 70, UNAIDED)


def test_a_second_across_the_seam_of_a_loop_counts(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 1024 * 80)
    noise[1024 * 8 : -1024 * 8] = 0  # Half a second at each end: 7 dB over the file's mean.
    soundfile.write(tmp_path / "ends.wav", noise, 16000)
    rig = Rig().ready()
    rig.controller.sound_tests.listen(Scene(None, "speech-shaped"), 70, UNAIDED)
    rig.player.finish()
    rig.press()
    rig.controller.sound_tests.listen(tmp_path / "ends.wav", 60, UNAIDED)
    with pytest.raises(InputError, match="too loud"):
        rig.controller.sound_tests.listen(tmp_path / "ends.wav", 63.5, UNAIDED)
