"""Each way to calibrate, and the measurement of discomfort, through its dialog."""

import numpy as np
import pytest

from pairfit import Audiogram
from pairfit.hearing.levels import threshold_db_spl
from pairfit_app.sidebar import SOUND
from tests.app.driver import wait

UNEQUAL = Audiogram(left={500: 30, 4000: 30}, right={500: 50, 4000: 50})


@pytest.fixture
def sound(app):
    app.click(app.enter_client("C1", UNEQUAL).go_on)
    app.connect()
    return app.window.sound.widget


def test_an_audiometer_plays_no_speech_until_the_highlighted_tone_has_set_it(app, sound):
    app.click(sound.device.routes["audiometer"])
    assert not sound.level_check.play.isEnabled()
    assert sound.calibration.tone.objectName() == "primary"
    app.click(sound.calibration.tone)
    dialog = app.dialog
    app.click(dialog.save)
    assert "with the tone" in dialog.message.text()
    app.click(dialog.play)
    app.choose(dialog.earphone, dialog.earphone.itemText(0))
    app.click(dialog.save)
    assert wait(lambda: app.view.connection.stored).dial_db_hl == 75
    assert "for this client" in sound.calibration.state.text()
    assert sound.level_check.play.isEnabled()


def test_thresholds_give_each_ear_its_own_estimate(app, sound):
    app.click(sound.calibration.thresholds)
    dialog = app.dialog
    for ups in (8, 8, 8, 5, 5, 5):  # Up from -100 dB in steps of 5, the right ear first.
        for _ in range(ups):
            app.click(dialog.up)
            app.do()
        app.click(dialog.mark)
    assert dialog.save.objectName() == "primary"
    app.click(dialog.save)
    heard_db_spl = np.median(threshold_db_spl(UNEQUAL, [500, 1000, 2000]), axis=1)
    stored = wait(lambda: app.view.connection.stored)
    assert np.array(stored.full_scale_db_spl)[:, 0] == pytest.approx(heard_db_spl - [-75, -60])


def test_measured_discomfort_shows_as_that_ears_ceiling(app, sound):
    left = sound.ceilings["left"].text()
    app.check_level()
    app.step(SOUND)
    app.click(sound.discomfort)
    dialog = app.dialog
    app.click(dialog.starts["right"])
    for _ in range(4):
        wait(lambda: app.view.discomfort.heard)
        app.click(dialog.bearable)
    app.click(dialog.too_loud)
    assert sound.ceilings["right"].text() == "Right 74 dB SPL"  # 65 + 4 * 3, less the last step.
    assert sound.ceilings["left"].text() == left
    assert dialog.doubt.text().startswith("In the right ear the ceiling is below loud speech")
