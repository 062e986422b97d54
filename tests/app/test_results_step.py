"""What the results and the windows around them say of one finished search."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton, QRadioButton

from pairfit.loudness.reports import Press
from pairfit_app import exporter
from pairfit_app.calibration.discomfort import DiscomfortDialog
from pairfit_app.sidebar import CHECK, COMPARE, RESULTS, SOUND
from pairfit_app.steps import results as results_step
from tests.app.driver import pause, wait
from tests.app.test_aid_windows import app, open_searched  # noqa: F401
from tests.records.sessions import ASSUMED, preferring, searched


def test_a_setting_adjusted_by_hand_reads_the_same_everywhere(app):  # noqa: F811
    open_searched(app)
    app.step(RESULTS)
    results = app.window.results.widget
    results.exporter._say("Saved the report.", done=True)
    app.menu("Listen and adjust")
    dialog = app.dialog
    app.click(dialog.steppers["Overall gain"].less)
    heard = [[cell.text().split()[0] for cell in band.values["right"][:3]] for band in dialog.bands]
    app.click(dialog.save)
    assert not results.exporter.outcome.isVisible()
    wait(lambda: "adjusted by hand" in results.headline.text())
    table = results.ears.widget.ears["right"].table
    shown = [[table.item(row, band).text().split()[0] for row in range(3)] for band in range(5)]
    assert shown == heard

    app.step(CHECK)
    assert "not the one that you adjusted" in app.window.check.widget._untested.text()


def show_results(app, record):  # noqa: F811
    app.open_record(record)
    app.step(RESULTS)
    results = app.window.results.widget
    wait(results.headline.text)
    return results


def highlighted(step):
    buttons = step.findChildren(QPushButton)
    return [each for each in buttons if each.isVisible() and each.objectName() == "primary"]


def test_the_results_open_with_the_advice_and_both_ears_and_lead_on(app):  # noqa: F811
    app.window.resize(1366, 700)
    results = show_results(app, searched(calibration=ASSUMED))
    assert results.headline.text() == "Change to the personalised setting: likely better"
    assert results.change.text() == "Less bass and treble for loud sounds."
    right, left = results.ears.widget.ears.values()
    wait(lambda: right.table.isVisible() and left.table.isVisible() and right.x() < left.x())
    pause(0.1)
    assert not results.tabs.currentWidget().verticalScrollBar().maximum()

    assert highlighted(results) == [results.sheet]
    app.click(results.sheet)
    app.dialog.close()
    assert highlighted(results) == [results.report]

    for words, step in (("Calibrate", SOUND), ("Run the check", CHECK)):
        app.step(RESULTS)
        app.click(next(bar.remedy for bar in results.cautions.bars if bar.remedy.text() == words))
        assert app.window.step == step


def test_a_kept_baseline_shows_no_change_and_too_loud_offers_its_remedy(app):  # noqa: F811
    record = preferring(searched().personalised, reliable=False)
    press = Press(record.plan.prescribed.adjusted(1, 10), 80)
    results = show_results(app, replace(record, too_loud=(press,)))
    assert (results.headline.text(), results.change.isVisible()) == ("Keep the baseline", False)
    assert "(" not in results.ears.widget.ears["left"].table.item(2, 4).text()
    assert highlighted(results) == [results.report]
    app.click(results.cautions.bars[0].remedy)
    assert isinstance(app.dialog, DiscomfortDialog)


def test_one_button_leads_from_the_search_through_the_check_to_the_results(app):  # noqa: F811
    open_searched(app)
    app.step(COMPARE)
    progress = app.window.compare.widget.progress.widget
    assert progress.transport.time_left.text() == "Finished"
    assert wait(lambda: progress.gauge.wins).low <= progress.gauge.wins.expected
    app.click(*highlighted(progress))
    check = app.window.check.widget
    app.click(*highlighted(check))
    assert app.view.record.checks[0].task == "preference"
    assert highlighted(check) == []
    app.answer_all(most=1)
    app.backend.stop()
    wait(lambda: highlighted(check) == [check.transport.run])
    app.click(check.transport.run)
    app.answer_all()
    assert app.window.listener.isVisible()
    app.click(*highlighted(check))
    assert app.window.step == RESULTS
    assert not app.window.listener.isVisible()


def test_saving_leads_on_and_ticks_the_step_until_the_result_changes(app, monkeypatch, tmp_path):  # noqa: F811
    offered, written = [], Future()
    written.set_result(None)

    def choose(_parent, _title, name):
        offered.append(Path(name).parent)
        return tmp_path / "saved.pdf", True

    monkeypatch.setattr(exporter, "ask_new_file", choose)
    monkeypatch.setattr(exporter, "not_recorded", lambda *_: [])
    monkeypatch.setattr(results_step, "confirm", lambda *_: True)
    results, step = show_results(app, searched()), app.window.sidebar.steps.button(RESULTS)
    monkeypatch.setattr(app.backend.worker, "submit", lambda *_: written)
    app.click(results.report)
    wait(lambda: step.accessibleName().endswith("done"))
    app.click(results.sheet)
    app.dialog.close()
    assert highlighted(results) == [results.handout]
    app.click(results.handout)
    wait(lambda: highlighted(results) == [])
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    assert offered == [Path(documents), tmp_path]

    softer = app.view.record.recommended.adjusted(1, [[0] * 5, [-4] * 5])
    app.do(lambda controller: controller.save_by_hand(softer))
    assert "save the report and the handout again" in results.exporter.message.text()
    assert step.accessibleName() == "Step 5: Results"
    wait(lambda: highlighted(results) == [results.sheet])
    app.click(results.undo)
    wait(lambda: results.headline.text().startswith("Change to the personalised"))
    assert step.accessibleName().endswith("done")
    assert not results.exporter.outcome.isVisible()


@pytest.mark.parametrize("ear", ["right", "left"])
def test_a_tab_of_one_ear_draws_the_setting_in_that_ears_colour(app, ear):  # noqa: F811
    results = show_results(app, searched())
    next(
        each for each in results.ear.findChildren(QRadioButton) if ear in each.text().lower()
    ).click()
    for at, (tab, view) in enumerate(
        {"Intelligibility": "speech_map", "Input-output": "chart"}.items()
    ):
        results.tabs.setCurrentIndex(at + 1)
        shown = getattr(results.panes[tab].widget, view)
        chart = wait(lambda shown=shown: shown.chart)
        roles = {line.role for line in chart.lines} - {"unaided", "threshold", "discomfort"}
        assert roles == {"prescribed", ear}


def test_adjusting_shows_the_change_and_the_first_escape_only_stops_the_sound(app):  # noqa: F811
    open_searched(app)
    app.menu("Listen and adjust")
    dialog = app.dialog
    assert highlighted(dialog) == [dialog.play]
    app.click(dialog.play)
    wait(lambda: app.view.sound_test)
    app.click(dialog.ears["left",])
    app.click(dialog.steppers["Overall gain"].less)
    assert highlighted(dialog) == [dialog.save]
    right, left = (cells[0].text() for cells in dialog.bands[3].values.values())
    assert ("(" in right, left.split()[1]) == (False, "(−2)")
    app.click(dialog.undo)

    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    wait(lambda: not app.view.sound_test)
    assert dialog.isVisible()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
