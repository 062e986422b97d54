"""The real windows, worked as their users would."""

import csv
import json
import subprocess
import sys
import threading
from collections import Counter

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QWidget,
)

from pairfit.hearing.examples import EXAMPLES, FIRST_EXAMPLE
from pairfit.playback.device import Device
from pairfit.playback.messages import Lost
from pairfit.records.store import Client
from pairfit.session.presenter import Presentation
from pairfit_app.charts.plots import ChartView
from pairfit_app.controls.theme import colours
from pairfit_app.log import log_path
from pairfit_app.rehearsal import rehearse
from pairfit_app.safeguard import Safeguard
from pairfit_app.sidebar import CLIENT, COMPARE, RESULTS, SOUND, STEPS
from tests.app.driver import Driver, pause, wait
from tests.session.rig import learned_session


@pytest.fixture
def comparing(app):
    app.connect()
    app.check_level()
    app.click(app.setup.start)
    wait(lambda: app.view.presentation.heard)
    return app


@pytest.fixture
def learned(app, store):
    session_id = app.do(lambda controller: learned_session(controller._store, "<b>=1+1").record.id)
    app.window.open(lambda controller: controller.reopen(session_id))
    app.do()
    return app


def save_as(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


def test_a_whole_fitting_from_the_example_to_the_exports(comparing, tmp_path, monkeypatch):
    app = comparing
    assert app.view.record.plan.prescribed == FIRST_EXAMPLE.prescribed
    app.answer_all()
    wait(lambda: app.view.record.is_learned)
    assert len(app.view.record.trials) == 217
    app.click(app.window.compare.widget.progress.widget.finish)
    for start in app.window.check.widget.starts.values():
        app.click(start)
        app.answer_all()
    app.step(RESULTS)
    results, record = app.window.results.widget, app.view.record
    assert record.preference.winner == "personalised"
    assert "Change to the personalised setting: confirmed blind" in wait(results.headline.text)
    table = results.ears.widget.ears["right"].table
    ratios = [float(table.item(3, band).text().split()[0]) for band in range(5)]
    assert ratios == pytest.approx(record.personalised.ratios[1])
    for format_id, name in (("trials", "t.csv"), ("json", "s.json"), ("pdf", "r.pdf")):
        save_as(monkeypatch, tmp_path / name)
        results.exporter.export(format_id)
        if format_id == "pdf":
            app.click(app.dialog.save)  # With no clinic named.
        wait(lambda name=name: f"{name} (" in results.exporter.message.text())
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == len(record.trials)
    assert json.loads((tmp_path / "s.json").read_text(encoding="utf-8"))
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


def test_a_held_key_and_a_double_click_each_answer_once(comparing):
    listener = comparing.window.listener
    for _ in range(2):
        QTest.mouseClick(listener.pairs.buttons["second"], Qt.MouseButton.LeftButton)
    for _ in range(5):
        wait(lambda: comparing.view.presentation.heard)
        held = QKeyEvent(
            QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", True
        )
        QApplication.sendEvent(listener, held)
        comparing.do()
    assert [trial.response for trial in comparing.view.record.trials] == ["second"]


def test_undo_takes_back_one_answer_and_asks_its_pair_again(comparing):
    question = comparing.view.presentation.question
    comparing.answer_all(most=1)
    comparing.click(comparing.window.compare.widget.progress.widget.transport.undo)
    assert (comparing.view.record.trials, comparing.view.presentation.question) == ((), question)


def test_the_clinician_is_told_of_too_loud_and_of_a_lost_device(comparing):
    QTest.keyClick(comparing.window.listener, "l")
    wait(lambda: "Too loud" in comparing.window.notice.text())
    assert wait(lambda: comparing.view.record.too_loud)
    comparing.click(comparing.setup.start)
    comparing.do(
        lambda controller: controller.connection._player.report(Lost("The device disconnected."))
    )
    wait(lambda: "disconnected" in comparing.window.notice.text())
    assert comparing.window.listener.instruction.text().startswith("Paused")


@pytest.mark.parametrize("which", ["clinician", "listener"])
def test_escape_stops_in_both_windows(comparing, monkeypatch, which):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    Safeguard(comparing.window)
    handle = (comparing.window.listener if which == "listener" else comparing.window).windowHandle()
    QApplication.instance().focusWindowChanged.emit(handle)
    QTest.keyClick(handle, Qt.Key.Key_Escape)
    wait(lambda: comparing.view.presentation.phase == "paused")


def test_a_number_pad_answers_without_num_lock_and_a_shortcut_is_no_answer(comparing):
    listener = comparing.window.listener
    for key in "1l":
        QTest.keyClick(listener, key, Qt.KeyboardModifier.AltModifier)
    QTest.keyClick(listener, Qt.Key.Key_Down)
    QTest.keyClick(listener, Qt.Key.Key_PageDown, Qt.KeyboardModifier.KeypadModifier)
    comparing.do()
    record = comparing.view.record
    expected = [] if sys.platform == "darwin" else ["same"]
    assert ([trial.response for trial in record.trials], record.too_loud) == (expected, ())


def test_live_listening_switches_fittings_and_obeys_too_loud(comparing, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    Safeguard(comparing.window)
    comparing.menu("Listen and adjust")
    dialog = comparing.dialog
    comparing.click(dialog.play)
    for base, fitting in dialog.bases.items():
        for _ in range(2):
            comparing.click(base)
            assert dialog.fitting == fitting
    comparing.click(dialog.bands[0].gain.more)
    QApplication.instance().focusWindowChanged.emit(dialog.windowHandle())
    QTest.keyClick(dialog.windowHandle(), "l")
    assert wait(lambda: comparing.view.record.too_loud)[0].fitting == dialog.fitting
    assert comparing.view.sound_test is None


def test_tab_passes_over_a_frequency_that_was_not_tested(app):
    app.menu("New client")
    app.window.activateWindow()
    grid = app.window.client.editor.grid
    grid.setCurrentItem(grid.cell_for("right", "air", 500))
    grid.setFocus()
    for key in ("2", "5", Qt.Key.Key_Tab, Qt.Key.Key_Tab, "3", "0", Qt.Key.Key_Tab):
        pause(0.01)
        QTest.keyClick(QApplication.focusWidget(), key)
    assert [grid.cell_for("right", "air", hz).text() for hz in (500, 750, 1000)] == ["25", "", "30"]


def test_a_stray_key_does_not_switch_the_device(qapp, store, worker):
    devices = [Device(name, "Test") for name in ("aids", "speakers")]
    app = Driver(store, worker, devices=lambda: devices)
    app.connect("aids")
    for key in ("s", Qt.Key.Key_End, Qt.Key.Key_PageDown, Qt.Key.Key_Down):
        QTest.keyClick(app.window.sound.widget.device.devices, key)
    app.do()
    assert app.view.connection.device == devices[0]
    app.window.sound.widget.device.devices.hidePopup()
    app.close()


def test_a_repeat_that_is_not_flagged_is_still_one_key_held(comparing, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    guard = Safeguard(comparing.window)

    def swallowed(kind, at):
        event = QKeyEvent(kind, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(at)
        return guard.eventFilter(None, event)

    press, release = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    events = [(press, 1), (release, 500), (press, 500), (release, 520), (press, 600)]
    assert [swallowed(*event) for event in events] == [False, False, True, False, False]


def test_the_sound_that_is_playing_is_lit_and_no_button_works_yet(app):
    pad = app.window.listener.pairs
    for sounding, lit in ((0, [True, False]), (None, [False, False]), (1, [False, True])):
        pad.show_state(Presentation("asking", sounding=sounding), app.view.listener, "preference")
        *sounds, both = pad.replays.values()
        assert [each.lit for each in sounds] == lit
        assert [each.caption == "Playing" for each in sounds] == lit
        assert not any(each.available for each in (*sounds, both, *pad.buttons.values()))


def test_an_unexpected_error_mutes_keeps_the_data_and_logs_no_name(comparing):
    comparing.expects_an_error = True
    comparing.answer_all(most=2)
    comparing.backend.do(lambda controller: {}["Wilhelmina".upper()])
    wait(lambda: str(log_path()) in comparing.window.message.text())
    assert (comparing.view.presentation.phase, len(comparing.view.record.trials)) == ("paused", 2)
    assert "KeyError" in log_path().read_text()
    assert "wilhelmina" not in log_path().read_text().lower()


def test_a_bad_threshold_is_named_and_nothing_typed_is_lost(app, store):
    client = app.window.client
    app.menu("New client")
    QTest.keyClicks(client.code, "A7")
    QTest.keyClicks(client.name, "Ann")
    for ear, hz, text in (("right", 500, "20"), ("right", 4000, "650")):
        client.editor.grid.cell_for(ear, "air", hz).setText(text)
    app.click(app.window.sidebar.steps.button(SOUND))
    assert app.window.step == CLIENT
    assert "650" in app.window.message.text()
    client.editor.grid.cell_for("right", "air", 4000).setText("65")
    app.click(client.go_on)
    assert "left" in app.window.message.text()
    for hz in (500, 4000):
        client.editor.grid.cell_for("left", "air", hz).setText("40")
    app.click(client.go_on)
    assert app.window.step == SOUND
    assert app.view.record.plan.audiogram.right == {500: 20, 4000: 65}
    assert app.do(lambda controller: controller._store.client("A7")) == Client("A7", "Ann")


def test_an_edited_example_no_longer_claims_the_published_prescription(app):
    app.window.client.editor.grid.cell_for("left", "air", 500).setText("50")
    app.step(SOUND)
    assert app.view.record.plan.source == "PF1"


def test_an_empty_speech_folder_is_named_and_the_set_up_stays(app, tmp_path):
    app.connect()
    app.check_level()
    setup = app.setup
    setup.scene.speech.select(str(tmp_path))
    setup.scene.snr.setValue(9)
    app.click(setup.start)
    assert "holds no sound files" in app.window.message.text()
    assert (setup.isVisible(), setup.scene.snr.value()) == (True, 9)


def test_a_meter_calibration_shows_on_every_screen(app):
    app.connect()
    assert app.window.sidebar.uncalibrated.isVisible()
    app.click(app.window.sound.widget.calibration.meter)
    dialog = app.dialog
    app.choose(dialog.reference, "Sound level meter (free field)")
    for ear, text in (("left", "70"), ("right", "67,5 dB SPL")):
        app.click(dialog.save)
        assert f"in the {ear} ear" in dialog.message.text()
        app.click(dialog.plays[ear, None])
        QTest.keyClicks(dialog.readings[ear, None], text)
    app.click(dialog.save)
    stored = wait(lambda: app.view.connection.stored)
    assert [levels[0] for levels in stored.full_scale_db_spl] == [115, 112.5]
    assert app.window.sidebar.calibration.text().startswith("Calibrated")
    assert app.window.sidebar.uncalibrated.isHidden()


def test_records_find_open_and_delete_a_client(learned, monkeypatch):
    shown = learned.view.record
    learned.do(lambda controller: controller.admit(Client("C2", "Núñez"), shown.plan, None))
    learned.do(lambda controller: controller.reopen(shown.id))
    learned.menu("Records…")
    dialog = learned.dialog
    QTest.keyClicks(dialog.search, "nunez")
    wait(lambda: dialog.clients.count() == 1 and dialog.sessions.count())
    learned.do()
    QTest.keyClicks(dialog.notes, "whistles")
    learned.click(dialog.open_session)
    assert learned.view.record.client == "C2"
    assert learned.do(lambda controller: controller._store.client("C2")).notes == "whistles"
    monkeypatch.setattr("pairfit_app.dialogs.records.confirm", lambda *_: True)
    learned.menu("Records…")
    dialog = learned.dialog
    QTest.keyClicks(dialog.search, "nunez")
    wait(lambda: dialog.clients.count() == 1)
    learned.do()
    learned.click(dialog.delete)
    assert learned.view.record is None
    assert [
        client.code for client in learned.do(lambda controller: controller._store.clients())
    ] == ["<b>=1+1"]


def test_the_plots_draw_their_curves(learned):
    chart = learned.window.results.widget.ears.widget.ears["right"].findChild(ChartView)
    wait(lambda: chart.chart and chart.isVisible())
    image = chart.grab().toImage()
    pixels = Counter(image.pixel(x, y) for x in range(image.width()) for y in range(image.height()))
    assert pixels[QColor(colours().right).rgb()] > 50
    assert pixels[QColor(colours().left).rgb()] == 0


def every_screen(app):
    app.connect()
    for step in STEPS:
        app.step(step)
        app.do()  # What a step asks of the controller, such as the advice, takes room too.
        yield app.window
    results, sound = app.window.results.widget, app.window.sound.widget
    for tab in range(results.tabs.count()):
        results.tabs.setCurrentIndex(tab)
        yield app.window
    app.do(lambda controller: controller.new_program())
    app.step(COMPARE)
    yield app.window
    for show in (
        results.sheet.click,
        sound.calibration.meter.click,
        sound.calibration.thresholds.click,
        "Records…",
        "Listen and adjust",
        "Study",
        "Protocols",
    ):
        app.menu(show) if isinstance(show, str) else show()
        app.do()
        yield app.dialog
        app.dialog.reject()


@pytest.mark.parametrize(("width", "height"), [(1366, 700), (952, 500)], ids=["small", "at 200 %"])
def test_every_screen_fits_names_its_controls_and_shows_codes_as_text(learned, width, height):
    learned.window.resize(width, height)
    inputs = (
        QAbstractItemView,
        QAbstractSlider,
        QAbstractSpinBox,
        QComboBox,
        QLineEdit,
        QPlainTextEdit,
    )
    for screen in every_screen(learned):
        pause(0.02)
        assert screen.width() <= width
        assert screen.minimumSizeHint().height() <= height
        for widget in filter(QWidget.isVisible, screen.findChildren(QWidget)):
            inner = isinstance(widget.parent(), inputs) or isinstance(
                widget, QHeaderView | QScrollBar
            )
            if isinstance(widget, QScrollArea):
                # A page is laid out over several turns of the event loop.
                wait(lambda area=widget: area.horizontalScrollBar().maximum() == 0, 10)
                if height == 700:
                    wait(lambda area=widget: area.verticalScrollBar().maximum() == 0, 10)
            elif isinstance(widget, inputs) and not inner:
                assert widget.accessibleName(), widget
            elif isinstance(widget, QAbstractButton) and not inner:
                assert widget.text() or widget.accessibleName(), widget
                in_group = widget.group() or widget.autoExclusive()  # Reached by arrow keys.
                assert in_group or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            elif isinstance(widget, QLabel) and "<b>" in widget.text():
                assert widget.textFormat() == Qt.TextFormat.PlainText


def test_a_rehearsal_answers_by_itself_and_leaves_the_records_alone(app, worker):
    window = rehearse(worker, app.window)
    wait(lambda: window.backend.view.connection.checked and window.isVisible())
    assert window.step == COMPARE
    window.compare.widget.setup.widget.start.click()
    wait(lambda: window.backend.view.record.trials)
    assert window.backend.view.record.simulated
    assert "Rehearsal" in window.listener.windowTitle()
    window.close()
    assert [each.pairs for each in app.do(lambda controller: controller._store.sessions())] == [0]


def test_the_windows_load_no_slow_library():
    slow = "{'torch', 'numba', 'scipy', 'sklearn', 'matplotlib', 'sounddevice'}"
    code = f"import sys, pairfit_app.application; print(sys.modules.keys() & {slow})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_the_cause_is_named(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    done = subprocess.run(
        [sys.executable, "-m", "pairfit_app"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert "there is no display" in done.stderr


def test_a_list_of_settings_is_loaded_compared_and_named(app, tmp_path, monkeypatch):
    (path := tmp_path / "list.csv").write_text(
        "Preset,250,1000,4000\nLow,0,0,5\nMid,5,10,20\nHigh,15,20,25\n"
    )
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    app.connect()
    app.check_level()
    setup = app.setup
    app.click(setup.search.load_list)
    app.choose(app.dialog.measure, "Insertion gain")
    app.click(app.dialog.use)
    app.click(setup.start)
    listed = app.view.record.plan.search.named_candidates
    while (
        state := wait(
            lambda: app.view.presentation.heard or app.view.presentation.phase != "asking"
        )
        and app.view.presentation.question
    ):
        first, second = (fitting.soft_gains_db.sum() for fitting in state.fittings)
        QTest.keyClicks(app.window.listener, "1" if first < second else "2")
        app.do()
    assert (
        wait(lambda: app.view.record.is_learned and app.view.record).personalised == listed["Low"]
    )
    app.step(RESULTS)
    assert "In the list it is Low." in wait(app.window.results.widget.evidence.text)
    app.do(lambda controller: controller.admit_example(EXAMPLES[0]))
    assert app.view.record.plan.search.space == "paper"


def test_the_sign_of_a_number_is_no_press_of_too_loud(app, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    Safeguard(app.window)
    app.connect()
    app.click(app.window.sound.widget.calibration.meter)
    dialog = app.dialog
    app.click(dialog.plays["left", None])
    dialog.activateWindow()
    dialog.level.setFocus()
    wait(dialog.level.hasFocus)
    QApplication.instance().focusWindowChanged.emit(dialog.windowHandle())
    QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_Minus)
    app.do()
    assert app.view.sound_test == "calibration"
    QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_Minus, Qt.KeyboardModifier.KeypadModifier)
    assert wait(lambda: app.view.record.too_loud)


def test_garbage_is_collected_on_the_windows_thread_alone(app):
    threads = []

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            threads.append(threading.current_thread())

    app.do(lambda _: all(Cycle() for _ in range(5000)))
    wait(lambda: len(threads) == 5000)
    assert set(threads) == {threading.main_thread()}
