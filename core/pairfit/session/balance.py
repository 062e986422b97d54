"""The check that closes a search of one ear at a time: is a talker heard in the middle?"""

from contextlib import suppress

from pairfit.errors import InputError
from pairfit.records.plan import Plan
from pairfit.session.tuning import OVERALL, STEP_DB, Tuning
from pairfit.sound.scene import Scene
from pairfit.units import EARS, Ear

SCENE = Scene(noise=None)


def toward_middle(tuning: Tuning, louder: Ear, plan: Plan) -> Tuning:
    """Turn the louder ear down or, where the aid or the floor forbids that, the other one up."""
    with suppress(InputError):
        lowered = tuning.turned(OVERALL, -STEP_DB, (louder,))
        if plan.is_audible(lowered.fitting) or not plan.is_audible(tuning.fitting):
            return lowered
    return tuning.turned(OVERALL, STEP_DB, tuple(ear for ear in EARS if ear != louder))
