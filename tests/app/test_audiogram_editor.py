import datetime

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QApplication

from pairfit import Audiogram, InputError
from pairfit_app.audiogram.editor import AudiogramEditor
from pairfit_app.controls.theme import colours
from pairfit_app.dialogs.audiogram_import import ImportDialog
from tests.app.driver import activate, wait
from tests.hearing.noah_samples import BOTH, action, export, patient

PLAIN = Audiogram(left={500: 30, 4000: 50}, right={500: 20, 4000: 40})


@pytest.fixture
def editor(qtbot):
    editor = AudiogramEditor()
    qtbot.addWidget(editor)
    editor.resize(640, 520)
    editor.show()
    activate(editor)
    return editor


def type_in(qtbot, *keys):
    for key in keys:
        for stroke in key if isinstance(key, str) else [key]:
            qtbot.keyClick(QApplication.focusWidget(), stroke)
            QApplication.processEvents()


def start_at(editor, ear, hz):
    editor.grid.setFocus()
    editor.grid.setCurrentItem(editor.grid.cell_for(ear, "air", hz))


def click(qtbot, editor, hz, level):
    at = editor.chart.position(hz, level).toPoint()
    qtbot.mouseClick(editor.chart, Qt.MouseButton.LeftButton, pos=at)


def paste(qtbot, editor, text):
    QApplication.clipboard().setText(text)
    qtbot.keyClick(editor.grid, "v", Qt.KeyboardModifier.ControlModifier)


def test_a_whole_audiogram_by_keyboard_even_with_the_last_cell_open(qtbot, editor):
    start_at(editor, "right", 4000)
    enter, tab = Qt.Key.Key_Return, Qt.Key.Key_Tab
    type_in(qtbot, "40", enter, "22,5", tab, "nr", enter, enter, "-5")
    assert editor.audiogram() == Audiogram(
        left={250: -5}, right={4000: 40, 6000: 22.5}, no_response={"right": {8000: 120}}
    )


def test_a_faulty_entry_is_named_and_kept_until_deleted(qtbot, editor):
    editor.set_audiogram(PLAIN)
    start_at(editor, "left", 1000)
    type_in(qtbot, "650", Qt.Key.Key_Return)
    with pytest.raises(InputError, match="left ear's threshold at 1000 Hz is 650"):
        editor.audiogram()
    assert "650" in editor.message.text()
    assert editor.grid.cell_for("left", "air", 1000).text() == "650"
    type_in(qtbot, Qt.Key.Key_Left, Qt.Key.Key_Delete)
    assert editor.audiogram() == PLAIN


def test_clicks_place_and_remove_marks(qtbot, editor):
    with qtbot.waitSignal(editor.changed):
        click(qtbot, editor, 1040, 41)
    editor.left_ear.click()
    for level in (30, 30):
        click(qtbot, editor, 500, level)
    editor.mark.setCurrentText("No response")
    click(qtbot, editor, 4000, 110)
    editor.mark.setCurrentText("Discomfort")
    click(qtbot, editor, 500, 95)
    assert editor.audiogram() == Audiogram(
        {}, {1000: 40}, no_response={"left": {4000: 110}}, discomfort={"left": {500: 95}}
    )
    assert not editor.grid.isRowHidden(editor.grid.cell_for("left", "discomfort", 500).row())


def test_everything_that_is_set_comes_back_without_a_signal(qtbot, editor):
    full = Audiogram(
        {500: 22.5, 12500: 60},
        {1250: -20},
        no_response={"right": {8000: 95}},
        bone={"left": {500: 10}},
        discomfort={"right": {1000: 100}},
    )
    with qtbot.assertNotEmitted(editor.changed):
        editor.set_audiogram(full)
    assert editor.audiogram() == full
    editor.set_audiogram(None)
    with pytest.raises(InputError, match="Enter the audiogram"):
        editor.audiogram()


def test_right_is_a_red_circle_left_a_blue_cross_and_loss_runs_down(editor):
    editor.set_audiogram(Audiogram(left={1000: 75}, right={1000: 35}))
    image = editor.chart.grab().toImage()

    def shows(ear, level, across=0.0):
        at = (editor.chart.position(1000, level) + QPointF(across, 0)) * image.devicePixelRatio()
        seen, wanted = image.pixelColor(int(at.x()), int(at.y())), QColor(getattr(colours(), ear))
        return seen.hsvSaturation() > 90 and abs((seen.hue() - wanted.hue() + 180) % 360 - 180) < 20

    assert shows("left", 75)
    assert shows("right", 35, across=6.3)
    assert not shows("right", 35)
    assert editor.chart.position(1000, 75).y() > editor.chart.position(1000, 35).y()


def test_a_pasted_table_is_shown_before_it_is_used(qtbot, editor):
    paste(qtbot, editor, "Hz\tLeft\tRight\n500\t30\t20\n4000\t50\t40\n")
    assert not any(map(any, editor.grid.rows()))
    with qtbot.waitSignal(editor.changed):
        wait(lambda: editor.findChild(ImportDialog)).use.click()
    assert editor.audiogram() == PLAIN


def test_pasted_numbers_without_ears_change_nothing(qtbot, editor):
    editor.set_audiogram(PLAIN)
    paste(qtbot, editor, "10\t20\n30\t40")
    dialog = wait(lambda: editor.findChild(ImportDialog))
    assert "ears" in dialog.message.text()
    dialog.accept()
    dialog.reject()
    assert editor.audiogram() == PLAIN


def test_a_dropped_file_brings_its_date(qtbot, editor, tmp_path):
    (path := tmp_path / "export.xml").write_text(
        export(patient("A", "1", action("2024-05-14", BOTH)))
    )
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    button, modifier = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    editor.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, button, modifier))
    qtbot.waitUntil(lambda: editor.findChild(ImportDialog) is not None)
    editor.findChild(ImportDialog).accept()
    assert (editor.audiogram(), editor.tested_on) == (PLAIN, datetime.date(2024, 5, 14))
