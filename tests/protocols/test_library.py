"""Keeping protocols, giving out their conditions, and moving them to another computer."""

import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from pairfit import Aid, InputError
from pairfit.protocols import (
    PUBLISHED,
    QUICK,
    Condition,
    Library,
    Listed,
    Protocol,
    departures,
    read_protocol,
    write_protocol,
)
from pairfit.protocols.order import balanced_orders
from pairfit.records import settings
from pairfit.records.exports import export, read_sessions
from pairfit.records.safekeeping.transfer import back_up, import_session, restore
from pairfit.records.store import Store
from pairfit.session.procedure import Session
from tests.protocols.support import OWN_SOUND, PLAN, answer, with_recordings, written

THREE = Protocol("Three", [Condition(name) for name in "ABC"])


def begin(store, client, name="Three", condition=None):
    plan = Library(store).enrol(name, client, PLAN, condition)
    return answer(Session.start(store, client, plan)).record


@pytest.mark.parametrize("count", range(2, 13))
def test_each_condition_is_as_often_in_each_place_and_after_each_other(count):
    orders = balanced_orders([str(number) for number in range(count)])
    assert len(orders) == count * (1 + count % 2)
    places = Counter(place for order in orders for place in enumerate(order))
    follows = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(follows), len(set(follows.values()))) == (count * (count - 1), 1)


def test_orders_go_round_and_a_deleted_participants_is_given_again():
    library = Library(store := Store())
    library.add(THREE)
    Session.start(store, "Never tested", library.enrol("Three", "Never tested", PLAN))
    orders = [begin(store, f"P{number}").plan.protocol.order for number in range(6)]
    assert len(set(orders)) == 6
    assert orders[0] == ("A", "B", "C")
    store.delete_client("P4")
    assert begin(store, "P6").plan.protocol.order == orders[4]


def test_a_participant_has_each_condition_in_turn_and_is_then_past_the_study():
    library = Library(store := Store())
    library.make_usual(library.add(THREE).name)
    begin(store, "P1")
    records = [begin(store, code) for code in ("P2", "p2", "P2")]
    assert [record.plan.program for record in records] == ["B", "C", "A"]
    assert [record.plan.protocol.period for record in records] == [1, 2, 3]
    assert library.as_usual("P2", PLAN).protocol is None
    assert library.as_usual("P1", PLAN).program == "B"
    assert "This condition came in place 2, not 3." in departures(begin(store, "P1", condition="C"))
    assert "This condition was begun again." in departures(begin(store, "P1", condition="A"))
    header, first, second = library.roster("three").table
    assert header == ["Client", "A", "B", "C", "Departures"]
    assert first[:4] == ["P1", "1. Pairs so far: 1", "2. Not begun", "3. Pairs so far: 1"]
    assert [cell[:2] for cell in second[1:4]] == ["3.", "1.", "2."]


def test_a_locked_protocol_cannot_be_replaced_even_by_way_of_removing_it():
    library, other = Library(store := Store()), replace(THREE, conditions=THREE.conditions[:2])
    library.add(other)
    with pytest.raises(InputError, match="ask to replace it"):
        library.add(THREE)
    library.add(THREE, replace=True)
    library.lock("Three")
    assert library.add(THREE).locked
    with pytest.raises(InputError, match="locked"):
        library.add(other, replace=True)
    begin(store, "P1")
    library.remove("Three")
    for name in ("Three", "THREE"):
        with pytest.raises(InputError, match="locked"):
            library.add(replace(other, name=name), replace=True)


def test_the_built_in_ones_stay_and_the_published_one_is_usual_at_first():
    library = Library(Store())
    with pytest.raises(InputError, match="built in"):
        library.add(replace(THREE, name="quick FITTING"), replace=True)
    with pytest.raises(InputError, match="built in"):
        library.remove(QUICK.name)
    assert library.usual == PUBLISHED
    library.make_usual(library.add(THREE).name)
    library.remove("Three")
    assert (library.usual, library.protocols) == (PUBLISHED, [PUBLISHED, QUICK])
    assert replace(library.as_usual("C1", PLAN), protocol=None) == PLAN


@pytest.mark.parametrize(
    "method", [("mlirl", "paper"), ("adaptive", "paper"), ("adaptive", "wide")]
)
def test_the_method_that_format_1_remembered_stays_the_clinics_choice(method):
    store = Store()
    store.remember(settings.METHOD, method)
    search = Library(store).as_usual("C1", PLAN).search
    assert (search.method, search.space) == method


def test_a_backup_adds_its_protocols_to_those_here(tmp_path):
    with Store(tmp_path / "old.sqlite") as old, Store(tmp_path / "new.sqlite") as new:
        Library(old).add(THREE)
        Library(new).add(Protocol("Own"))
        back_up(old, tmp_path / "backup.sqlite")
        restore(new, tmp_path / "backup.sqlite")
        assert Library(new).protocols[2:] == [Protocol("Own"), THREE]


def test_a_list_of_changes_starts_from_each_clients_baseline_in_the_aided_ear():
    listed = Listed("Same"), Listed("Softer", gain_changes_db=(-4, -4, -4, 0, 0))
    library = Library(Store())
    library.add(Protocol("List", [Condition(method="adaptive", space="list", settings=listed)]))
    plan = library.enrol("List", "C1", replace(PLAN, aid=Aid(("right",), "closed")))
    same, softer = plan.search.candidates
    assert same == plan.prescribed
    changes_db = softer.soft_gains_db - same.soft_gains_db
    assert np.allclose(changes_db, [[0] * 5, [-4, -4, -4, 0, 0]])
    session = Session.start(Store(), "C1", plan)
    assert set(session.next_question().fittings) == {same, softer}
    session.adjust_baseline(softer)
    assert session.record.plan.search.candidates[0] == softer
    by_hand, too_few = departures(session.record)
    assert by_hand == "The baseline was adjusted by hand."
    assert too_few.startswith("Only 1 of the 2 settings")


def test_a_client_whom_the_usual_protocol_does_not_suit_is_still_admitted():
    listed = Listed("Same"), Listed("Less compression", ratio_scales=(0.5,) * 5)
    library = Library(Store())
    library.add(Protocol("List", [Condition(method="adaptive", space="list", settings=listed)]))
    library.make_usual("List")
    linear = replace(PLAN, prescribed=PLAN.prescribed.changed(ratios=1))
    assert library.as_usual("C1", linear) == linear


def test_a_session_resumes_on_another_computer_with_the_same_sound(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRFIT_HOME", str(tmp_path / "one"))
    store, source = Store(), with_recordings(tmp_path / "source")
    protocol = Library(store).add(read_protocol(written(source, OWN_SOUND)))
    shutil.rmtree(source)
    session = answer(Session(store, begin(store, "P1", "Own")), 2)
    expected = session.render(session.next_question(), 16000)
    write_protocol(protocol, tmp_path / "own.toml")
    export(session.record, "json", tmp_path / "P1.json")
    assert tmp_path.name not in (tmp_path / "P1.json").read_text(encoding="utf-8")

    shutil.rmtree(tmp_path / "one")
    monkeypatch.setenv("PAIRFIT_HOME", str(tmp_path / "two"))
    (record,), other = read_sessions(tmp_path / "P1.json"), Store()
    import_session(other, record)
    resumed = Session(other, other.load(record.id))
    with pytest.raises(InputError, match="“talker” came with a protocol"):
        resumed.next_question()
    assert Library(other).add(read_protocol(tmp_path / "own.toml")) == protocol
    assert np.array_equal(resumed.render(resumed.next_question(), 16000), expected)
    assert departures(answer(resumed).record) == departures(session.record)


def test_a_protocol_with_a_broken_recording_is_not_added(tmp_path):
    (with_recordings(tmp_path) / "talker" / "s9.wav").write_text("not sound")
    library = Library(Store())
    with pytest.raises(InputError, match=r"s9\.wav cannot be read"):
        library.add(read_protocol(written(tmp_path, OWN_SOUND)))
    assert library.find("Own") is None
