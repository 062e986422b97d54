import pytest

from pairfit import Fitting
from pairfit.sound.speech_gain import speech_gains_db
from pairfit_app.dialogs.targets import TargetsDialog
from tests.hearing.verifit_samples import session, speech_test, speechmap


@pytest.fixture
def dialog(qtbot):
    dialog = TargetsDialog()
    qtbot.addWidget(dialog)
    dialog.noise.click()
    return dialog


def test_nothing_is_fitted_until_the_kind_is_said_nor_used_until_the_source_is(dialog):
    dialog.entry.paste("Hz\t50\t80\n250\t21\t11\n4000\t34.3\t24.3\n")
    assert dialog.fitting is None
    dialog.entry.set_kind("real-ear")
    assert dialog.fitting == Fitting(20, 2)
    assert dialog.preview.item(1, 3).text() == "2.0"
    assert not dialog.use.isEnabled()
    dialog.sources["NAL-NL2"].click()
    dialog.use.click()
    assert (dialog.result(), dialog.source) == (1, "NAL-NL2, typed")


def test_one_ears_values_go_in_at_the_cursor_and_the_other_is_said_to_get_nothing(dialog):
    dialog.entry.set_kind("insertion")
    dialog.entry.paste("\n".join("\t".join([gain] * 9) for gain in ("20", "17,5", "10")))
    assert dialog.fitting == Fitting([[0] * 5, [20] * 5], [[1] * 5, [2] * 5])
    assert "left ear gets no gain" in dialog.message.text()


def test_soft_gains_and_ratios_survive_a_look_at_another_layout(dialog):
    dialog.entry.set_kind("insertion")
    dialog.entry.layouts.setCurrentText("Soft gains and ratios, both ears alike")
    dialog.entry.paste("10\t12\t19\t36\t29\n1.2\t1.3\t1.4\t1.5\t1.4")
    dialog.entry.layouts.setCurrentIndex(0)
    assert dialog.fitting is None
    dialog.entry.layouts.setCurrentText("Soft gains and ratios, both ears alike")
    assert dialog.fitting == Fitting([10, 12, 19, 36, 29], [1.2, 1.3, 1.4, 1.5, 1.4])


def test_a_faulty_cell_is_named_and_bars_use(dialog):
    dialog.entry.set_kind("insertion")
    dialog.sources["Other targets"].click()
    dialog.entry.paste("Hz,50,80\n250,20,10\n4000,20,10")
    dialog.entry.grid.cell(2, 1).setText("200")
    assert "cell B3" in dialog.message.text()
    dialog.accept()
    assert (dialog.result(), dialog.fitting) == (0, None)


def test_the_values_are_for_speech_unless_that_is_changed(qtbot):
    qtbot.addWidget(dialog := TargetsDialog())
    dialog.entry.set_kind("insertion")
    dialog.entry.paste("Hz,50,65,80\n250,30,23,15\n4000,30,23,15")
    assert speech_gains_db(dialog.fitting)[0, :, 4] == pytest.approx([30, 23, 15], abs=0.5)


def test_a_verifit_file_needs_no_question_and_offers_its_targets_too(dialog, tmp_path):
    tests = (
        speech_test(1, "soft50", "61.3 56.3 59.9", "60 60 60"),
        speech_test(2, "avg65", "76.3 71.3 74.9", "70 70 70"),
    )
    (tmp_path / "a.xml").write_text(session(tests=speechmap("right", *tests)))
    dialog.entry.open_file(tmp_path / "a.xml")
    assert dialog.use.isEnabled()
    assert dialog.speech.isChecked()
    assert dialog.source == "Own aid, measured on a Verifit"
    assert dialog.fitting.soft_gains_db[:, 0].tolist() == [0, 20]
    dialog.sources["NAL-NL2"].click()
    assert dialog.source == "NAL-NL2, from a Verifit"
    assert dialog.entry.rows[1][:3] == ["Right 50 dB", "", "60.0"]


def test_a_file_that_cannot_be_read_loses_nothing(dialog, tmp_path):
    dialog.entry.set_kind("insertion")
    dialog.entry.paste("Hz,50,80\n250,20,10\n4000,20,10")
    (tmp_path / "a.xml").write_text("<other/>")
    dialog.entry.open_file(tmp_path / "a.xml")
    assert "not the XML that a Verifit 2 saves" in dialog.message.text()
    assert dialog.fitting == Fitting(20, 2)


def test_headings_in_another_language_take_their_roles_from_the_clinician(dialog):
    dialog.entry.set_kind("insertion")
    dialog.entry.paste("Hz,cicha,głośna\n250,20,10\n1000,20,10\n4000,20,10")
    assert dialog.fitting is None
    editor = dialog.entry.edit_roles()
    for column, level in ((1, 50.0), (2, 80.0)):
        editor.cells.clearSelection()
        editor.cells.selectColumn(column)
        for field, value in (("holds", "values"), ("speech_level", level)):
            box = editor.fields[field]
            box.activated.emit(box.findData(value))
    assert dialog.fitting == Fitting(20, 2)
