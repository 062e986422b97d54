"""A pair to learn the buttons on. Its answer is not kept."""

import numpy as np

from pairfit.loudness.rule import Rule
from pairfit.records.plan import Plan
from pairfit.records.trials import Question
from pairfit.session.sounds import question_sounds
from pairfit.sound.fitting import GAIN_RANGE_DB
from pairfit.sound.scene import Scene, Stimulus

LEVEL_DB_SPL = 55.0
MUFFLING_DB = np.array([4.0, 8.0, 15.0, 15.0, 15.0])
"""Less in every band, so that it shows whichever bands the listener hears."""


def practice_pair(plan: Plan, rule: Rule) -> Question:
    """Soft speech without its background, through the baseline and through a muffled one."""
    baseline, scene = plan.prescribed, plan.scene
    gains_db = (baseline.soft_gains_db - MUFFLING_DB).clip(*GAIN_RANGE_DB)
    muffled = baseline.changed(soft_gains_db=gains_db)
    # Either may come first, so that the practice favours neither button.
    fittings = (baseline, muffled) if plan.search.seed % 2 else (muffled, baseline)
    clips = tuple(scene.split(plan.search.seed)[0][-1:])  # The search would reach it last.
    level_db_spl = min(LEVEL_DB_SPL, plan.search.level_range_db_spl[1])
    stimulus = Stimulus(Scene(scene.speech, None) if clips else scene, clips, level_db_spl, 0.0)
    pair = Question(fittings, stimulus, practice=True)
    return pair.at_level(
        rule.lowered_db_spl(
            level_db_spl, lambda level: question_sounds(pair.at_level(level), rule.sample_rate)
        )
    )
