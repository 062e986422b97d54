"""Work the real windows with clicks and keys, as a clinician and a simulated listener."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from pairfit.playback.messages import Connected, Heard, Playlist, Sounding
from pairfit.playback.silent import SILENT_DEVICE
from pairfit.session.device.calibrations import STRIDE_DB
from pairfit.session.simulation import SimulatedClient
from pairfit_app.backend import Backend
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.controls.transport import OPENING
from pairfit_app.menus import add_menus
from pairfit_app.sidebar import COMPARE, SOUND

KEYS = {"first": "1", "second": "2", "same": "3"}


class InstantPlayer:
    """Every sound is heard at once."""

    def __init__(self, _device, report):
        self.report = report
        report(Connected(16000))

    def send(self, command):
        if isinstance(command, Playlist):
            for index in range(len(command.sounds)):
                self.report(Sounding(command.number, index))
            if not command.loop:
                self.report(Heard(command.number))

    def close(self):
        pass


def pause(seconds):
    """Unlike QTest.qWait, this lets other threads run."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        pause(0.002)
    return result


def activate(window):
    """Asked for until it holds, since a window that closes late takes the focus with it."""
    wait(lambda: window.isActiveWindow() or window.activateWindow())


class Driver:
    expects_an_error = False
    passes_the_opening = True
    """Whether a click that opens the instructions goes on through them and the practice."""

    def __init__(self, store, worker, player=InstantPlayer, devices=lambda: [SILENT_DEVICE]):
        self.backend = Backend(store, player, worker, devices)
        self.window = ClinicianWindow(self.backend)
        add_menus(self.window)
        self.window.show()
        self.do(lambda controller: controller.resume())

    def close(self):
        self.window.client.edited = False
        self.window.close()
        self.backend.close()
        self.window.deleteLater()
        pause(0)

    @property
    def view(self):
        return self.backend.view

    @property
    def dialog(self):
        return wait(lambda: [d for d in self.window.findChildren(QDialog) if d.isVisible()])[-1]

    def do(self, job=lambda _: None):
        """Run a job after all that are queued, and wait for its result."""
        results = []
        self.backend.do(job, results.append, results.append)
        return wait(lambda: results)[0]

    def click(self, button):
        wait(lambda: button.isVisible() and button.isEnabled())
        # A stretched tick box or option answers only on its mark and words, which are at the left.
        near_the_left = QPoint(min(10, button.width() // 2), button.height() // 2)
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=near_the_left)
        self.do()
        if self.passes_the_opening:
            self.pass_the_opening()

    def pass_the_opening(self):
        def can_press():
            state = self.view.presentation
            return state.heard or not state.is_practice_pair

        while (state := self.view.presentation).phase in OPENING or state.is_practice_pair:
            QTest.keyClick(self.window.listener, "1" if state.question else Qt.Key.Key_Return)
            self.do()
            wait(can_press)

    def highlighted(self):
        """The one button of the window that leads on."""

        def found():
            self.do()
            buttons = self.window.findChildren(QPushButton, "primary")
            return [each for each in buttons if each.isVisible() and each.isEnabled()]

        wait(found)
        pause(0.02)  # For the set-up to find how its protocol suits the client.
        (only,) = wait(found)
        return only

    def choose(self, box, text):
        box.setCurrentIndex(wait(lambda: box.findText(text, Qt.MatchFlag.MatchStartsWith) + 1) - 1)
        box.activated.emit(box.currentIndex())
        self.do()

    def menu(self, text):
        menus = (top.menu() for top in self.window.menuBar().actions())
        next(
            a for menu in menus for a in menu.actions() if text in a.text().replace("&", "")
        ).trigger()
        self.do()

    def step(self, step):
        self.click(self.window.sidebar.steps.button(step))
        assert self.window.step == step, self.window.message.text()

    def enter_client(self, code, audiogram):
        """Fill in the first step, which is returned."""
        self.menu("New client")
        client = self.window.client
        QTest.keyClicks(client.code, code)
        client.editor.set_audiogram(audiogram)
        client.editor.changed.emit()
        return client

    def open_record(self, record):
        """Store a ready-made session, and open it."""
        self.do(lambda controller: controller._store.save(record))
        self.window.open(lambda controller: controller.reopen(record.id))
        self.do()

    def connect(self, device=SILENT_DEVICE.name):
        self.step(SOUND)
        self.choose(self.window.sound.widget.device.devices, device)
        wait(lambda: self.view.connection.status != "connecting")
        assert self.view.connection.status == "connected", self.view.connection.notice

    def check_level(self):
        self.click(self.raise_level().comfortable)

    def raise_level(self, to_db=0):
        """Pass left and right, and go up to this step or the top. Gives the level check's card."""
        card = self.window.sound.widget.level_check
        if not self.view.sound_test:
            self.click(card.play)
        while self.view.connection.sides:
            self.click(card.places[self.view.connection.sides[0]])
        while True:
            state = wait(lambda: self.view.connection.step_heard and self.view.connection)
            if state.is_at_top or state.offset_db >= to_db:
                return card
            is_far = state.offset_db + STRIDE_DB <= to_db
            self.click(card.louder if is_far else card.little_louder)

    @property
    def setup(self):
        """With its fields unfolded."""
        self.step(COMPARE)
        setup = self.window.compare.widget.setup.widget
        if not setup.unfold.isChecked():
            setup.unfold.click()
        return setup

    def answer(self, person):
        """Answer the question that is playing, by keyboard."""
        state = wait(lambda: self.view.presentation.heard and self.view.presentation)
        response, listener = person.respond(state.question), self.window.listener
        if response in {"right", "wrong"}:
            self.click(getattr(self.window.check.widget, response))
        else:
            QTest.keyClicks(listener, KEYS.get(response, response))
            if state.question.target:
                QTest.keyClick(listener, Qt.Key.Key_Enter)
        wait(lambda: self.view.presentation.ticket != state.ticket)

    def answer_all(self, seed=1, most=10_000, person=None):
        person = person or SimulatedClient(self.view.record.plan, seed)
        for _ in range(most):
            self.pass_the_opening()
            if self.view.presentation.phase == "break":
                QTest.keyClick(self.window.listener, Qt.Key.Key_Return)
                self.do()
            if self.view.presentation.phase != "asking":
                break
            self.answer(person)
