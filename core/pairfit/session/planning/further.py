"""The plan of a further session, from one that the client has had."""

from collections.abc import Collection
from dataclasses import replace

from pairfit.protocols.library import outside_study
from pairfit.records.plan import Plan
from pairfit.search.plan import SearchPlan
from pairfit.sound.scene import PROGRAMS


def next_program(plan: Plan, taken: Collection[str]) -> Plan:
    """In the first scene that is not among the names taken, or else in the same one."""
    name = next((name for name in PROGRAMS if name not in taken), plan.program)
    search = plan.search
    if search.complaint:  # It was about the other program.
        search = SearchPlan(search.method, search.space)
    scene = PROGRAMS.get(name, plan.scene)
    return replace(outside_study(plan), program=name, scene=scene, search=search)


def repeated(plan: Plan) -> Plan:
    """With the adaptive search, which can start from what the first session found."""
    return replace(outside_study(plan), search=replace(plan.search, method="adaptive"))
