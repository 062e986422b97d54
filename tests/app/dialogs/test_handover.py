"""From what the client wears to what the clinician achieved, in the real windows."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from pairfit import Audiogram
from pairfit_app.dialogs.targets import MEASURED
from pairfit_app.sidebar import CLIENT, RESULTS
from tests.app.driver import wait

WORN = "Hz,250,1000,4000\nRight 50,65,64,70\nRight 65,74,71,76\nRight 80,83,78,82\n"
WORN += "Left 50,51,50,58\nLeft 65,62,61,69\nLeft 80,73,72,80"


@pytest.fixture
def app(app):
    """With a client whose baseline is what their own aid was measured to give."""
    client = app.enter_client("C-9", Audiogram({500: 30, 4000: 45}, {500: 55, 4000: 70}))
    client.model.setText("Acme 5")
    app.click(client.prescription.type_targets)
    dialog = app.dialog
    dialog.sources[MEASURED].click()
    dialog.entry.set_kind("output")
    dialog.entry.paste(WORN)
    app.click(dialog.use)
    app.click(client.go_on)
    return app


def start(app, method):
    app.connect()
    app.check_level()
    app.setup.search.methods[method].click()
    app.click(app.setup.start)
    app.do(lambda controller: controller.pause())
    return app.view.record.plan


def test_mlirl_chosen_after_a_measured_baseline_starts_at_60_db(app):
    plan = start(app, ("mlirl", "paper"))
    assert np.all(plan.prescribed.threshold_db_spl == 60)
    assert np.all(plan.unlimited.threshold_db_spl < 60)
    session_id = app.view.record.id
    app.step(CLIENT)
    app.window.client.name.textEdited.emit("Ada")
    app.click(app.window.client.go_on)
    assert app.view.record.id == session_id


def test_the_targets_are_the_worn_response_and_the_miss_is_stored(app):
    assert start(app, ("adaptive", "wide")).source == "Own aid, measured"
    app.step(RESULTS)
    app.click(app.window.results.widget.sheet)
    dialog = app.dialog
    table = dialog.targets["output"].table
    wait(table.rowCount)
    assert dialog.heading.text().splitlines()[0].endswith("Own aid, measured. Aid: Acme 5.")
    at_250_hz = [int(table.item(row, 0).text()) for row in (0, 1, 2, 5, 6, 7)]
    assert at_250_hz == pytest.approx([65, 74, 83, 51, 62, 73], abs=1)

    dialog.tabs.setCurrentIndex(4)
    dialog.measured.entry.grid.cell(2, 1).setText(str(at_250_hz[1] - 4))
    assert "right ear at 250 Hz, for speech at 65 dB SPL: 4 dB too low" in (
        dialog.measured.message.text()
    )
    assert dialog.measured.message.objectName() == "info"
    assert (dialog.save.objectName(), dialog.copy.objectName()) == ("primary", "")
    app.click(dialog.save)
    dialog.close()
    app.do(lambda controller: controller.reopen(controller.record.id))
    app.click(app.window.results.widget.sheet)
    assert app.dialog.measured.miss.table.item(0, 0).text() == "−4"
    grid = app.dialog.measured.entry.grid
    assert [texts[0] for texts in grid.rows()[4:]] == ["Left 50 dB", "Left 65 dB", "Left 80 dB"]
    assert grid.horizontalHeader().isHidden()
    grid.cell(5, 1).setText("x")
    assert "B6" in app.dialog.measured.message.text()
    assert not grid.horizontalHeader().isHidden()
    grid.cell(5, 1).setText(str(at_250_hz[4] + 8))
    assert app.dialog.measured.message.objectName() == "warning"
    grid.cell(5, 1).setText("")
    app.dialog.close()


def test_the_change_comes_first_and_each_tab_has_its_own_note(app):
    app.step(RESULTS)
    app.click(app.window.results.widget.sheet)
    tabs = app.dialog.tabs
    assert tabs.tabText(tabs.currentIndex()) == "C&hange"
    notes = [tabs.widget(at).findChild(QLabel, "muted").text() for at in range(4)]
    for words, tab in (("Verifit", 1), ("at the eardrum", 1), ("in the coupler", 2)):
        assert [at for at, note in enumerate(notes) if words in note] == [tab]
    app.dialog.close()
