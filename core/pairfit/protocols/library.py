"""The protocols on this computer, the clinic's usual one, and each client's place in them."""

from dataclasses import replace

from pairfit.arguments import checked
from pairfit.errors import InputError, require
from pairfit.protocols.order import next_order
from pairfit.protocols.protocol import BUILT_IN, PUBLISHED, QUICK, Protocol, naming
from pairfit.protocols.recordings import fingerprint, kept, require_playable
from pairfit.records import settings
from pairfit.records.database import folded
from pairfit.records.plan import Plan
from pairfit.records.protocol import Assignment
from pairfit.records.record import SessionRecord
from pairfit.records.store import Store
from pairfit.records.study.roster import Roster, roster_of

SAME_SETTINGS = Protocol(
    "Adaptive, ratios only",
    (replace(QUICK.conditions[0], space="paper"),),
    "The method that was last used here before there were protocols.",
)
"""Format version 1 remembered a method, and no built-in protocol has this one."""


def outside_study(plan: Plan) -> Plan:
    """For a further program, which must not count as one of a study's sessions."""
    return replace(plan, protocol=None) if plan.protocol and plan.protocol.is_study else plan


@checked
class Library:
    """The protocols in a store. `enrol` gives a client's plan under one of them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.changes = 0
        """How often a protocol has been added, locked or removed."""

    @property
    def protocols(self) -> list[Protocol]:
        """The built-in ones, then the others by name."""
        self._take_over_method()
        own = [Protocol(**vars(each)) for each in self._store.protocols()]
        return [*BUILT_IN, *sorted(own, key=lambda each: folded(each.name))]

    @checked
    def find(self, name: str) -> Protocol | None:
        self._take_over_method()
        if stored := self._store.recall(settings.protocol_named(name)):
            return Protocol(**vars(stored))
        return next((each for each in BUILT_IN if folded(each.name) == folded(name)), None)

    @checked
    def named(self, name: str) -> Protocol:
        if protocol := self.find(name):
            return protocol
        names = "; ".join(each.name for each in self.protocols)
        raise InputError(f"There is no protocol called {name[:80]!r}. There are: {names}.")

    @property
    def usual(self) -> Protocol:
        """The one that each new client starts with."""
        self._take_over_method()
        return self.find(self._store.recall(settings.USUAL_PROTOCOL) or "") or PUBLISHED

    @checked
    def make_usual(self, name: str) -> None:
        self._store.remember(settings.USUAL_PROTOCOL, self.named(name).name)

    @checked
    def add(self, protocol: Protocol, *, replace: bool = False) -> Protocol:
        """With a copy of its recordings. Adding the same one again mends a missing copy."""
        name, here = protocol.name, self.find(protocol.name)
        require(here not in BUILT_IN, f"“{name}” is built in. Give yours another name.")
        mark = fingerprint(protocol)
        used = [each for *_, each in self._store.assignments(name)]
        locks = {each.fingerprint for each in used if each.locked}
        locks |= {fingerprint(here)} if here and here.locked else set()
        require(
            locks <= {mark},
            f"“{name}” is the name of a locked protocol that differs. Give this one another name.",
        )
        if here and fingerprint(here) != mark and not replace:
            raise InputError(f"There is a protocol “{name}”. Rename this, or ask to replace it.")
        with naming(name):
            require_playable(protocol)
        locked = protocol.locked or bool(locks)
        protocol = kept(Protocol(name, protocol.conditions, protocol.description, locked))
        self._save(protocol)
        return protocol

    @checked
    def lock(self, name: str) -> Protocol:
        """For good."""
        self._save(protocol := replace(self._own(name), locked=True))
        return protocol

    def would_replace(self, protocol: Protocol) -> bool:
        """Whether adding it would change one that may be changed."""
        here = self.find(protocol.name)
        is_open = here is not None and here not in BUILT_IN and not here.locked
        return bool(here and is_open and fingerprint(here) != fingerprint(protocol))

    def joined(self, protocol: Protocol) -> Protocol:
        """With the other conditions of the protocol of its name, where all have names."""
        here = self.find(protocol.name)
        conditions = (*here.conditions, *protocol.conditions) if here else ()
        if not (here and all(each.name for each in conditions)):
            return protocol
        by_name = {each.name.casefold(): each for each in conditions}
        description = protocol.description or here.description
        return replace(protocol, conditions=tuple(by_name.values()), description=description)

    @checked
    def remove(self, name: str) -> None:
        """Its sessions and its recordings stay."""
        self._store.remember(settings.protocol_named(self._own(name).name), None)
        self.changes += 1

    @checked
    def enrol(self, name: str, client: str, plan: Plan, condition: str | None = None) -> Plan:
        """The plan under a protocol. Unless a condition is named, it has the client's next."""
        protocol = self.named(name)
        order, earlier = self._place(protocol, client)
        if condition is None:
            due = (each for each in order if each not in earlier)
            condition = next(due, order[-1] if order else protocol.conditions[0].name)
        chosen = protocol.condition(condition)
        mark = fingerprint(protocol)
        assignment = Assignment(protocol.name, mark, chosen, protocol.locked, order, earlier)
        return replace(chosen.applied_to(plan), protocol=assignment)

    def next_plan(self, record: SessionRecord) -> Plan | None:
        """For the first condition of this session's protocol that its client has not begun."""
        protocol = self.find(record.plan.protocol.name) if record.plan.protocol else None
        if protocol is None:
            return None
        order, earlier = self._place(protocol, record.client)
        is_due = bool(set(order) - set(earlier))
        return self.enrol(protocol.name, record.client, record.plan) if is_due else None

    def renewed(self, client: str, plan: Plan) -> Plan:
        """A plan that waited, while its protocol may have changed or its order been taken."""
        protocol = plan.protocol and self.find(plan.protocol.name)
        if not (plan.protocol and protocol):
            return plan
        now = fingerprint(protocol), protocol.locked, *self._place(protocol, client)
        then = plan.protocol
        is_current = now == (then.fingerprint, then.locked, then.order, then.earlier)
        return plan if is_current else self.enrol(protocol.name, client, plan)

    def as_usual(self, client: str, plan: Plan) -> Plan:
        """For a client's new session. One who has had every condition is past the study."""
        try:
            plan = self.enrol(self.usual.name, client, plan)
        except InputError:  # Its list may come to one setting for them. Choosing it says so.
            return plan
        assert plan.protocol
        is_repeat = plan.protocol.condition.name in plan.protocol.earlier
        return replace(plan, protocol=None) if is_repeat else plan

    @checked
    def roster(self, name: str, client: str | None = None) -> Roster:
        """Who has done what, or what one client has."""
        protocol = self.find(name)
        codes = {
            session_id: code
            for session_id, code, _ in self._store.assignments(name)
            if client is None or code == self._store.stored_code(client)
        }
        records = (
            replace(each, client=codes[each.id]) for each in self._store.load_readable(codes)
        )
        return roster_of(records, protocol.names if protocol else ())

    def by_session(self) -> dict[str, str]:
        """The name of each session's protocol, by its id."""
        return {session_id: each.name for session_id, _, each in self._store.assignments()}

    def _place(self, protocol: Protocol, client: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The client's order, and the conditions that they have begun.

        An order is taken by a first answer, so one who is entered and never tested takes none.
        """
        if not protocol.names:
            return (), ()
        client, orders, begun = self._store.stored_code(client), dict[str, tuple[str, ...]](), []
        for _, code, assignment in self._store.assignments(protocol.name):
            if set(assignment.order) == set(protocol.names):
                orders.setdefault(code, assignment.order)
                begun += [assignment.condition.name] if code == client else []
        order = orders.get(client) or next_order(protocol.names, orders.values())
        return order, tuple(dict.fromkeys(begun))

    def _own(self, name: str) -> Protocol:
        protocol = self.named(name)
        require(protocol not in BUILT_IN, f"“{protocol.name}” is built in, and stays as it is.")
        return protocol

    def _save(self, protocol: Protocol) -> None:
        self._store.remember(settings.protocol_named(protocol.name), protocol)
        self.changes += 1

    def _take_over_method(self) -> None:
        if not (method := self._store.recall(settings.METHOD)):
            return
        if not self._store.recall(settings.USUAL_PROTOCOL):
            offered = {("adaptive", "wide"): QUICK, ("adaptive", "paper"): SAME_SETTINGS}
            protocol = offered.get(method, PUBLISHED)
            if protocol not in BUILT_IN:
                self._save(protocol)
            self._store.remember(settings.USUAL_PROTOCOL, protocol.name)
        self._store.remember(settings.METHOD, None)
