"""How far one click raises the level check, by what the device is sent."""

from dataclasses import replace

import pytest

from pairfit import Aid, Fitting
from pairfit.playback.calibration import Calibration
from pairfit.session.procedure import Session
from tests.loudness.meter import sent_db_fs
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


@pytest.mark.parametrize(("route", "rises_db"), [("aids", [6, 2, 6]), ("headphones", [6, 6, 6])])
def test_it_starts_as_quietly_as_ever_and_stops_where_the_last_client_did(route, rises_db):
    rig = begun(Rig().open(GENTLE).connect())
    first_db_fs = sent_db_fs(rig.player.playing)
    assert [rise_db(rig, count) for count in (2, 1)] == [6, 2]
    rig.check_level().controller.open(Session.start(rig.store, "C2", GENTLE, seed=0))
    rig.controller.choose_route(route)
    assert sent_db_fs(begun(rig).player.playing) == pytest.approx(first_db_fs)
    assert [rise_db(rig, 2) for _ in rises_db] == rises_db


@pytest.mark.parametrize(("ears", "mono_ear"), [(("left", "right"), None), (("right",), "right")])
def test_a_one_channel_device_may_play_only_for_a_single_aid(ears, mono_ear):
    rig = Rig().open(replace(GENTLE, aid=Aid(ears=ears))).connect()
    assert begun(rig).player.playing.mono_ear == mono_ear
