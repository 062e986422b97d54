import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from pairfit import Audiogram, Fitting
from pairfit.hearing.files import parse_audiogram, parse_contents
from pairfit.hearing.formats.tabular.layouts import load_layout
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.dialogs import audiogram_import
from pairfit_app.dialogs.audiogram_import import ImportDialog
from pairfit_app.dialogs.targets import TargetsDialog
from tests.app.driver import Driver, wait
from tests.hearing.noah_samples import BOTH, action, export, patient

EXPORT = export(
    patient(
        "Ada", "7", action("2021-03-02", BOTH), action("2024-05-14", BOTH.replace(">50<", ">65<"))
    ),
    patient("&lt;b&gt;Bo", "8", action("2020-01-01", BOTH.replace(">50<", ">650<"))),
)


def test_the_user_chooses_the_patient_then_the_date(qtbot):
    dialog = ImportDialog(parse_contents(EXPORT), "export.xml")
    dialog.show()
    assert not dialog.use.isEnabled()
    qtbot.keyClicks(dialog.search, "ada")
    assert dialog.grid.cell_for("left", "air", 4000).text() == "65"
    dialog.dates.setCurrentText("2021-03-02")
    with qtbot.waitSignal(dialog.chosen) as signal:
        dialog.use.click()
    assert signal.args[0].audiogram.left[4000] == 50


def test_a_faulty_audiogram_cannot_be_used_and_names_stay_text(qtbot):
    dialog = ImportDialog(parse_contents(EXPORT), "<i>export.xml")
    dialog.patients.setCurrentRow(1)
    assert "650 dB HL" in dialog.message.text()
    with qtbot.assertNotEmitted(dialog.chosen):
        dialog.accept()
    marked_up = [label for label in dialog.findChildren(QLabel) if "<" in label.text()]
    assert [label.textFormat() for label in marked_up] == [Qt.TextFormat.PlainText] * 2
    dialog.reject()


UNKNOWN = "Tiheys\tDde\tChwith\n500\t30\t35\n4000\t60\t75"


def give(qtbot, dialog, column, field, text):
    """Click a column's header, choose from a list, and wait for the table to be read again."""
    header, before = dialog.roles.cells.horizontalHeader(), dialog.contents
    at = QPoint(header.sectionViewportPosition(column) + 12, 8)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
    box = dialog.roles.fields[field]
    box.activated.emit(box.findText(text))
    assert not dialog.use.isEnabled()
    qtbot.waitUntil(lambda: dialog.contents is not before)


def header(dialog, column):
    return dialog.roles.cells.model().headerData(
        column, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole
    )


@pytest.fixture
def start(qapp, tmp_path):
    """Starts the application, closing the one before it. All share one store."""
    running, worker = [], Worker()
    with Store(tmp_path / "records.db") as store:

        def start():
            for driver in running:
                driver.close()
            running[:] = [Driver(store, worker)]
            running[0].window.client.new_client()
            running[0].do()
            return running[0].window.client

        yield start
        running[0].close()
    worker.close()


def test_an_unknown_language_costs_two_choices_and_only_once(qtbot, start, tmp_path, monkeypatch):
    editor = start().editor
    editor.paste(UNKNOWN)
    dialog = wait(lambda: editor.findChild(ImportDialog))
    assert "Unclear" in header(dialog, 1)
    assert not dialog.use.isEnabled()
    give(qtbot, dialog, 2, "ear", "Left")
    give(qtbot, dialog, 1, "ear", "Right")
    assert header(dialog, 1) == "B  Dde\nRight"
    monkeypatch.setattr(audiogram_import, "ask_new_file", lambda *_: (tmp_path / "a.json", False))
    dialog.save.click()
    with qtbot.waitSignal(editor.changed):
        dialog.use.click()
    assert editor.audiogram() == Audiogram(left={500: 35, 4000: 75}, right={500: 30, 4000: 60})
    assert parse_audiogram(UNKNOWN, load_layout(tmp_path / "a.json")) == editor.audiogram()

    later = start().editor
    later.paste(UNKNOWN.replace("60", "65"))
    with qtbot.waitSignal(later.changed):
        wait(lambda: later.findChild(ImportDialog)).use.click()
    assert later.audiogram().right[4000] == 65


def test_a_row_takes_a_role_and_the_patient_stays_chosen(qtbot):
    text = "ID,Ear,500,4000\nA,R,5,5\nA,L,5,5\nB,R,30,60\nB,L,35,75\nB,Left xyz,20,50"
    dialog = ImportDialog(parse_contents(text), "a.csv")
    dialog.patients.setCurrentRow(1)
    assert "cell B6" in dialog.notes.text()
    dialog.roles.of_rows.click()
    dialog.roles.cells.selectRow(5)
    box = dialog.roles.fields["test"]
    box.activated.emit(box.findText("Bone"))
    qtbot.waitUntil(dialog.use.isEnabled)
    assert (dialog.found.label, dialog.found.audiogram.bone["left"]) == ("B", {500: 20, 4000: 50})
    dialog.roles.reset.click()
    qtbot.waitUntil(dialog.use.isEnabled)
    assert not dialog.found.audiogram.bone["left"]
    dialog.reject()


def test_a_queried_reading_is_used_only_once_it_is_checked(qtbot):
    text = "ID,R500,R4k,L500,L4k,L4k masked\nAda,30,60,35,75,20"
    dialog = ImportDialog(parse_contents(text), "a.csv")
    assert "cell F2" in dialog.message.text()
    with qtbot.assertNotEmitted(dialog.chosen):
        dialog.accept()
    dialog.checked.click()
    with qtbot.waitSignal(dialog.chosen) as signal:
        dialog.use.click()
    assert (signal.args[0].label, signal.args[0].audiogram.left[4000]) == ("Ada", 20)


def test_the_roles_of_targets_are_remembered_too(qtbot):
    memory, text = LayoutMemory(), "Hz\tLeise\tLaut\n250\t20\t10\n4000\t20\t10"
    first, later = TargetsDialog(layouts=memory), TargetsDialog(layouts=memory)
    for dialog in (first, later):
        qtbot.addWidget(dialog)
        dialog.noise.click()
        dialog.sources["DSL v5"].click()
        dialog.entry.set_kind("insertion")
    first.entry.paste(text)
    roles = first.entry.edit_roles()
    for column, level in ((1, "50 dB SPL"), (2, "80 dB SPL")):
        assert first.fitting is None
        roles.cells.selectColumn(column)
        box = roles.fields["speech_level"]
        box.activated.emit(box.findText(level))
    first.accept()
    later.entry.paste(text)
    assert later.fitting == first.fitting == Fitting(20, 2)
    assert "as you set it" in later.message.text()


def test_the_cell_in_question_is_brought_into_view(qtbot):
    others = "".join(f"note{at}," for at in range(30))
    text = f"R500,R4k,L500,L4k,{others}R500 masked\n70,70,20,20,{',' * 30}10"
    dialog = ImportDialog(parse_contents(text), "a.csv")
    dialog.show()
    cells = dialog.roles.cells
    qtbot.waitUntil(lambda: 0 <= cells.columnViewportPosition(34) < cells.viewport().width())
    dialog.reject()
