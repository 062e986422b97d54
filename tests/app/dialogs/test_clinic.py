"""The clinic and the clinician are asked for once, when the first report is saved."""

from dataclasses import replace
from datetime import date

import pytest
from PySide6.QtWidgets import QFileDialog

from pairfit.records import settings
from pairfit.records.report.letterhead import Letterhead
from pairfit_app.sidebar import CLIENT, RESULTS
from tests.app.driver import wait
from tests.records.sessions import FORECAST, searched, text_of


@pytest.fixture
def exporter(app, monkeypatch, tmp_path):
    record = replace(searched(), forecast=FORECAST)
    app.do(lambda controller: controller.clinic.import_sessions([record]))
    app.do(lambda controller: controller.reopen(record.id))
    app.step(RESULTS)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a.pdf"), ""))
    return app.window.results.widget.exporter


def saved(exporter, tmp_path):
    wait(lambda: exporter.message.text().startswith("Saved"))
    return " ".join(text_of(tmp_path / "a.pdf").split())


def test_the_first_report_asks_and_a_wrong_clinician_can_be_put_right(app, exporter, tmp_path):
    exporter.export("pdf")
    dialog = app.dialog
    app.do()
    dialog.clinic.setText("<b>Riverside")
    dialog.clinician.setText("A. First")
    dialog.tested_on.setText("03/04/2025")
    app.click(dialog.save)
    assert "is unclear" in dialog.message.text()
    dialog.tested_on.setText("2025-04-03")
    app.click(dialog.save)
    text = saved(exporter, tmp_path)
    for words in ("<b>Riverside", "Clinician A. First", "Audiogram 2025-04-03", "Aid Not recorded"):
        assert words in text
    assert "Clinician: A. First." in exporter.message.text()

    app.click(exporter.change_details)
    dialog = app.dialog
    app.do()
    dialog.clinician.setText("B. Second")
    app.click(dialog.save)
    assert "Clinician B. Second" in saved(exporter, tmp_path)
    app.step(CLIENT)
    assert app.window.client.editor.tested_on == date(2025, 4, 3)


def test_nothing_is_asked_once_all_is_known(app, exporter, tmp_path):
    app.do(lambda controller: controller.clinic.remember(settings.CLINIC, Letterhead("Riverside")))
    app.do(lambda controller: controller.session.update(clinician="A. First"))
    exporter.export("handout")
    assert "Whom to contact A. First Riverside" in saved(exporter, tmp_path)


def test_a_new_clinician_takes_the_unused_session_but_not_one_that_has_begun(app, exporter):
    def take_desk(name):
        app.menu("Clinic and clinician")
        dialog = app.dialog
        dialog.clinician.setText(name)
        app.click(dialog.save)
        return app.view.record.clinician

    assert take_desk("A. First") == ""
    app.do(lambda controller: controller.new_program())
    assert app.view.record.clinician == "A. First"
    assert take_desk("B. Second") == "B. Second"
