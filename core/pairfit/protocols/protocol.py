"""A protocol, and the two that are built in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from typing import get_args

from pairfit.arguments import checked
from pairfit.errors import InputError, require, require_name, require_one_of, require_range
from pairfit.hearing.examples import EXAMPLE_SOURCE, FIRST_EXAMPLE
from pairfit.records.plan import Plan
from pairfit.records.protocol import Condition, Outline, PlannedCheck
from pairfit.records.trials import WORD_TASKS, Criterion
from pairfit.search.methods import MethodName, SpaceName
from pairfit.sound.bands import BANDS

MOST_CONDITIONS = 12
LONGEST_DESCRIPTION = 500

TRIAL_PLAN = Plan(FIRST_EXAMPLE.audiogram, FIRST_EXAMPLE.prescribed, EXAMPLE_SOURCE)
"""A condition is tried on it, so that each of a plan's rules keeps its one home."""


@checked
@dataclass(frozen=True)
class Protocol(Outline):
    """Each client has a session for each condition, in a counterbalanced order."""

    def __post_init__(self) -> None:
        with naming("name"):
            require_name("a name for the protocol", self.name)
        require(
            len(self.description) <= LONGEST_DESCRIPTION
            and "".join(self.description.split()).isprintable(),
            f"description must be plain text of at most {LONGEST_DESCRIPTION} characters.",
        )
        require_range("The number of conditions", len(self.conditions), 1, MOST_CONDITIONS)
        for number, condition in enumerate(self.conditions, start=1):
            with naming(f"condition {number}" if self.names else ""):
                if self.names or condition.name:
                    with naming("name"):
                        require_name("a name for the condition", condition.name)
                _require_usable(condition)
        _require_distinct("conditions", [name.casefold() for name in self.names])

    @property
    def names(self) -> tuple[str, ...]:
        """Of its conditions, where it has several."""
        return tuple(each.name for each in self.conditions) if self.conditions[1:] else ()

    def condition(self, name: str) -> Condition:
        require_one_of("The condition", name, tuple(each.name for each in self.conditions))
        return next(each for each in self.conditions if each.name == name)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Say where in a protocol a fault lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def _require_usable(condition: Condition) -> None:
    require_one_of("method", condition.method, get_args(MethodName))
    require_one_of("space", condition.space, get_args(SpaceName))
    require_one_of("question", condition.question, get_args(Criterion))
    for band in condition.locked_bands:
        require_range("locked_bands: A band's number", band, 1, BANDS)
    require(
        bool(condition.settings) == (condition.space == "list"),
        'settings and space = "list" go together.',
    )
    _require_distinct("settings", [each.name for each in condition.settings])
    _require_distinct("checks", [each.task for each in condition.checks])
    # The keys join one at a time, so that the one at fault can be named.
    so_far = Condition(method=condition.method)
    for key in (each.name for each in fields(Condition) if each.name != "settings"):
        keys = (key, "settings") if key == "space" else (key,)
        before, so_far = so_far, replace(so_far, **{k: getattr(condition, k) for k in keys})
        if so_far != before:
            with naming("settings" if key == "space" and condition.settings else key):
                so_far.applied_to(TRIAL_PLAN)


def _require_distinct(key: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        require(name not in seen, f"{key}: {name[:40]!r} is there twice.")
        seen.add(name)


PUBLISHED = Protocol(
    "Published study",
    (
        Condition(
            checks=(PlannedCheck("preference", stops_early=False), *map(PlannedCheck, WORD_TASKS))
        ),
    ),
    "For research: it repeats the study by Akbarzadeh and colleagues (2022).",
)
QUICK = Protocol(
    "Quick fitting",
    (
        Condition(
            method="adaptive",
            space="wide",
            use_earlier=True,
            checks=(PlannedCheck("preference", stops_early=True),),
        ),
    ),
    "For the clinic: it stops as soon as it knows enough.",
)
BUILT_IN = (PUBLISHED, QUICK)
