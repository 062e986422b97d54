"""The listener's window, screen and buttons, worked as their users would."""

import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from pairfit import Audiogram
from pairfit.languages import translated
from pairfit.records.booth import Booth, Needs, OwnDigits
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit.session.listener.prompts import Prompt
from pairfit.session.listener.setup import ListenerSetup
from pairfit.session.simulation import SimulatedClient
from pairfit_app.listener.tiles import Tile
from pairfit_app.safeguard import Safeguard
from pairfit_app.sidebar import CHECK, SOUND
from tests.app.driver import Driver, activate, pause, wait
from tests.listener.test_own_digits import record_digits
from tests.session.rig import HeldWorker, learned_session

Key = Qt.Key


def checked(worker):
    app = Driver(Store(), worker)
    app.connect()
    app.check_level()
    return app


@pytest.fixture
def app(qapp, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    app = checked(HeldWorker())
    app.guard = Safeguard(app.window)
    yield app
    app.close()


def set_up(app, **booth):
    app.do(lambda controller: controller.set_up_listener(ListenerSetup(Booth(**booth))))


def type_in(app, window, key, modifier=Qt.KeyboardModifier.NoModifier):
    """As the system sends it, to the window that has the focus."""
    activate(window)
    QApplication.instance().focusWindowChanged.emit(window.windowHandle())
    QTest.keyClick(window.windowHandle(), key, modifier)
    app.do()
    app.do()


def responses(app):
    return [trial.response for trial in app.view.record.trials]


def words_on(window):
    labels = [each.text() for each in window.findChildren(QLabel) if each.isVisible()]
    tiles = [each for each in window.findChildren(Tile) if each.isVisible()]
    texts = labels + [text for each in tiles for text in (each.accessibleName(), each.caption)]
    return {line for text in (*texts, window.windowTitle()) for line in text.splitlines()}


def test_the_window_takes_up_the_clients_language(app):
    app.click(app.setup.start)
    app.click(app.window.sidebar.listener)
    app.choose(app.dialog.language, "German (model-translated)")
    app.click(app.dialog.save)
    assert words_on(app.window.listener) >= {"Zu laut", "Angehalten. Bitte warten Sie."}


@pytest.mark.long
def test_a_whole_session_in_spanish_shows_no_other_word(qapp):
    app = checked(worker := Worker())
    app.click(app.window.sidebar.listener)
    app.choose(app.dialog.language, "Spanish (model-translated)")
    app.click(app.dialog.save)
    listener, read = app.window.listener, set()
    app.backend.changed.connect(lambda _: listener.isVisible() and read.update(words_on(listener)))
    app.setup.search.methods["adaptive", "wide"].click()
    app.choose(app.setup.scene.question, "Which is clearer")
    app.click(app.setup.start)
    app.answer_all()
    wait(lambda: app.view.record.is_learned)
    app.step(CHECK)
    for task, most in (("preference", 30), ("digits", 50), ("words in quiet", 2)):
        app.click(app.window.check.widget.starts[task])
        app.answer_all(most=most)
    record = app.view.record
    app.close()
    worker.close()
    assert all((record.preference, record.trials_of(2), record.digit_threshold))
    assert record.plan.question == "clarity"
    worded = {text for text in read if any(map(str.isalpha, text))}
    assert worded <= {translated(prompt, "es") for prompt in Prompt}
    assert worded >= {"¿Cuál se oye más claro?", "Práctica", "Podemos empezar", "Borrar"}


def test_too_loud_is_far_from_every_answer_and_smaller(app):
    listener = app.window.listener
    app.step(CHECK)
    app.click(app.window.check.widget.starts["digits"])
    for width, height in ((480, 400), (1366, 768)):
        listener.resize(width, height)
        pause(0.02)
        loud, ok = listener.too_loud, listener.digits.ok
        corner = loud.mapTo(listener, loud.rect().bottomRight())
        assert corner.x() < listener.width()
        assert ok.mapTo(listener, ok.rect().topLeft()).y() - corner.y() > listener.height() / 2


def test_a_prompt_is_reworded_and_stays_text(app):
    app.menu("Language and booth")
    booth = app.dialog
    app.click(booth.reword)
    app.dialog.table.item(list(Prompt).index(Prompt.PREFERENCE), 1).setText(" <b>A & B</b>? ")
    app.click(app.dialog.use)
    app.click(booth.save)
    assert app.view.listener.booth.wording == {"en": {"PREFERENCE": "<b>A & B</b>?"}}
    app.click(app.setup.start)
    wait(lambda: app.view.presentation.heard)
    title = app.window.listener.instruction
    assert (title.text(), title.textFormat()) == ("<b>A & B</b>?", Qt.TextFormat.PlainText)


def test_a_remote_is_assigned_by_pressing_its_buttons_and_answers_with_no_window(app):
    app.menu("Language and booth")
    dialog = app.dialog
    for button, key in (
        ("first", Key.Key_PageUp),
        ("second", Key.Key_PageDown),
        ("same", Key.Key_Escape),
        ("too loud", Key.Key_L),  # Within reach of the level check, but only being assigned.
        ("too loud", Key.Key_B),
    ):
        app.click(dialog.buttons.catchers[button])
        type_in(app, dialog, key)
    dialog.screens["none"].click()
    app.click(dialog.save)
    assigned = {"PgUp": "first", "PgDown": "second", "L": "too loud", "B": "too loud"}
    assert (app.view.listener.booth.buttons, app.view.record.too_loud) == (assigned, ())
    app.click(app.setup.start)
    app.menu("Records…")
    type_in(app, app.dialog, Key.Key_PageDown)
    app.dialog.reject()
    type_in(app, app.window, Key.Key_PageUp)
    type_in(app, app.window, Key.Key_3, Qt.KeyboardModifier.KeypadModifier)
    assert (responses(app), app.window.listener.isVisible()) == (["second", "first", "same"], False)


@pytest.mark.parametrize("key", ["B", "F5", "Esc", "Ctrl+Q"])
@pytest.mark.parametrize("where", ["clinician", "listener", "text field"])
def test_an_assigned_too_loud_works_wherever_the_focus_is(app, key, where):
    set_up(app, buttons={key: "too loud"})
    app.click(app.setup.start)
    window = app.window.listener if where == "listener" else app.window
    if where == "text field":
        app.menu("Records…")
        (window := app.dialog).search.setFocus()
    keys = {"B": Key.Key_B, "F5": Key.Key_F5, "Esc": Key.Key_Escape, "Ctrl+Q": Key.Key_Q}
    modifier = Qt.KeyboardModifier.ControlModifier if "+" in key else Qt.KeyboardModifier.NoModifier
    type_in(app, window, keys[key], modifier)
    assert (len(app.view.record.too_loud), app.view.presentation.phase) == (1, "paused")
    assert window.isVisible()


def test_the_clinician_can_type_that_key_while_nothing_can_play(app):
    set_up(app, buttons={"B": "too loud"})
    app.menu("Records…")
    app.dialog.search.setFocus()
    type_in(app, app.dialog, Key.Key_B)
    assert (app.dialog.search.text(), app.view.record.too_loud) == ("b", ())


def test_a_held_button_of_a_remote_answers_once(app):
    set_up(app, buttons={"PgDown": "second"})
    app.click(app.setup.start)
    for kind, at in (
        (QEvent.Type.KeyPress, 1),
        (QEvent.Type.KeyRelease, 9),
        (QEvent.Type.KeyPress, 9),
    ):
        event = QKeyEvent(kind, Key.Key_PageDown, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(at)
        app.guard.eventFilter(None, event)
        app.do()
        wait(lambda: app.view.presentation.heard)
    assert responses(app) == ["second"]


def test_the_clinician_enters_what_the_listener_says(app):
    app.click(app.setup.start)
    app.click(app.window.compare.widget.progress.widget.transport.spoken.answers["second"])
    app.answer(SimulatedClient(app.view.record.plan, 1))
    app.backend.stop()
    app.step(CHECK)
    app.click(app.window.check.widget.starts["digits"])
    spoken = app.window.check.widget.transport.spoken
    for button in (spoken.digits[9], spoken.clear, *spoken.digits[:3], spoken.enter):
        app.click(button)
    assert [trial.spoken for trial in app.view.record.trials] == [True, False, True]
    assert responses(app)[::2] == ["second", "012"]


def test_on_a_shared_screen_the_listener_sees_neither_statistics_nor_the_word(app):
    app.do(lambda controller: controller.open(learned_session(controller._store)))
    app.step(SOUND)
    app.check_level()
    set_up(app, screen="shared")
    app.step(CHECK)
    app.click(app.window.check.widget.starts["words in quiet"])
    listener, word = app.window.listener, app.view.presentation.question.target
    app.window.check.widget.show_view(app.view)
    assert app.window.check.widget.word.text() == ""

    def on_screen():
        return [each for each in (app.window, listener) if each.isVisible()]

    type_in(app, listener, Key.Key_Y)
    assert (on_screen(), listener.isFullScreen()) == ([listener], True)
    assert f"“{word}”" not in " ".join(words_on(listener))
    assert app.view.record.trials_of(0) == ()
    type_in(app, listener, Key.Key_Space)
    assert f"“{word}”" in listener.strip.hint.text()
    for _ in range(2):
        type_in(app, listener, Key.Key_N)
    assert [trial.response for trial in app.view.record.trials_of(0)] == ["wrong"]
    assert "“" not in listener.strip.hint.text()
    type_in(app, listener, Key.Key_L)
    assert (on_screen(), "Too loud" in listener.strip.notice.text()) == ([listener], True)
    type_in(app, listener, Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert on_screen() == [app.window]


def test_a_clinics_digits_need_their_normal_value_and_belong_to_a_language(
    app, tmp_path, monkeypatch
):
    def speak(language):
        needs = Needs(language)
        app.do(lambda each: each.set_up_listener(ListenerSetup(each.listener.booth, needs)))
        app.do()
        return digits.speech, digits.normal_srt_db

    folder = str(record_digits(tmp_path / "es", noise="noise.wav"))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: folder)
    app.step(CHECK)
    digits, start = app.window.check.widget.digits, app.window.check.widget.starts["digits"]
    speak("es")
    app.choose(digits.recordings, "A folder")
    wait(lambda: "in noise.wav" in digits.about.text())
    app.click(start)
    assert "Enter the normal threshold" in app.window.message.text()
    digits.normal.setValue(-7.5)
    app.click(start)
    assert app.view.presentation.question.stimulus.scene.speech == folder
    assert app.view.record.checks[0].normal_srt_db == -7.5
    assert app.view.listener.digits == OwnDigits(folder, -7.5)
    assert [speak("en"), speak("es")] == [("digits", None), (folder, -7.5)]


@pytest.mark.parametrize(("screen", "is_hidden"), [("own", True), ("none", False)])
def test_with_one_screen_each_word_is_hidden_until_it_is_asked_for(app, screen, is_hidden):
    app.do(lambda controller: controller.open(learned_session(controller._store)))
    app.step(SOUND)
    app.check_level()
    set_up(app, screen=screen)
    app.step(CHECK)
    check = app.window.check.widget
    app.click(check.starts["words in quiet"])
    for _ in range(2):
        wait(check.right.isEnabled)
        word = app.view.presentation.question.target
        assert (check.word.text(), check.reveal.isVisible()) == (
            "" if is_hidden else word,
            is_hidden,
        )
        type_in(app, app.window, Key.Key_Space)
        assert check.word.text() == word
        app.click(check.right)


def test_the_check_step_opens_for_the_next_client_after_a_check(app):
    app.do(lambda controller: controller.open(learned_session(controller._store)))
    app.connect()
    app.check_level()
    app.step(CHECK)
    app.click(app.window.check.widget.starts["preference"])
    app.enter_client("Next", Audiogram({500: 30, 4000: 50}, {500: 40, 4000: 60}))
    app.step(CHECK)
    assert (app.view.record.client, app.window.check.widget.transport.isVisible()) == (
        "Next",
        False,
    )


def test_a_search_whose_result_is_late_still_leads_to_its_check(app):
    app.do(lambda controller: controller.choose_protocol("Quick fitting"))
    app.click(app.setup.start)
    app.answer_all()
    assert not app.view.record.is_learned  # The worker is held.
    app.click(app.window.compare.widget.progress.widget.finish)
    assert app.window.step == CHECK
