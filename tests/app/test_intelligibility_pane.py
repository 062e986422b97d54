from dataclasses import replace

from pairfit import Aid, Audiogram, prescribe
from pairfit.records.exports import export
from pairfit.records.record import Plan, SessionRecord
from pairfit_app.sidebar import RESULTS
from tests.app.driver import wait
from tests.records.sessions import checked, text_of


def open_pane(app, record):
    app.open_record(record)
    app.step(RESULTS)
    results = app.window.results.widget
    results.tabs.setCurrentIndex(1)
    pane = results.panes["Intelligibility"].widget
    wait(pane.isVisible)
    return pane


def test_measured_scores_come_first_and_an_old_forecast_can_be_made_again(app):
    pane = open_pane(app, replace(checked(), client="C-2"))
    assert "earlier release" in wait(pane.answer.text)
    assert not pane.differences.isVisible()
    assert "88 % (22 of 25)" in pane.measured.text()
    assert "−9.0 dB SNR" in pane.measured.text()
    measured, answer = (x.mapTo(pane, x.rect().topLeft()) for x in (pane.measured, pane.answer))
    assert measured.y() < answer.y()

    app.click(pane.again)
    wait(pane.differences.isVisible)
    assert pane.answer.text().startswith("No difference can be predicted")
    usual = app.view.record.forecast.differences[0]
    assert "play no part in the advice" in pane.note.text()
    assert pane.differences.verticalHeaderItem(0).text() == "65 dB SPL"
    assert pane.differences.item(0, 0).text() == f"{usual.before:.0f} %"
    assert pane.differences.item(0, 3).text() == f"−{-usual.low} to +{usual.high}"


def test_with_one_aid_the_results_are_of_that_ear(app, tmp_path):
    audiogram = Audiogram({250: 45, 1000: 55, 4000: 70}, {250: 10, 1000: 10, 4000: 20})
    plan = Plan(audiogram, prescribe(audiogram), "PF1", aid=Aid(("left",)), question="comfort")
    final = plan.aid.nearest(plan.prescribed.adjusted(1, -2))
    pane = open_pane(app, SessionRecord("C-2", plan, by_hand=final))
    assert app.window.results.widget.ear.index == 0
    wait(pane.differences.isVisible)
    assert "the better ear, which here has no aid" in pane.answer.text()
    for each in app.view.record.forecast.differences:
        assert 0 <= round(each.before) + each.low <= round(each.before) + each.high <= 100

    export(app.view.record, "pdf", report := tmp_path / "report.pdf")
    text = " ".join(text_of(report).split())
    assert "Speech map, right, no aid" in text
    assert "asked which was more comfortable" in text
    for words in ("left, no aid", "Each ear gets its own gain", "rescribed", "Off target"):
        assert words not in text
