"""A client comes back, in the real windows."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from pairfit.search.base import Progress
from pairfit.session.procedure import Session
from pairfit_app.sidebar import COMPARE, RESULTS
from tests.app.driver import wait
from tests.records.sessions import belief, expected_to_lose
from tests.session.test_return_visit import LEFT_WITH, PLAN, UNEQUAL, first_visit

BABBLE, QUIET = "Speech in babble", "Speech in quiet"
SOFTER = LEFT_WITH.changed(soft_gains_db=LEFT_WITH.soft_gains_db - [0, 0, 0, 2, 2])


@pytest.fixture
def visits(app, store):
    """Two programs, of which the quiet one came last. The client's code has been typed."""
    found = {
        name: app.do(lambda _, n=name, f=final: first_visit(store, replace(PLAN, program=n), f))
        for name, final in ((BABBLE, SOFTER), (QUIET, LEFT_WITH))
    }
    app.menu("New client")
    QTest.keyClicks(app.window.client.code, "c1")
    app.do()
    return found


def complain(app, complaint):
    app.click(app.window.client.return_visit)
    dialog = app.dialog
    wait(dialog.program.isEnabled)
    app.click(dialog.complaints[complaint])
    return dialog


@pytest.mark.usefixtures("visits")
def test_a_known_code_leads_to_the_return_visit_until_an_audiogram_is_entered(app):
    form = app.window.client
    assert app.highlighted() is form.return_visit
    QTest.keyClick(form.name, Qt.Key.Key_Return)
    assert form.focusWidget() is form.return_visit
    form.editor.set_audiogram(UNEQUAL)
    form.editor.changed.emit()
    assert app.highlighted() is form.go_on


@pytest.mark.parametrize(
    ("complaint", "program"), [("unclear in noise", BABBLE), ("too loud", QUIET)]
)
def test_the_program_that_suits_the_complaint_is_chosen(app, visits, complaint, program):
    app.click(complain(app, complaint).start)
    plan, last = app.view.record.plan, visits[program]
    assert (plan.program, plan.follows, plan.prescribed) == (program, last.id, last.recommended)


def test_a_program_chosen_by_the_clinician_stays(app, visits):
    dialog = complain(app, "too loud")
    app.choose(dialog.program, BABBLE)
    app.click(dialog.complaints["too soft"])
    app.click(dialog.start)
    assert app.view.record.plan.follows == visits[BABBLE].id


@pytest.mark.usefixtures("visits")
def test_the_length_shown_is_that_of_the_search_that_runs(app):
    app.click(complain(app, "sharp").start)
    app.connect()
    app.check_level()
    wait(lambda: app.window.step == COMPARE)
    setup = app.window.compare.widget.setup.widget
    facts = setup.return_visit.facts.labels
    assert not setup.search.isVisible()
    assert facts["Length"].text() == "Typically 15 pairs"
    assert facts["Plays"].text() == (
        "Speech in a restaurant, to bring the complaint out. "
        f"The result is for the program “{QUIET}”"
    )
    app.setup.search.ear_by_ear.click()
    wait(lambda: facts["Length"].text() == "Typically 30 pairs")
    app.click(setup.start)
    transport = app.window.compare.widget.progress.widget.transport
    assert "of about 30 pairs" in wait(transport.status.text)
    assert transport.time_left.text() == f"{setup.return_visit.time.text()} left"


@pytest.mark.usefixtures("visits")
def test_a_search_that_found_nothing_better_leads_to_the_results(app, monkeypatch):
    app.click(complain(app, "sharp").start)

    def search(controller):
        session = controller.session
        session.answer(session.next_question(), "same")
        lost = expected_to_lose(replace(session.record, belief=belief(SOFTER, answers=1)))
        session.update(belief=lost.belief)

    monkeypatch.setattr(Session, "progress", lambda *_: Progress(1, 1))
    app.do(search)
    app.step(COMPARE)
    progress = app.window.compare.widget.progress.widget
    assert wait(progress.headline.text) == "The baseline leads"
    cells = progress.ears.widget.ears["right"].table
    assert "(" not in cells.item(0, 4).text()
    app.click(app.highlighted())
    assert app.window.step == RESULTS
