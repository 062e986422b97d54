"""Presses at the moments when it is least clear what they are about."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
import soundfile

from pairfit import Aid, Fitting
from pairfit.errors import InputError
from pairfit.loudness.reports import Reports
from pairfit.records.advice.sentences import advice
from pairfit.records.settings import REPORTS
from pairfit.records.store import Store
from pairfit.sound.fitting import UNAIDED
from tests.loudness.meter import sent_db_fs
from tests.loudness.test_device import UNEQUAL, calibrated, rise_until
from tests.session.rig import AIDS, Rig

OTHER_DEVICE = replace(AIDS, name="other")


def test_a_quick_press_on_noise_in_the_other_ear_holds_for_both_ears():
    rig = calibrated()
    for ear, level_db_fs in (("right", -55), ("left", -40)):
        rig.now += 5
        rig.controller.sound_tests.play_noise(ear, None, level_db_fs)
        rig.player.sound(0)
        rig.settle()
    (press,) = rig.press(0.7).record.too_loud
    assert press.loudness.sent.loudest_second_db == pytest.approx((-40, -55), abs=0.7)
    with pytest.raises(InputError, match="too loud"):
        rig.controller.sound_tests.play_noise("left", None, -40)


def listen_to(rig, tmp_path, amplitudes, fitting):
    """Four seconds of noise at each amplitude, at 65 dB SPL in all."""
    noise = np.random.default_rng(0).normal(0, 0.01, 64000 * len(amplitudes))
    soundfile.write(tmp_path / "noise.wav", noise * np.repeat(amplitudes, 64000), 16000)
    rig.controller.sound_tests.listen(tmp_path / "noise.wav", 65, fitting)
    rig.player.sound(0)
    rig.settle()


def test_a_live_press_is_about_what_was_heard_while_the_gains_moved(tmp_path):
    rig = Rig().ready()
    listen_to(rig, tmp_path, [10, 1], Fitting([[0] * 5, [10] * 5], 1))
    rig.now += 5
    rig.controller.sound_tests.refit(Fitting([[24] * 5, [4] * 5], 1))
    (press,) = rig.press(2).record.too_loud
    # The left was loudest after its gain rose. The right is still too loud after its gain fell.
    assert press.loudness.at_ears.loudest_second_db == pytest.approx((48 + 24, 68 + 4), abs=0.5)


def test_a_press_after_a_file_has_fallen_silent_is_about_what_came_before(tmp_path):
    rig = Rig().ready()
    listen_to(rig, tmp_path, [1, 0, 0, 0, 0], UNAIDED)
    (press,) = rig.press(17).record.too_loud
    assert press.loudness.at_ears.loudest_second_db == pytest.approx((72, 72), abs=0.5)


def pressed_in_a_pair(rig):
    rig.controller.presenter.begin()
    rig.player.finish()
    return rig.press()


def test_a_second_press_leaves_the_notice_of_the_first():
    rig = Rig().ready()
    assert pressed_in_a_pair(rig).presentation.notice == rig.press(0.2).presentation.notice


def test_the_last_press_is_withdrawn_although_an_older_one_came_later():
    rig = Rig().ready()
    (last,) = pressed_in_a_pair(rig).record.too_loud
    older = replace(last, at=last.at - timedelta(microseconds=1))
    rig.store.add_reports("C1", Reports((older,)))
    rig.controller.withdraw_too_loud()
    assert rig.controller.record.too_loud == (older,)


def test_a_press_on_a_full_disk_is_stored_as_soon_as_there_is_room(tmp_path):
    with Store(tmp_path / "records") as store:
        rig = Rig(store).ready()
        rig.controller.presenter.begin()
        rig.player.finish()
        store._db.execute("PRAGMA query_only = ON")
        assert rig.press().has_unsaved_notes
        store._db.execute("PRAGMA query_only = OFF")
        assert not rig.settle().has_unsaved_notes
        assert len(store.recall(REPORTS, "C1").presses) == 1


def raise_the_check(rig, steps):
    for step in (0, *[1] * steps):
        rig.controller.level_check.play(step)
        rig.player.sentence()
        rig.player.sound(0)
        rig.settle()


def test_an_uncalibrated_check_can_rise_again_to_just_under_the_press():
    rig = Rig().open(UNEQUAL).connect().check_sides()
    raise_the_check(rig, 6)
    reported_db_fs = sent_db_fs(rig.player.playing)[0]
    rig.press(6)
    with pytest.raises(InputError, match="cannot go higher"):
        raise_the_check(rig, 12)
    under_db = reported_db_fs - sent_db_fs(rig.player.playing).max(axis=0)
    assert 1.8 < under_db.min() < 5


def test_on_another_device_it_cannot_since_nothing_tells_how_loud_that_is():
    rig = Rig().open(UNEQUAL).connect().check_sides()
    rig.press(6)
    rig.controller.connect(OTHER_DEVICE)
    rig.settle()
    rig.check_sides()
    with pytest.raises(InputError, match="calibrate"):
        raise_the_check(rig, 1)


def test_a_check_that_is_under_way_starts_again_when_a_press_is_withdrawn():
    rig = Rig().open().connect().check_sides()
    rig.press(6)
    raise_the_check(rig, 0)
    rig.controller.withdraw_too_loud()
    assert not rig.settle().connection.can_confirm


def test_on_phones_a_better_unaided_ear_gets_no_gain_in_the_left_and_right_check():
    rig = Rig().open(replace(UNEQUAL, aid=Aid(ears=("right",)))).connect()
    rig.controller.choose_route("headphones")
    rig.controller.level_check.play()
    for heard in ("left", "nothing"):
        assert not rig.player.playing.sounds[0].fitting.soft_gains_db.any()
        rig.player.sound(0)
        rig.settle()
        rig.controller.level_check.heard_in(heard)
    assert rig.settle().connection.sides == ()


def click_up_and_say_too_loud(rig, ear, steps):
    test = rig.controller.discomfort
    test.start(ear)
    for click in (*[test.bearable] * steps, test.too_loud):
        rig.player.finish()
        rig.settle()
        click()


@pytest.mark.parametrize("was_finished", [True, False])
def test_a_quick_press_in_the_second_ear_does_not_get_the_first_ears_level(was_finished):
    rig = calibrated()
    test = rig.controller.discomfort
    test.start("right")
    for _ in range(8):
        rig.player.finish()
        rig.settle()
        test.bearable()
    if was_finished:
        test.too_loud()
    test.start("left")
    rig.player.sound(0)
    assert rig.press(0.8).record.plan.ceiling_db_spl[0] == 62


def test_the_listener_may_press_as_the_clinician_clicks_too_loud():
    rig = calibrated()
    for ear in ("right", "left"):
        click_up_and_say_too_loud(rig, ear, 8)
        record = rig.press(0.3).record
    assert (record.too_loud, record.output_limit_db_spl) == ((), (86, 86))


def test_an_uncalibrated_measurement_lifts_no_measured_ceiling_and_gives_no_output_limit():
    rig = calibrated()
    rise_until(rig, "left", 80)
    text = advice(rig.controller.record)
    assert "an estimated 95 dB SPL in the right ear and 77 dB SPL in the left" in text
    rig.controller.connect(OTHER_DEVICE)
    rig.settle()
    rise_until(rig.check_level(), "left", 90)
    assert rig.controller.record.plan.ceiling_db_spl[0] == 77
    assert "needs measuring on a calibrated device" in advice(rig.controller.record)
