"""An example stays in the records only if it was used."""

import pytest

from pairfit.hearing.examples import EXAMPLES, FIRST_EXAMPLE
from pairfit.records import settings
from pairfit.records.booth import Needs
from pairfit.records.store import Client
from tests.session.rig import PLAN, Rig

CODE = FIRST_EXAMPLE.code
USES = {
    "nothing": lambda _session, _store: None,
    "an answer": lambda session, _: session.answer(session.next_question(), "same"),
    "a note": lambda session, _: session.update(notes="Tried it"),
    "a name": lambda _, store: store.save_client(Client(CODE, "Ann")),
    "a language": lambda _, store: store.remember(settings.NEEDS, Needs("de"), CODE),
    "an audiogram": lambda session, store: store.add_audiogram(
        CODE, session.record.started_at.date(), EXAMPLES[0].audiogram
    ),
}


@pytest.mark.parametrize("use", USES)
def test_an_example_goes_once_it_is_closed_unless_something_was_entered(use):
    rig = Rig()
    rig.controller.admit_example(FIRST_EXAMPLE)
    rig.controller.new_program()
    assert rig.store.client(CODE)
    USES[use](rig.controller.session, rig.store)
    rig.controller.admit(Client("real"), PLAN, None)
    assert bool(rig.store.client(CODE)) == bool(rig.store.sessions(CODE)) == (use != "nothing")
