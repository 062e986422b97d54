"""What a session keeps of its protocol: the choices of one condition, and the client's order."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import require, require_one_of, require_range
from pairfit.outcomes.digits import SRT_RANGE_DB
from pairfit.records.trials import WORD_TASKS, Criterion, Task
from pairfit.search.methods import METHODS, MethodName, SpaceName
from pairfit.search.plan import SCALE_RANGE, SearchPlan
from pairfit.sound.bands import BANDS
from pairfit.sound.fitting import RATIO_RANGE, UNAIDED, Fitting
from pairfit.sound.scene import DIGITS, Scene
from pairfit.units import EARS

if TYPE_CHECKING:
    from pairfit.records.plan import Plan
    from pairfit.records.record import SessionRecord

CHECK_LEVEL_RANGE_DB_SPL = (40.0, 85.0)
USUAL_PAUSE_S = 0.6
GAIN_CHANGE_RANGE_DB = (-20.0, 20.0)

Through = Literal["baseline", "personalised", "no gain"]

_CHECK_CHOICES: dict[Task, tuple[str, ...]] = {
    "preference": ("stops_early",),
    **dict.fromkeys(WORD_TASKS, ("level_db_spl", "speech")),
    "digits": ("level_db_spl", "speech", "through", "normal_srt_db"),
}
_SEARCH_CHOICES = (
    "method", "space", "levels_db_spl", "scales", "trajectories", "pairs_per_trajectory",
    "max_gain_change_db", "max_ratio",
)  # fmt: skip


@checked
@dataclass(frozen=True)
class PlannedCheck:
    """A check that follows the search. `None` leaves a choice to the check's own rule."""

    task: Task
    stops_early: bool | None = None
    level_db_spl: float | None = None
    """Of words; of the noise, for digits."""
    speech: str | None = None
    """A folder of words or digits."""
    through: Through | None = None
    """The setting that digits play through."""
    normal_srt_db: float | None = None

    def __post_init__(self) -> None:
        require_one_of("task", self.task, get_args(Task))
        for key, value in vars(self).items():
            applies = key in ("task", *_CHECK_CHOICES[self.task])
            require(applies or value is None, f"{key} is not a choice of the task {self.task!r}.")
        if self.task == "digits" and self.speech not in (None, DIGITS):
            require(self.normal_srt_db is not None, "Your own digits need their normal_srt_db.")
        if self.through is not None:
            require_one_of("through", self.through, get_args(Through))
        if self.level_db_spl is not None:
            require_range("level_db_spl", self.level_db_spl, *CHECK_LEVEL_RANGE_DB_SPL, "dB SPL")
        if self.normal_srt_db is not None:
            require_range("normal_srt_db", self.normal_srt_db, *SRT_RANGE_DB, "dB SNR")

    def fitting_for(self, record: "SessionRecord") -> Fitting:
        """The one that digits play through."""
        named = {"personalised": record.personalised, "no gain": UNAIDED}
        return named.get(self.through or "baseline", record.plan.prescribed)


@checked
@dataclass(frozen=True)
class Listed:
    """One of a list of settings: a fitting for everyone, or a change to each client's baseline."""

    name: str
    fitting: Fitting | None = None
    gain_changes_db: tuple[float, ...] = (0.0,) * BANDS
    ratio_scales: tuple[float, ...] = (1.0,) * BANDS

    def __post_init__(self) -> None:
        limits = {"gain_changes_db": GAIN_CHANGE_RANGE_DB, "ratio_scales": SCALE_RANGE}
        for key, (low, high) in limits.items():
            values = getattr(self, key)
            require(len(values) == BANDS, f"{key} needs a number for each of the {BANDS} bands.")
            for value in values:
                require_range(key, value, low, high)
        is_changed = any(self.gain_changes_db) or set(self.ratio_scales) != {1}
        require(not (self.fitting and is_changed), "Give a whole setting or changes, not both.")

    def for_client(self, plan: "Plan") -> Fitting:
        """An ear without an aid stays as it is."""
        if self.fitting:
            return self.fitting
        _, baseline, _ = plan.basis
        is_aided = np.isin(EARS, plan.aided_ears)[:, None]
        ratios = baseline.ratios * np.where(is_aided, self.ratio_scales, 1)
        return baseline.changed(
            soft_gains_db=baseline.soft_gains_db + is_aided * np.array(self.gain_changes_db),
            ratios=ratios.clip(*RATIO_RANGE),
        )


@checked
@dataclass(frozen=True)
class Condition:
    """All that a protocol fixes for one session. The fields are the keys of its file."""

    name: str = ""
    """Needed only where a protocol has several."""
    method: MethodName = "mlirl"
    space: SpaceName = "paper"
    question: Criterion = "preference"
    program: str = ""
    """By default the condition's name, or else the usual program."""
    speech: str | None = Scene.speech
    noise: str | None = Scene.noise
    snr_db: float = Scene.snr_db
    levels_db_spl: tuple[float, float] | None = None
    pause_s: float = USUAL_PAUSE_S
    scales: tuple[float, ...] = SearchPlan.scales
    trajectories: int = SearchPlan.trajectories
    pairs_per_trajectory: int = SearchPlan.pairs_per_trajectory
    max_gain_change_db: float = SearchPlan.max_gain_change_db
    max_ratio: float | None = None
    locked_bands: tuple[int, ...] = ()
    """Numbered from 1, as in the exports."""
    ear_by_ear: bool = False
    allow_less_audible: bool = False
    use_earlier: bool = False
    """Whether the search may start from the client's earlier results."""
    settings: tuple[Listed, ...] = ()
    checks: tuple[PlannedCheck, ...] = ()

    @classmethod
    def of(cls, plan: "Plan", **others: Any) -> "Condition":
        """The choices that a plan holds."""
        search = plan.search
        choices: dict[str, Any] = {
            **{key: getattr(search, key) for key in _SEARCH_CHOICES},
            "question": plan.question,
            "program": plan.program,
            **{key: getattr(plan.scene, key) for key in ("speech", "noise", "snr_db")},
            "levels_db_spl": search.level_range_db_spl,
            "pause_s": plan.pause_s,
            "locked_bands": tuple(band + 1 for band in search.locked_bands),
            "ear_by_ear": plan.ear_by_ear,
            "allow_less_audible": plan.allow_less_audible,
            "settings": tuple(Listed(*each) for each in search.named_candidates.items()),
        }
        return cls(**choices | others)

    def applied_to(self, plan: "Plan") -> "Plan":
        """The client's hearing, aid and baseline stay. With one aid, there is one ear to take."""
        search = SearchPlan(
            **{key: getattr(self, key) for key in _SEARCH_CHOICES},
            seed=plan.search.seed,
            ceiling_db_spl=plan.search.ceiling_db_spl,
            locked_bands=tuple(band - 1 for band in self.locked_bands),
            candidates=tuple(each.for_client(plan) for each in self.settings),
            candidate_names=tuple(each.name for each in self.settings),
        )
        return replace(
            plan,
            program=self.program or self.name or type(plan).program,
            scene=Scene(self.speech, self.noise, self.snr_db),
            search=search,
            question=self.question,
            pause_s=self.pause_s,
            ear_by_ear=self.ear_by_ear and plan.aided_ears == EARS,
            allow_less_audible=self.allow_less_audible,
        )

    def relisted(self, old: "Plan", new: "Plan") -> "Plan":
        """The new plan, in which a list of changes has moved with the baseline."""
        before, after = (tuple(each.for_client(p) for each in self.settings) for p in (old, new))
        if old.search.candidates != before:
            return new
        return replace(new, search=replace(new.search, candidates=after))

    @property
    def stops_early(self) -> bool:
        """Of its preference check. Unless it says, all 30 pairs play after MLIRL, as published."""
        planned = self.check_of("preference")
        if planned and planned.stops_early is not None:
            return planned.stops_early
        return METHODS[self.method, self.space].is_adaptive

    def check_of(self, task: Task) -> PlannedCheck | None:
        return next((check for check in self.checks if check.task == task), None)


@dataclass(frozen=True)
class Outline:
    """A protocol as the store holds it. `Protocol` adds the checks of its choices."""

    name: str
    conditions: tuple[Condition, ...] = (Condition(),)
    description: str = ""
    locked: bool = False
    """Whether its choices, and the protocol itself, are closed to change."""


@dataclass(frozen=True)
class Assignment:
    """A session's place in a protocol."""

    name: str
    """The protocol's."""
    fingerprint: str
    """Equal for two protocols only if their choices and their recordings are."""
    condition: Condition
    locked: bool = False
    order: tuple[str, ...] = ()
    """This client's order of conditions, where there are several."""
    earlier: tuple[str, ...] = ()
    """The conditions that they had begun before this session, in turn."""

    def __str__(self) -> str:
        return f"{self.name}: {self.condition.name}" if self.order else self.name

    @property
    def is_study(self) -> bool:
        """Whether a session in another scene, or by another method, is no part of the protocol."""
        return self.locked or bool(self.order)

    @property
    def begun(self) -> tuple[str, ...]:
        return (*self.earlier, self.condition.name)

    @property
    def period(self) -> int:
        """1 for the condition that the client had first."""
        return self.begun.index(self.condition.name) + 1
