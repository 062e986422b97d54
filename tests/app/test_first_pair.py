"""From launch to the first pair, for a new client on a device that an earlier visit has used."""

from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from pairfit import Audiogram
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.playback.messages import Lost, Playlist
from pairfit.records.store import Store
from pairfit_app.sidebar import COMPARE, SOUND
from tests.app.driver import Driver, InstantPlayer, pause, wait
from tests.app.test_protocols import InlineWorker
from tests.loudness.meter import sent_db_fs

SPEAKERS, AIDS = Device("speakers", "Test"), Device("aids", "Test")
FULL_SCALE_DB_SPL = 100
COUPLER = Calibration.measured(AIDS, -30, [[FULL_SCALE_DB_SPL - 30]] * 2, "free field")
CALIBRATIONS = {
    "the clinic's": replace(COUPLER, owner="clinic"),
    "another client's": replace(COUPLER, reference="eardrum"),
    "none": None,
}


class Clicks(QObject):
    """Counts every press of the mouse, on whichever widget."""

    def __init__(self):
        super().__init__()
        self.count = 0

    def eventFilter(self, _watched, event):
        self.count += event.type() == QEvent.Type.MouseButtonPress and event.spontaneous()
        return False


class Booth:
    """All that reaches any device."""

    def __init__(self):
        self.devices, self.played = [], []

    def connect(self, device, report):
        self.devices.append(device)
        self.report = report
        player = InstantPlayer(device, report)
        send = player.send

        def listen(command):
            self.played += [command] * isinstance(command, Playlist)
            send(command)

        player.send = listen
        return player

    @property
    def side(self):
        left, right = sent_db_fs(self.played[-1])[0]
        return "left" if left > right else "right"


def launch(store, booth=None, devices=(SPEAKERS, AIDS)):
    app = Driver(store, InlineWorker(), (booth or Booth()).connect, lambda: list(devices))
    app.passes_the_opening = False
    if app.view.record.trials:
        app.window.show_session()
    return closing(app)


def earlier_visit(store, calibration=None):
    with launch(store) as app:
        app.connect(AIDS.name)
        app.do(lambda controller: controller.calibrate(calibration))
        app.click(app.raise_level(to_db=0 if calibration else 120 - FULL_SCALE_DB_SPL).comfortable)
        wait(lambda: app.window.step == COMPARE)
        app.click(app.highlighted())
        app.answer_all(most=1)


def type_client(app, right_db_hl, left_db_hl):
    client = app.window.client
    app.click(app.window.sidebar.new_client)
    app.window.activateWindow()
    QTest.keyClicks(client.code, "N1")
    grid = client.editor.grid
    first = grid.item(0, 0)
    QTest.mouseClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualItemRect(first).center()
    )
    for level_db_hl in (right_db_hl, left_db_hl):
        for hz in list(grid.frequencies_hz):
            for key in (*str(level_db_hl) * (hz in (500, 4000)), Qt.Key.Key_Tab):
                QTest.keyClick(wait(QApplication.focusWidget), key)
                pause(0)


def next_button(app, booth):
    """The highlighted one, but for the answers that only the client can give."""
    card, state = app.window.sound.widget.level_check, app.view.connection
    if not app.view.sound_test or (state.stored and not state.sides):
        return app.highlighted()
    assert [
        each for each in card.findChildren(QAbstractButton, "primary") if each.isVisible()
    ] == []
    if state.sides:
        return card.places[booth.side]
    too_soft_db = np.max(state.calibration.full_scale_db_spl) - FULL_SCALE_DB_SPL
    if not too_soft_db:
        return card.comfortable
    return card.louder if too_soft_db >= 6 else card.little_louder


@pytest.mark.parametrize(
    ("calibration", "loss_db_hl", "clicks", "protocol"),
    [
        ("the clinic's", 40, 11, "Published study"),
        ("the clinic's", 75, 11, "Quick fitting"),
        ("another client's", 40, 12, "Published study"),
        ("none", 40, 12, "Published study"),
    ],
)
def test_the_highlighted_button_leads_to_the_first_pair_in_at_most_12_clicks(
    qapp, calibration, loss_db_hl, clicks, protocol
):
    store, booth, mouse = Store(), Booth(), Clicks()
    earlier_visit(store, CALIBRATIONS[calibration])
    with launch(store, booth) as app:
        qapp.installEventFilter(mouse)
        type_client(app, loss_db_hl, loss_db_hl - 5)
        app.click(app.highlighted())
        wait(lambda: app.view.connection.status == "connected")
        assert (app.window.step, booth.devices, booth.played) == (SOUND, [AIDS], [])
        assert bool(app.view.connection.stored) == (calibration == "the clinic's")
        before = mouse.count
        while not app.view.presentation.is_running:
            app.click(next_button(app, booth))
        qapp.removeEventFilter(mouse)
        assert mouse.count == clicks

        # Each click but the last two played one sound, and nothing played without a click.
        assert len(booth.played) == mouse.count - before - 2
        peaks_db_fs = [sent_db_fs(playlist).max() for playlist in booth.played[2:]]
        assert peaks_db_fs[-1] - peaks_db_fs[0] > 17.5
        assert max(after - was for was, after in pairwise(peaks_db_fs)) < 6.1
        assert np.max(app.view.connection.calibration.full_scale_db_spl) == FULL_SCALE_DB_SPL

        app.pass_the_opening()  # The listener's three presses: practise, answer, ready.
        assert app.view.presentation.question.practice is False
        assert (app.view.record.client, app.view.record.plan.protocol.name) == ("N1", protocol)
        assert app.do(lambda controller: controller.clinic.library.usual.name) == "Published study"


def test_no_other_device_stands_in_for_a_known_one_until_it_is_found(qapp):
    store, booth, present = Store(), Booth(), [SPEAKERS]
    earlier_visit(store)
    with launch(store, booth, present) as app:
        device = app.window.sound.widget.device
        wait(lambda: device.devices.count())
        app.do()  # Any connection that the list set off has now been made.
        assert booth.devices == []
        assert "aids was not found" in device.status.text()
        assert app.highlighted() == device.refresh
        present.append(AIDS)
        app.do(lambda controller: controller.new_program())
        app.step(COMPARE)
        app.click(app.highlighted())  # Back to the Sound step, which looks again.
        wait(lambda: app.view.connection.status == "connected")
        assert (booth.devices, booth.played) == ([AIDS], [])


def test_it_connects_by_itself_neither_over_a_connection_nor_over_a_fault(qapp):
    with launch(Store(), booth := Booth()) as app:
        app.connect(AIDS.name)
        app.check_level()
        device = app.window.sound.widget.device

        def look_again():
            app.step(COMPARE)
            app.step(SOUND)
            wait(device.refresh.isEnabled)
            app.do()

        look_again()
        app.click(device.refresh)
        look_again()
        assert app.view.connection.checked
        booth.report(Lost("The device's volume was changed."))
        look_again()
        assert (booth.devices, device.caution.text()) == (
            [AIDS],
            "The device's volume was changed.",
        )


def test_swapped_sides_stop_the_sound_and_are_named_until_it_plays_again(qapp):
    with launch(Store(), booth := Booth()) as app:
        app.connect(AIDS.name)
        card = app.window.sound.widget.level_check
        app.click(card.play)
        app.click(card.places["left" if booth.side == "right" else "right"])
        assert "swapped" in card.fault.text()
        assert (app.view.sound_test, app.highlighted()) == (None, card.play)
        app.click(card.play)
        assert card.fault.isHidden()


def test_a_double_click_on_a_side_is_one_answer(qapp):
    with launch(Store(), booth := Booth()) as app:
        app.connect(AIDS.name)
        card = app.window.sound.widget.level_check
        app.click(card.play)
        app.click(side := card.places[booth.side])
        at, left = side.rect().center().toPointF(), Qt.MouseButton.LeftButton
        again = QMouseEvent(
            QEvent.Type.MouseButtonDblClick, at, at, left, left, Qt.KeyboardModifier.NoModifier
        )
        qapp.sendEvent(side, again)
        QTest.mouseRelease(side, left)
        app.do()
        assert (card.fault.text(), app.view.connection.sides) == ("", (booth.side,))


def test_a_key_pressed_again_while_a_sentence_plays_presses_no_other_button(qapp):
    with launch(Store()) as app:
        app.connect(AIDS.name)
        card = app.raise_level()
        app.window.activateWindow()
        card.louder.setFocus()
        wait(card.louder.hasFocus)
        app.do(lambda controller: controller.connection.change(sentences_begun=1))
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
        app.do(lambda controller: controller.connection.change(sentences_begun=2))
        assert (app.view.connection.step, app.view.connection.checked) == (0, False)
        assert card.louder.hasFocus()


def test_quick_fitting_is_one_click_on_its_card_and_no_screen_speaks_of_the_method(qapp):
    with launch(Store()) as app:
        loss = Audiogram({500: 60, 4000: 75}, {500: 55, 4000: 70})
        app.click(app.enter_client("C1", loss).go_on)
        app.connect(AIDS.name)
        app.check_level()
        setup, said = app.window.compare.widget.setup.widget, []

        def read():
            app.highlighted()
            widgets = app.window.findChildren(QLabel) + app.window.findChildren(QAbstractButton)
            said.extend(each.text().lower() for each in widgets if each.isVisible())

        read()
        assert not setup.caution.isVisible()
        card = setup.protocol.cards["Quick fitting"]
        QTest.mouseClick(card, Qt.MouseButton.LeftButton)
        assert app.do(lambda controller: controller.clinic.library.usual.name) == "Quick fitting"
        app.click(setup.unfold)
        read()
        app.step(SOUND)
        read()
        terms = ("mlirl", "trajector", "space", "paper", "scale", "offset", "headroom", "prior")
        assert [text for text in said if any(term in text for term in terms)] == []
