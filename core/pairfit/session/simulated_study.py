"""A protocol with simulated participants, so that a study can be rehearsed and sized."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import stdev

from joblib import Parallel, cpu_count, delayed

from pairfit.arguments import checked, require_seed
from pairfit.errors import require, require_range
from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES
from pairfit.outcomes.study_statistics import detectable_effect
from pairfit.protocols import Protocol
from pairfit.protocols.order import balanced_orders
from pairfit.protocols.recordings import fingerprint, require_playable
from pairfit.records.plan import Plan
from pairfit.records.protocol import Assignment
from pairfit.records.record import SessionRecord
from pairfit.records.store import Store
from pairfit.records.study.contrasts import MEASURES, scores_of
from pairfit.records.study.roster import checks_due
from pairfit.records.study.summary import Study
from pairfit.search.simulation import MOST_LISTENERS
from pairfit.session.checks.planned import planned_check
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient, answer_all

STUDY_SIZES = (10, 20, 40, 80)
PAPER_PLANS = tuple(Plan(each.audiogram, each.prescribed, EXAMPLE_SOURCE) for each in EXAMPLES)


@checked
def simulate_protocol(
    protocol: Protocol, participants: int, seed: int = 0, plans: Sequence[Plan] = PAPER_PLANS
) -> list[SessionRecord]:
    """Every session of so many simulated participants, who take the plans' hearing in turn."""
    runs = simulated_participants(protocol, participants, seed, plans)
    return [record for sessions in runs for record in sessions]


def simulated_participants(
    protocol: Protocol, count: int, seed: int, plans: Sequence[Plan]
) -> Iterator[list[SessionRecord]]:
    """Each one's sessions, one process to a core."""
    require_range("The number of participants", count, 1, MOST_LISTENERS)
    require_seed(seed)
    require(len(plans) > 0, "Give at least one plan.")
    require_playable(protocol)
    mark, orders = fingerprint(protocol), balanced_orders(protocol.names) or [()]
    jobs = (
        delayed(_participant)(
            protocol,
            mark,
            f"S{at + 1}",
            plans[at // len(orders) % len(plans)],  # So that order does not go with hearing.
            orders[at % len(orders)],
            seed * MOST_LISTENERS + at,
        )
        for at in range(count)
    )
    parallel = Parallel(min(cpu_count(), count), return_as="generator")
    runs: Iterator[list[SessionRecord]] = parallel(jobs)
    return runs


def sizing_table(study: Study, sessions: Sequence[SessionRecord]) -> list[list[str]]:
    """With its header: the least true difference that a study of each size would likely find.

    It is between two conditions or, with only one, from the baseline.
    """
    spreads = {
        f"{each.measure}, {each.unit} ({' less '.join(each.names)})": each.sd
        for each in study.contrasts
        if not each.is_of_order
    }
    for measure in MEASURES:
        scores = scores_of(measure, sessions) if measure.is_from_baseline else {}
        if len(scores) > 1 and not study.conditions:
            spreads[f"{measure.name}, {measure.unit}"] = stdev(scores.values())
    effects = list(map(detectable_effect, STUDY_SIZES))
    rows = [
        [name, *(f"{sd * effect:.1f}" for effect in (1, *effects))]
        for name, sd in spreads.items()
        if sd
    ]
    return [["Participants", "SD", *map(str, STUDY_SIZES)], *rows]


def _participant(
    protocol: Protocol, mark: str, code: str, plan: Plan, order: tuple[str, ...], seed: int
) -> list[SessionRecord]:
    """One person has every condition, with the same taste in each."""
    taste = protocol.conditions[0].applied_to(plan)
    if len({(each.space, each.settings) for each in protocol.conditions}) > 1:
        taste = replace(plan, search=replace(plan.search, method="adaptive", space="wide"))
    conditions = [protocol.condition(name) for name in order] or list(protocol.conditions)
    person, records = SimulatedClient(taste, seed), []
    with Store() as store:
        for period, condition in enumerate(conditions):
            place = Assignment(
                protocol.name, mark, condition, protocol.locked, order, order[:period]
            )
            own = replace(condition.applied_to(plan), protocol=place)
            own_seed = seed * len(protocol.conditions) + period
            session = Session.start(store, code, own, seed=own_seed, simulated=True)
            if condition.use_earlier:
                own = session.record.plan
                search = replace(own.search, earlier=session.earlier_tastes())
                session.replan(replace(own, search=search))
            answer_all(session, person)
            session.learn()
            for task in checks_due(session.record):
                answer_all(session, person, session.add_check(planned_check(session.record, task)))
            records.append(session.record)
    return records
