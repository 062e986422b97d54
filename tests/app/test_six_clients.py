"""Six kinds of client, from the first step to a report whose advice needs no warning."""

import numpy as np
import pytest

from pairfit import Audiogram
from pairfit.playback.calibration import Calibration
from pairfit.playback.silent import SILENT_DEVICE
from pairfit.records.advice.sentences import warnings
from pairfit.records.exports.handover import handover_of
from pairfit_app.sidebar import RESULTS
from tests.app.driver import wait
from tests.app.test_windows import save_as
from tests.hearing.reference import SKI_SLOPE
from tests.records.sessions import text_of
from tests.session.test_limits import MILD, SLOPING, assert_inside_aid, is_above_floor

N3 = {250: 35, 500: 35, 1000: 40, 2000: 50, 4000: 60, 6000: 65}
N3_NAL_NL2 = (  # Insertion gains for Bisgaard's standard audiogram.
    "Hz,50,65,80\n250,10.5,2.3,0\n500,10.9,2.9,0\n1000,20.2,12.8,3.4\n"
    "2000,26.3,17.8,7.2\n4000,31.3,23.5,11.9\n6000,31.5,24.3,13.4"
)
CLIENTS = {
    "sloping loss": (SLOPING, {}),
    "mild loss, open": (MILD, {"coupling": "Open"}),
    "one aid": (SLOPING, {"ears": "Right only"}),
    "ski slope": (SKI_SLOPE, {}),
    "picks the quieter": (SLOPING, {}),
    "wears NAL-NL2": (N3, {}),
}
METHODS = [("adaptive", "wide"), ("mlirl", "paper")]


class PicksTheQuieter:
    def respond(self, question):
        level_db_spl = question.stimulus.level_db_spl
        outputs_db_spl = [each.output_db_spl(level_db_spl).sum() for each in question.fittings]
        return ("first", "second")[np.argmin(outputs_db_spl)]


def admit(app, name):
    thresholds, choices = CLIENTS[name]
    client = app.enter_client("C1", Audiogram(thresholds, thresholds))
    for box, text in choices.items():
        app.choose(getattr(client.aid, box), text)
    if name == "wears NAL-NL2":
        app.click(client.prescription.type_targets)
        dialog = app.dialog
        dialog.entry.set_kind("insertion")
        dialog.entry.paste(N3_NAL_NL2)
        dialog.sources["NAL-NL2"].click()
        app.click(dialog.use)
    app.click(client.go_on)
    app.connect()
    measured = Calibration.measured(SILENT_DEVICE, -30, [[90], [90]], "free field")
    app.do(lambda controller: controller.calibrate(measured))
    app.check_level()


@pytest.mark.long
@pytest.mark.parametrize("method", METHODS, ids="-".join)
@pytest.mark.parametrize("name", CLIENTS)
def test_the_report_needs_no_warning(app, name, method, tmp_path, monkeypatch):
    admit(app, name)
    person = PicksTheQuieter() if name == "picks the quieter" else None
    wait(app.setup.isVisible)
    app.do()
    app.setup.search.methods[method].click()
    app.click(app.setup.start)
    app.answer_all(person=person)
    wait(lambda: app.view.record.is_learned)
    app.step(RESULTS)
    save_as(monkeypatch, report := tmp_path / "report.pdf")
    app.click(app.window.results.widget.report)
    app.click(app.dialog.save)  # With no clinic named.
    wait(report.exists)

    record, plan = app.view.record, app.view.record.plan
    assert (plan.search.method, plan.search.space) == method
    played = [fitting for trial in record.trials for fitting in trial.question.fittings]
    for fitting in (*played, record.recommended):
        assert_inside_aid(fitting, plan)
        assert is_above_floor(fitting, plan)
    assert (record.recommended.output_db_spl(80) < plan.ceiling_db_spl).all()
    assert (warnings(record), handover_of(record).flags) == ([], ())
    text = " ".join(text_of(report).split())
    assert "ratios up to 4:1" in text
    assert ("NAL-NL2, typed" in text) == (name == "wears NAL-NL2")
