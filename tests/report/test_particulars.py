"""Who did a fitting, where, on which aid and from which audiogram."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from pairfit.errors import InputError
from pairfit.records import settings
from pairfit.records.exports import FORMATS, export, read_json
from pairfit.records.report.letterhead import Letterhead
from pairfit.records.report.particulars import Particulars, offered
from pairfit.records.safekeeping.transfer import import_session
from pairfit.records.store import Client, Store
from pairfit.session.procedure import Session
from tests.records.sessions import searched
from tests.session.rig import PLAN, Rig

TESTED_ON = date(2024, 3, 5)


def test_a_session_keeps_its_clinician_when_another_takes_the_desk():
    store = Store()
    store.remember(settings.CLINICIAN, "A. First")
    first = Session.start(store, "C1", PLAN).record
    store.remember(settings.CLINICIAN, "B. Second")
    assert Session.start(store, "C2", PLAN).record.clinician == "B. Second"
    assert store.load(first.id).clinician == "A. First"


def test_the_aid_and_the_date_are_corrected_in_place_and_pass_to_the_next_program():
    rig = Rig()
    rig.controller.admit(Client("C9"), PLAN, date(2023, 3, 5), "Tpyo")
    first = rig.controller.record.id
    rig.controller.admit(Client("C9"), PLAN, TESTED_ON, " Maker\tM1\n")
    assert rig.controller.record.id == first
    assert rig.store.audiograms("C9") == [(TESTED_ON, PLAN.audiogram)]
    rig.controller.new_program()
    stored = rig.store.load(rig.controller.record.id)
    assert (stored.tested_on, stored.aid_model) == (TESTED_ON, "Maker M1")


@pytest.mark.parametrize("format_id", [name for name in FORMATS if FORMATS[name].suffix != ".pdf"])
def test_an_export_without_the_clients_name_has_no_clinician(format_id, tmp_path):
    record, clinic = replace(searched(), clinician="Quillfeather"), Letterhead("Quillfeather")
    export(record, format_id, tmp_path / "out", name="Quillfeather", clinic=clinic)
    assert b"Quillfeather" not in (tmp_path / "out").read_bytes()


def test_a_session_that_comes_back_longer_keeps_its_clinician(tmp_path):
    store, record = Store(), replace(searched(), clinician="A. First", tested_on=TESTED_ON)
    store.save(replace(record, trials=record.trials[:2], belief=None))
    export(record, "json", tmp_path / "a.json")
    assert import_session(store, read_json(tmp_path / "a.json"))
    assert store.load(record.id) == record


def test_what_cannot_be_printed_is_refused():
    with pytest.raises(InputError, match="clinic's address is longer than 120"):
        Letterhead("Clinic", "x" * 121)
    with pytest.raises(InputError, match="tested_on must be a date"):
        replace(searched(), tested_on="yesterday")


def days_ago(days, record, **changes):
    back = timedelta(days)
    trials = tuple(replace(each, answered_at=each.answered_at - back) for each in record.trials)
    return replace(record, started_at=record.started_at - back, trials=trials, **changes)


def test_a_correction_holds_for_the_visit_and_for_later_sessions_but_not_earlier_ones():
    store, plan = Store(), searched().plan
    for days, name in ((0, "Music"), (300, "Traffic")):
        other = replace(plan, program=name)
        store.save(days_ago(days, searched(), id=name, plan=other, clinician="A. First"))
    Session(store, searched()).set_particulars(
        Particulars(clinician="B. Second", aid_model="M1", tested_on=TESTED_ON)
    )
    named = [store.load(each).clinician for each in (searched().id, "Music", "Traffic")]
    assert named == ["B. Second", "B. Second", "A. First"]
    assert store.recall(settings.CLINICIAN) == "B. Second"
    assert store.audiograms("C-1")[0][0] == TESTED_ON


def test_an_old_fitting_neither_takes_nor_changes_who_is_at_the_desk():
    store, old = Store(), days_ago(300, searched())
    store.remember(settings.CLINICIAN, "B. Second")
    assert offered(store, searched())["clinician"] == "B. Second"
    assert offered(store, old)["clinician"] == ""
    Session(store, old).set_particulars(
        Particulars(clinician="A. First", aid_model="", tested_on=None)
    )
    assert store.recall(settings.CLINICIAN) == "B. Second"


def test_a_return_visit_takes_the_new_aid_and_makes_up_no_date():
    rig = Rig()
    rig.store.save(last := replace(searched(), aid_model="Old", tested_on=TESTED_ON))
    rig.controller.return_visit(last, "sharp", None)
    assert (rig.controller.record.aid_model, rig.controller.record.tested_on) == ("Old", TESTED_ON)
    rig.controller.admit(Client(last.client), searched(2).plan, None, "New")
    rig.controller.return_visit(last, "sharp", None)
    assert (rig.controller.record.aid_model, rig.controller.record.tested_on) == ("New", None)


def test_nor_does_it_make_one_up_after_another_client_was_seen():
    rig = Rig()
    rig.store.save(last := replace(searched(), aid_model="Old", tested_on=TESTED_ON))
    rig.controller.admit(Client(last.client), searched(2).plan, None, "New")
    rig.controller.admit(Client("C9"), PLAN, TESTED_ON)
    rig.controller.return_visit(last, "sharp", None)
    record = rig.controller.record
    assert record.plan.audiogram == searched(2).plan.audiogram
    assert (record.aid_model, record.tested_on) == ("New", None)


def test_a_date_is_corrected_even_if_the_baseline_changes_with_it():
    rig = Rig()
    rig.controller.admit(Client("C9"), PLAN, None)
    quieter = replace(PLAN, prescribed=PLAN.prescribed.adjusted(1, -3))
    rig.controller.admit(Client("C9"), quieter, TESTED_ON)
    assert rig.store.audiograms("C9") == [(TESTED_ON, PLAN.audiogram)]
