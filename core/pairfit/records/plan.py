"""What a session starts from, with its baseline held to what the aid can deliver."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from pairfit.arguments import checked
from pairfit.audibility.floor import MAX_SII_DROP, Floor, no_worse_than_unaided
from pairfit.errors import InputError, require_name, require_one_of, require_range
from pairfit.hearing.aid import Aid
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import MAX_CEILING_DB_SPL
from pairfit.loudness.ceiling import measured_ceiling_db_spl
from pairfit.loudness.reports import Discomfort
from pairfit.playback.calibration import Calibration
from pairfit.prescribing.approximation import refit
from pairfit.records.protocol import USUAL_PAUSE_S, Assignment
from pairfit.records.trials import Criterion
from pairfit.search.plan import SearchPlan
from pairfit.sound.fitting import Fitting
from pairfit.sound.scene import Scene
from pairfit.units import EARS, RIGHT_FIRST, Ear

PAUSE_RANGE_S = (0.3, 10.0)


@checked
@dataclass(frozen=True)
class Plan:
    """What a session starts from."""

    audiogram: Audiogram
    prescribed: Fitting
    source: str
    """The rule or the targets that the prescription comes from."""
    program: str = "Speech in babble"
    scene: Scene = field(default_factory=Scene)
    search: SearchPlan = field(default_factory=SearchPlan)
    pause_s: float = USUAL_PAUSE_S
    """From an answer to the next sound."""
    aid: Aid | None = None
    """It holds the baseline and the search to what it delivers. Without one, nothing is limited."""
    allow_less_audible: bool = False
    """Whether the SII may fall far below the baseline's. It still stays above that of no aid."""
    discomfort: tuple[Discomfort, ...] = ()
    """The client's guided measurements. The store fills this in, and the next."""
    newer_ceiling_db_spl: tuple[float, float] | None = None
    """From the client's last discomfort levels, where they are on another audiogram."""
    unlimited: Fitting | None = field(default=None, compare=False)
    """The baseline as it was given, if the limits or a refit changed it. The plan fills this in."""
    free_threshold: bool = False
    """Whether pairfit chose the baseline's threshold. MLIRL then has it refitted at the paper's."""
    adjusted_from: Fitting | None = None
    """The baseline as it was, if the clinician has adjusted it by hand."""
    follows: str | None = None
    """At a return visit, the id of the session whose advice is the baseline."""
    ear_by_ear: bool = False
    """Whether the search takes the right ear and then the left."""
    question: Criterion = "preference"
    """What the listener is asked of each pair, in the search and in the preference check."""
    protocol: Assignment | None = None
    """What the other choices were meant to be."""

    def __post_init__(self) -> None:
        require_name("a name for the program", self.program)
        require_range("The pause", self.pause_s, *PAUSE_RANGE_S, "s")
        require_one_of("The question", self.question, get_args(Criterion))
        if self.aid is None and self.search.aid and not self.search.floor:
            raise InputError("Give the aid to the plan, which passes it on to its search.")
        aid = self.aid and self.aid.worn_with(self.audiogram)
        max_drop = None if self.allow_less_audible else MAX_SII_DROP
        floor = Floor(self.audiogram, max_drop) if aid else None
        vars(self).update(search=replace(self.search, aid=aid, floor=floor))
        if self.ear_by_ear and self.aided_ears != EARS:
            raise InputError("Only one ear is aided, so the search cannot take the ears in turn.")
        if self.ear_by_ear and self.search.space == "list":
            raise InputError("A list's settings are compared whole, not one ear at a time.")
        given = self.prescribed
        if self.unlimited and self._leads_to(self.unlimited, given):
            given = self.unlimited  # A copy of a plan starts again from what was first given.
        baseline = self._start(given, is_mlirl=self.search.method == "mlirl")
        vars(self).update(prescribed=baseline, unlimited=None if baseline == given else given)

    def _leads_to(self, given: Fitting, baseline: Fitting) -> bool:
        return any(baseline == self._start(given, is_mlirl) for is_mlirl in (False, True))

    def _start(self, given: Fitting, is_mlirl: bool) -> Fitting:
        return self._limited(refit(given) if is_mlirl and self.free_threshold else given)

    def _limited(self, baseline: Fitting) -> Fitting:
        if not self.search.aid:
            return baseline
        baseline = self.search.aid.nearest(baseline)
        is_for_comfort = self.adjusted_from or self.follows  # Comfort outranks the floor.
        return baseline if is_for_comfort else no_worse_than_unaided(baseline, self.audiogram)

    def revised(
        self, audiogram: Audiogram, baseline: Fitting, aid: Aid | None, free_threshold: bool = False
    ) -> "Plan":
        """A new plan from the same source, which remembers where its baseline came from."""
        return Plan(
            audiogram,
            baseline,
            self.source,
            aid=aid,
            adjusted_from=self.adjusted_from,
            follows=self.follows,
            free_threshold=free_threshold,
        )

    def is_audible(self, fitting: Fitting) -> bool:
        """Whether it is on or above the floor, which a baseline set for comfort may not be."""
        floor = self.search.floor
        return floor is None or floor.is_met(self.prescribed, fitting, self.ceiling_db_spl)

    @property
    def unadjusted(self) -> Fitting:
        """The baseline before any adjustment by hand. Changes to the aid count from it."""
        return self.adjusted_from or self.prescribed

    @property
    def aided_ears(self) -> tuple[Ear, ...]:
        """Those of the aid that can hear."""
        return self.search.aid.ears if self.search.aid else EARS

    @property
    def searches(self) -> list[SearchPlan]:
        """The search or, ear by ear, the right ear's and then the left's, each in its own order."""
        if not self.ear_by_ear:
            return [self.search]
        seed = self.search.seed
        return [
            replace(self.search, ears=(ear,), seed=seed + at) for at, ear in enumerate(RIGHT_FIRST)
        ]

    @property
    def basis(self) -> tuple[Audiogram, Fitting, Aid | None]:
        """What the programs of one fitting share, whichever method each has."""
        given = self.unlimited if self.free_threshold else None
        return self.audiogram, self._limited(given) if given else self.prescribed, self.aid

    @property
    def ceiling_db_spl(self) -> tuple[float, float]:
        return self.ceiling_on(None)

    def is_capped_by_another_audiogram(self, ear: Ear) -> bool:
        caps_db_spl = self.newer_ceiling_db_spl
        return caps_db_spl is not None and caps_db_spl[EARS.index(ear)] < MAX_CEILING_DB_SPL

    def ceiling_on(self, calibration: Calibration | None) -> tuple[float, float]:
        limits_db_spl = [measured_ceiling_db_spl(self.audiogram, self.discomfort, calibration)]
        if self.newer_ceiling_db_spl:
            limits_db_spl.append(np.array(self.newer_ceiling_db_spl))
        if self.aid:
            limits_db_spl.append(self.aid.most_output_db_spl)
        left, right = np.min(limits_db_spl, axis=0).tolist()
        return left, right
