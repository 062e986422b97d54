"""The first step, and what the sidebar makes of it."""

from datetime import date, timedelta

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pairfit import Aid, Audiogram
from pairfit.hearing.examples import EXAMPLES
from pairfit.hearing.found import Found
from pairfit.records.advice.target_tables import both_ears
from pairfit_app.sidebar import CLIENT, SOUND
from tests.app.driver import pause, wait
from tests.hearing.reference import SKI_SLOPE

ENTER = Qt.Key.Key_Return
MODERATE = {500: 40, 1000: 45, 4000: 55}


def press(*keys):
    for key in keys:
        for each in key if isinstance(key, str) else [key]:
            pause(0.002)
            QTest.keyClick(QApplication.focusWidget(), each)


def ticked(app):
    return [
        each.text().strip()
        for each in app.window.sidebar.steps.buttons()
        if each.accessibleName().endswith("done")
    ]


def test_a_client_is_entered_from_first_launch_without_a_click(app):
    app.window.activateWindow()
    wait(QApplication.focusWidget)
    press("C7", ENTER, "Ann Lee", ENTER)
    app.do()
    right = (ENTER, "20", ENTER, "25", ENTER, ENTER, "30", ENTER, ENTER, "45", *[ENTER] * 6)
    press(*right, "35", *[ENTER] * 5, "60", *[ENTER] * 5)
    press(ENTER)
    wait(lambda: app.window.step == SOUND, 10)
    record = app.view.record
    assert (record.client, record.plan.source, record.tested_on) == ("C7", "PF1", None)
    assert record.plan.audiogram == Audiogram(
        left={250: 35, 2000: 60}, right={250: 20, 500: 25, 1000: 30, 2000: 45}
    )
    assert record.plan.aid is not None


def test_an_import_replaces_the_example_unasked(app):
    client, audiogram = app.window.client, Audiogram(MODERATE, SKI_SLOPE)
    client.editor.offer(Found("Lee, Ann", date(2021, 3, 4), audiogram))
    wait(client.editor.date.text)
    assert (client.code.text(), app.view.record) == ("", None)
    assert (client.editor.audiogram(), client.aid.aid) == (audiogram, Aid())


def test_the_sidebar_names_the_client_as_text_and_ticks_what_is_done(app):
    sidebar, name = app.window.sidebar, "<b>Ann</b> & " + "Lee " * 15 + "Jr"
    app.click(sidebar.new_client)
    assert (sidebar.client.text(), ticked(app)) == ("No client", [])
    client = app.enter_client("C1", Audiogram(MODERATE, MODERATE))
    QTest.keyClicks(client.name, name)
    app.connect()
    assert (sidebar.client.text(), sidebar.code.text(), ticked(app)) == (name, "C1", ["Client"])
    assert QTextDocumentFragment.fromHtml(sidebar.client.toolTip()).toPlainText() == name
    app.check_level()
    assert ticked(app) == ["Client", "Sound"]
    app.do(lambda controller: controller.admit_example(EXAMPLES[0]))
    assert (sidebar.client.text(), sidebar.code.isVisible()) == ("Example 1", False)


def test_the_aids_model_and_the_audiograms_date_are_kept(app):
    client = app.enter_client("C1", Audiogram(MODERATE, MODERATE))
    QTest.keyClicks(client.model, "Acme 5 RIC")
    QTest.keyClicks(client.editor.date, "14 May 2024")
    client.editor.grid.cell_for("left", "air", 500).setText("35")
    app.step(SOUND)
    first = app.view.record
    assert (first.aid_model, first.tested_on) == ("Acme 5 RIC", date(2024, 5, 14))
    app.step(CLIENT)
    QTest.keyClicks(client.model, " T")
    app.step(SOUND)
    record = app.view.record
    assert (record.id, record.aid_model, record.tested_on) == (
        first.id,
        "Acme 5 RIC T",
        first.tested_on,
    )
    app.menu("New client")
    assert (client.model.text(), client.editor.date.text()) == ("", "")


def test_a_doubtful_date_is_named(app):
    client = app.enter_client("C1", Audiogram(MODERATE, MODERATE))
    for text, cause in (("01/02/2024", "unclear"), (date.today() + timedelta(1), "future")):
        client.editor.date.setText(str(text))
        app.click(client.go_on)
        assert (app.window.step, cause in app.window.message.text()) == (CLIENT, True)


def test_a_remedy_removes_its_caution(app):
    for audiogram, rule in (
        (Audiogram(left=MODERATE, right={500: 5, 4000: 10}), "PF1"),
        (Audiogram(SKI_SLOPE, SKI_SLOPE), "FIG6"),
    ):
        app.window.client.edited = False
        client = app.enter_client("C1", audiogram)
        client.prescription.rule.textActivated.emit(rule)
        assert client.cautions.isVisible()
        app.click(client.cautions.bars[0].remedy)
        assert client.cautions.text() == ""
        assert client.aid.aid.ears == (("left",) if rule == "PF1" else ("left", "right"))


def test_a_client_inherits_nothing_of_the_example_whatever_is_typed_first(app):
    client = app.window.client
    wait(client.code.text)
    QTest.keyClicks(client.name, "Ann")
    client.prescription.rule.textActivated.emit("PF1")
    client.code.selectAll()
    QTest.keyClicks(client.code, "C7")
    app.do()
    assert not any(map(any, client.editor.grid.rows()))
    assert (client.code.text(), client.name.text(), app.view.record) == ("C7", "Ann", None)
    assert client.aid.aid == Aid()


def test_the_baselines_numbers_are_those_of_the_later_steps(app):
    loss = Audiogram({500: 35, 4000: 70}, {500: 25, 4000: 55})
    table = app.enter_client("C1", loss).prescription.table
    app.step(SOUND)
    app.do(lambda controller: controller.choose_protocol("Quick fitting"))
    record = app.view.record
    ears = both_ears(record, record.plan.prescribed, record.plan.prescribed).values()
    later = [ear.rows[name] for ear in ears for name in ("Average speech", "Ratio")]
    assert [[table.item(row, band).text() for band in range(5)] for row in range(4)] == later
    assert later[0] != later[2]


def test_the_baselines_headings_are_whole(app):
    app.window.resize(1280, 700)
    pause(0.05)
    header = app.window.client.prescription.table.horizontalHeader()
    assert all(header.sectionSize(at) >= header.sectionSizeHint(at) for at in range(header.count()))


def test_a_late_view_of_the_example_does_not_undo_the_typed_code(app):
    client = app.window.client
    wait(client.code.text)
    client.code.selectAll()
    QTest.keyClicks(client.code, "C7")
    client.redraw()  # The view still holds the example.
    app.do()
    assert (client.code.text(), app.view.record) == ("C7", None)
