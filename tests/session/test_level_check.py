"""How far one click raises the level check, by what the device is sent."""

from dataclasses import replace

import pytest

from pairfit import Aid, Audiogram, Fitting
from pairfit.errors import InputError
from pairfit.loudness.rule import Rule, TooLoudError
from pairfit.playback.calibration import Calibration
from pairfit.records.record import Plan
from pairfit.session.procedure import Session
from tests.loudness.meter import sent, sent_db_fs
from tests.session.rig import AIDS, PLAN, Rig

GENTLE = replace(PLAN, prescribed=Fitting(10, 1.5))
"""Its speech stays clear of the limiter."""
METERED = Calibration.measured(AIDS, -40, [[75]] * 2, "free field")


def rise_db(rig, sentences_begun):
    """From the greediest click, after so many sentences have begun."""
    before_db_fs = sent_db_fs(rig.player.playing)[0].max()
    for index in range(sentences_begun):
        rig.player.sound(index % len(rig.player.playing.sounds))
    rig.settle()
    rig.controller.level_check.play(100)
    return round(sent_db_fs(rig.player.playing)[0].max() - before_db_fs)


def begun(rig):
    rig.check_sides().controller.level_check.play()
    return rig


@pytest.mark.parametrize(("calibration", "step_db"), [(METERED, 3), (None, 2)])
def test_it_rises_6_db_only_after_a_whole_sentence_and_never_unheard(calibration, step_db):
    rig = Rig().open(GENTLE).connect()
    rig.controller.calibrate(calibration)
    begun(rig)
    assert [rise_db(rig, count) for count in (0, 1, 2, 0, 9)] == [0, step_db, 6, 0, 6]


def test_a_sentence_that_is_begun_twice_has_not_been_heard():
    rig = Rig().open(GENTLE).connect().check_sides()
    rig.controller.level_check.play()
    assert rise_db(rig, 1) == 2


def test_it_stops_at_a_calibrated_devices_true_level():
    rig = Rig().open(GENTLE).connect()
    rig.controller.calibrate(METERED)
    begun(rig)
    assert [rise_db(rig, count) for count in (1, 2, 2, 2, 2)] == [3, 6, 6, 3, 0]


@pytest.mark.parametrize(("calibration", "rises_db"), [(METERED, [3, 3, 0]), (None, [2, 2, 2, 0])])
def test_quick_clicks_climb_no_more_than_6_db_until_a_sentence_is_heard(calibration, rises_db):
    rig = Rig().open(GENTLE).connect()
    rig.controller.calibrate(calibration)
    begun(rig)
    assert [rise_db(rig, 1) for _ in rises_db] == rises_db
    assert rise_db(rig, 1) == 6  # That was the next sentence beginning.
    rig.controller.connection.uncheck()
    begun(rig)
    assert [rise_db(rig, 1) for _ in rises_db] == rises_db


def test_quick_clicks_on_nowhere_climb_no_further():
    rig = Rig().open(GENTLE).connect()
    rig.controller.level_check.play()
    for _ in range(4):
        rig.player.sound(0)
        rig.settle()
        rig.controller.level_check.heard_in("nothing")
    first, *_, last = (sent_db_fs(each).max() for each in rig.player.played)
    assert (len(rig.player.played), last - first) == (4, pytest.approx(6, abs=0.1))


@pytest.mark.parametrize("calibration", [METERED, None])
def test_speech_starts_as_quietly_after_a_side_that_was_hard_to_hear(calibration):
    unequal = replace(PLAN, prescribed=Fitting([[5] * 5, [30] * 5], 1.5))
    starts_db_fs = []
    for nowheres in (0, 3):
        rig = Rig().open(unequal).connect()
        rig.controller.calibrate(calibration)
        rig.controller.level_check.play()
        for _ in range(nowheres):
            rig.player.sentence()
            rig.settle()
            rig.controller.level_check.heard_in("nothing")
        starts_db_fs.append(sent_db_fs(rig.check_sides().player.playing))
    assert starts_db_fs[1] == pytest.approx(starts_db_fs[0])


def test_a_side_that_is_refused_is_not_answered_from_the_one_before(monkeypatch):
    def refuse(*_, **__):
        raise TooLoudError

    rig = Rig().open(GENTLE).connect()
    rig.controller.level_check.play()
    rig.player.sentence()
    first, second = rig.settle().connection.sides
    monkeypatch.setattr(Rule, "lowered_db_spl", refuse)
    with pytest.raises(TooLoudError):
        rig.controller.level_check.heard_in(first)
    assert rig.player.playing is None
    with pytest.raises(InputError, match="Play the sound first"):
        rig.controller.level_check.heard_in(second)


def test_a_checked_level_that_is_raised_must_be_confirmed_again():
    rig = Rig().open(GENTLE).connect().check_level()
    rig.controller.level_check.play()
    assert rig.settle().connection.checked
    assert rise_db(rig, 2) == 6
    assert not rig.settle().connection.checked


def test_a_double_click_lowers_the_baseline_once():
    rig = Rig().open(replace(PLAN, prescribed=Fitting(40, 1.5))).connect()
    rig.controller.calibrate(METERED)
    begun(rig).player.sentence()
    rig.settle()
    rig.controller.lower_baseline()
    rig.player.sound(0)
    rig.settle()
    with pytest.raises(InputError):
        rig.controller.lower_baseline()
    assert rig.controller.record.plan.prescribed == Fitting(22, 1.5)
    assert rig.settle().connection.notice.startswith("The baseline is now 18 dB lower.")


@pytest.mark.parametrize(
    ("readings_db_spl", "discomfort"),
    [([[55], [60]], {}), ([[85]] * 2, {"left": {1000: 85}}), ([[60, 60, 60, 55, 50]] * 2, {})],
    ids=["a weak device", "a low ceiling", "uneven bands"],
)
def test_it_starts_18_db_under_its_end_where_the_limiter_acts(readings_db_spl, discomfort):
    loss = Audiogram({500: 70, 4000: 70}, {500: 75, 4000: 80}, discomfort=discomfort)
    rig = Rig().open(Plan(loss, Fitting([[35] * 5, [45] * 5], 1.5), "typed")).connect()
    rig.controller.calibrate(Calibration.measured(AIDS, -40, readings_db_spl, "free field"))
    side, _, start, *_, end = rig.check_level().player.played
    assert sent_db_fs(end) - sent_db_fs(start) == pytest.approx(18, abs=0.1)
    assert (sent_db_fs(side) < sent_db_fs(start)[0] + 1).all()


def test_under_a_very_low_ceiling_it_starts_at_the_least_that_the_limiter_holds():
    loss = Audiogram({500: 30, 4000: 30}, {500: 35, 4000: 40}, discomfort={"left": {1000: 55}})
    rig = Rig().open(Plan(loss, Fitting(20, 1.5), "typed")).connect()
    rig.controller.calibrate(METERED)
    start = begun(rig).player.playing
    assert start.ceiling_db_spl[0] == 40
    assert sent_db_fs(start)[:, 0].max() + METERED.full_scale_db_spl[0][0] < 40


def next_client(rig, code="C2"):
    rig.controller.open(Session.start(rig.store, code, GENTLE, seed=0))
    return begun(rig)


def test_how_far_one_client_raised_it_does_not_lead_the_next():
    rig = begun(Rig().open(GENTLE).connect())
    first_db_fs = sent_db_fs(rig.player.playing)
    assert [rise_db(rig, count) for count in (2, 2, 2)] == [6, 6, 6]
    known = rig.check_level().settle().connection.known
    assert sent_db_fs(next_client(rig).player.playing) == pytest.approx(first_db_fs)
    assert rig.settle().connection.known == known


def test_a_device_that_was_found_loud_starts_no_louder_for_any_later_client():
    rig = Rig().open(GENTLE)
    rig.volume = (50, 50)
    comfortable_db_fs = sent_db_fs(rig.connect().check_level().player.played[-1])
    rig.volume = (100, 100)
    rig.connect()
    for code in ("C2", "C3", "C4"):
        assert (sent_db_fs(next_client(rig, code).player.playing) + 18 < comfortable_db_fs).all()
        assert [rise_db(rig, 2) for _ in range(3)] == [6, 6, 6]
        rig.check_level()


def test_a_device_that_was_found_loud_stays_so_at_the_same_volume():
    rig = Rig().open(GENTLE)
    rig.volume = (50, 50)
    rig.connect().check_level()
    rig.volume = (100, 100)
    comfortable_db_fs = sent_db_fs(rig.connect().check_level().player.played[-1])
    assert (sent_db_fs(next_client(rig).player.playing) < comfortable_db_fs + 0.1).all()


def test_a_calibration_that_was_removed_leaves_nothing_behind():
    rig = Rig().open(GENTLE).connect()
    known = rig.settle().connection.known
    rig.controller.calibrate(Calibration.measured(AIDS, -40, [[100]] * 2, "free field"))
    rig.check_level().controller.calibrate(None)
    assert rig.settle().connection.known == known


def test_a_device_that_was_found_loud_at_a_lower_volume_is_remembered_too():
    rig = Rig().open(GENTLE)
    rig.volume = (100, 100)
    rig.connect().check_level()
    rig.volume = (50, 50)
    assert rise_db(begun(rig.connect()), 1) == 2
    comfortable_db_fs = sent_db_fs(rig.check_level().player.played[-1])
    rig.volume = (100, 100)
    assert (sent_db_fs(begun(rig.connect()).player.playing) + 18 < comfortable_db_fs).all()


@pytest.mark.parametrize(
    ("route", "calibration"),
    [
        ("aids", Calibration.measured(AIDS, -40, [[95]] * 2, "free field")),
        ("audiometer", Calibration.through_audiometer(AIDS, -26, 90, "TDH-39")),
    ],
)
def test_a_click_on_another_route_makes_the_start_no_louder(route, calibration):
    rig = Rig().open(GENTLE).connect()
    rig.controller.choose_route(route)
    rig.controller.calibrate(calibration)
    start_db_fs = sent_db_fs(begun(rig).player.playing)
    rig.controller.choose_route("headphones")
    rig.controller.sound_tests.play_noise("left", None, -70)
    assumed, measured = rig.player.playing.calibration, calibration.full_scale_db_spl[0]
    assert assumed.full_scale_db_spl[0][0] == pytest.approx(max(measured))
    assert (sent_db_fs(begun(rig).player.playing) < start_db_fs + 0.1).all()
    assert (sent_db_fs(next_client(rig).player.playing) < start_db_fs + 0.1).all()


@pytest.mark.parametrize(("ears", "mono_ear"), [(("left", "right"), None), (("right",), "right")])
def test_a_one_channel_device_may_play_only_for_a_single_aid(ears, mono_ear):
    rig = Rig().open(replace(GENTLE, aid=Aid(ears=ears))).connect()
    assert begun(rig).player.playing.mono_ear == mono_ear


@pytest.mark.parametrize(
    ("route", "sounding"), [("aids", [False, True]), ("headphones", [True] * 2)]
)
def test_a_single_aid_is_sent_nothing_of_the_other_ears(route, sounding):
    rig = Rig().open(replace(GENTLE, aid=Aid(ears=("right",)))).connect()
    rig.controller.choose_route(route)
    assert (sent(begun(rig).player.playing)[0] > 1e-9).any(axis=0).tolist() == sounding
