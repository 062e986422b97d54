"""A return visit: from what the client left with, a short search for their complaint."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from pairfit.errors import InputError
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.search.methods import ComplaintName
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from pairfit.sound.scene import Scene


@dataclass(frozen=True)
class Complaint:
    """The sound that brings a complaint out."""

    title: str
    scene: Scene
    levels_db_spl: tuple[float, float]
    sound: str
    change: str
    programs: tuple[str, ...] = ()
    """Those that it is clearly about, the likeliest first."""

    @property
    def description(self) -> str:
        return f"{self.sound}. {self.change}."

    def likely_program(self, programs: Collection[str]) -> str | None:
        return next((name for name in self.programs if name in programs), None)


COMPLAINTS: dict[ComplaintName, Complaint] = {
    "too loud": Complaint(
        "Too loud", Scene(), (65, 80), "Raised speech in babble", "Less gain, or more compression"
    ),
    "too soft": Complaint(
        "Too soft",
        Scene(noise=None),
        (50, 65),
        "Soft speech in quiet",
        "More gain",
        ("Speech in quiet",),
    ),
    "boomy": Complaint(
        "Boomy",
        Scene(noise="traffic"),
        (60, 75),
        "Speech in traffic",
        "Less gain below 1 kHz",
        ("Speech in traffic",),
    ),
    "sharp": Complaint(
        "Sharp or clattering",
        Scene(noise="restaurant"),
        (60, 75),
        "Speech in a restaurant",
        "Less gain, or more compression, above 2 kHz",
        ("Speech in a restaurant",),
    ),
    "unclear in noise": Complaint(
        "Unclear in noise",
        Scene(snr_db=2),
        (65, 75),
        "Speech in loud babble",
        "Less gain below 1 kHz, and more above",
        ("Speech in babble", "Speech in a restaurant", "Speech in traffic"),
    ),
}


def return_plan(last: SessionRecord, complaint: ComplaintName, **changes: Any) -> Plan:
    """Its baseline is the last advice. Further keywords are fields of `Plan`, such as a new aid."""
    search, chosen = SearchPlan("adaptive", "wide", complaint=complaint), COMPLAINTS[complaint]
    fields: dict[str, Any] = {
        "audiogram": last.plan.audiogram,
        "prescribed": last.recommended,
        "source": f"The setting of {last.started_at.date()}",
        "program": last.plan.program,
        "scene": chosen.scene,
        "search": replace(search, levels_db_spl=chosen.levels_db_spl),
        "aid": last.plan.aid,
        "follows": last.id,
    }
    plan = Plan(**fields | changes)
    search = replace(plan.search, ceiling_db_spl=plan.ceiling_db_spl)
    try:
        resume_search(plan.prescribed, search, ()).next_pair()
    except InputError:
        raise InputError(
            f"Nothing is left to try for “{chosen.title}”: each change that could help is beyond "
            "the aid, too loud, or leaves too little speech audible. Try another dome or mould."
        ) from None
    return plan
