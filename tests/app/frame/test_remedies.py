"""A caution's button does what its words advise."""

from pairfit import Audiogram
from pairfit.protocols import QUICK, Protocol
from pairfit.session.presenter import FLATTENED
from pairfit_app.calibration.discomfort import DiscomfortDialog
from pairfit_app.dialogs.live import LiveDialog
from tests.app.driver import wait

UNEQUAL = Audiogram(left={500: 30, 4000: 40}, right={500: 50, 4000: 60})


def set_up(app):
    client = app.enter_client("C1", UNEQUAL)
    assert "asymmetric" not in client.cautions.text()
    app.connect()
    app.check_level()
    setup = app.window.compare.widget.setup.widget
    wait(setup.asymmetry.isVisible)
    return setup


def test_unequal_ears_are_taken_in_turn_at_one_click_and_for_this_client_only(app):
    setup = set_up(app)
    setup.scene.snr.setValue(9)
    app.click(setup.asymmetry.remedy)
    wait(setup.asymmetry.isHidden)
    assert setup.search.ear_by_ear.isVisible()
    app.click(setup.start)
    status = app.window.compare.widget.progress.widget.transport.status
    wait(lambda: status.text() == "0 of about 66 pairs, right ear")
    plan = app.view.record.plan
    assert (plan.ear_by_ear, plan.protocol.name, plan.scene.snr_db) == (True, QUICK.name, 9)
    assert app.do(lambda controller: controller.clinic.library.usual.name) == "Published study"


def test_no_button_leads_out_of_a_locked_study(app):
    study = Protocol("Study", QUICK.conditions, locked=True)
    app.do(lambda controller: controller.clinic.library.add(study))
    app.do(lambda controller: controller.clinic.library.make_usual(study.name))
    assert not set_up(app).asymmetry.remedy.isVisible()


def test_a_baseline_that_reaches_a_measured_ceiling_can_be_lowered(app):
    loss, discomfort = {500: 65, 4000: 70}, {"left": {1000: 70}, "right": {1000: 75}}
    client = app.enter_client("C1", Audiogram(loss, loss, discomfort=discomfort))
    app.click(next(bar.remedy for bar in client.cautions.bars if "Lower the gain" in bar.text()))
    assert isinstance(app.dialog, LiveDialog)


def test_pairs_that_too_loud_has_flattened_lead_to_the_discomfort_test(app):
    app.do(lambda controller: controller.presenter.interrupt(FLATTENED))
    app.click(app.window.notice.remedy)
    assert isinstance(app.dialog, DiscomfortDialog)


def test_each_press_of_too_loud_is_told_and_leads_to_the_discomfort_test(app):
    app.connect()
    app.check_level()
    for _ in range(2):
        app.do(lambda controller: controller.presenter.begin())
        wait(lambda: app.view.presentation.heard)
        app.backend.too_loud()
        wait(lambda: "Too loud" in app.window.notice.text())
    assert app.window.notice.text().endswith("That makes 2 presses.")
    app.click(app.window.notice.remedy)
    assert isinstance(app.dialog, DiscomfortDialog)


def test_the_level_that_fits_is_applied_at_one_click(app):
    app.connect()
    app.check_level()
    app.click(app.setup.start)
    app.answer_all(most=1)
    app.do(lambda controller: controller.pause())
    progress = app.window.compare.widget.progress.widget
    progress.tabs.setCurrentIndex(1)
    pane = progress.levels.widget
    pane.levels.set_range((89.5, 90))
    app.click(pane.apply)
    assert app.view.record.plan.search.levels_db_spl == (89.5, 90)
    app.click(pane.caution.remedy)
    assert app.view.record.plan.search.levels_db_spl == pane.levels.range_db_spl < (89.5, 90)
    assert pane.caution.isHidden()


def test_the_chosen_protocols_time_follows_its_details(app):
    setup = set_up(app)
    wait(lambda: setup.protocol.cards)
    app.click(setup.protocol.options[QUICK.name])
    # 33 pairs, or 66, and 12 in the check, at 11 s each.
    wait(lambda: setup.protocol.cards[QUICK.name].time.text() == "About 8 min")
    app.click(setup.asymmetry.remedy)
    wait(lambda: setup.protocol.cards[QUICK.name].time.text() == "About 14 min")
    assert setup.protocol.cards["Published study"].time.text() == "About 54 min"
