"""Set up the checks that follow the search."""

from itertools import cycle, islice

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError, require_one_of, require_range
from pairfit.outcomes.digits import SRT_RANGE_DB, estimated_normal_srt_db
from pairfit.outcomes.preference import PAIRS
from pairfit.records.checks.preference import telling_levels_db_spl
from pairfit.records.checks.words import differ_at, word_level_db_spl
from pairfit.records.protocol import CHECK_LEVEL_RANGE_DB_SPL
from pairfit.records.record import SessionRecord
from pairfit.records.trials import WORD_TASKS, Check, Task
from pairfit.session.checks.word_lists import read_words
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.sound.recordings import sentence_of
from pairfit.sound.scene import DIGITS, SPEECH_SHAPED, WORDS, Scene, speech_folder

LIST_WORDS = 50
FEWEST_WORDS = 20
WORD_SNR_DB = 5.0
LEVEL_RANGE_DB_SPL = CHECK_LEVEL_RANGE_DB_SPL


def nothing_to_compare(record: SessionRecord) -> str | None:
    """Why the personalised setting cannot be tested against the prescription."""
    if not record.trials_of(None):
        return "Compare some pairs first: there is no personalised setting yet."
    if not record.is_learned:
        return "The personalised setting is still being worked out."
    if record.personalised == record.plan.prescribed or not len(telling_levels_db_spl(record)):
        return "The personalised setting is the same as the baseline, so this test is skipped."
    return None


@checked
def preference_check(record: SessionRecord, *, stops_early: bool | None = None) -> Check:
    """Blind pairs on the sentences that were set aside. After MLIRL all 30 play, as published."""
    protocol = record.plan.protocol
    if stops_early is None and protocol and protocol.condition.method == record.plan.search.method:
        stops_early = protocol.condition.stops_early
    if stops_early is None:
        stops_early = record.plan.search.kind.is_adaptive
    scene = record.plan.scene
    heard = {
        sentence_of(clip)
        for trial in record.trials_of(None)
        for clip in trial.question.stimulus.clips
    }
    unheard = [c for c in scene.split(record.plan.search.seed)[1] if sentence_of(c) not in heard]
    if scene.speech and not unheard:
        raise InputError(f"{scene.speech} has changed, and holds no sentence that was set aside.")
    clips = islice(cycle(unheard or [""]), PAIRS)
    items = tuple((clip, "") for clip in clips)
    return Check("preference", _compared(record), scene, items=items, stops_early=stops_early)


@checked
def word_check(
    record: SessionRecord, task: Task, speech: str = WORDS, level_db_spl: float | None = None
) -> Check:
    """A list of words that this session has not played, by default where the settings differ."""
    require_one_of("The word test", task, WORD_TASKS)
    fittings = _compared(record)
    if level_db_spl is None:
        level_db_spl = word_level_db_spl(record)
    require_range("The level", level_db_spl, *LEVEL_RANGE_DB_SPL, "dB SPL")
    if not differ_at(record, level_db_spl):
        raise InputError(
            f"At {level_db_spl:g} dB SPL the two settings sound alike. Choose another level."
        )
    scene = Scene(speech, "babble" if task == "words in babble" else None, WORD_SNR_DB)
    scene.check()
    # A list that is under way keeps the words that it has still to play.
    reserved = [record.latest_check(other) for other in WORD_TASKS if other != task]
    used = {trial.question.target for trial in record.trials}.union(
        word for check in reserved if check is not None for _, word in record.checks[check].items
    )
    clip_of = {word: clip for clip, word in read_words(speech_folder(speech)).items()}
    fresh = [(clip, word) for word, clip in clip_of.items() if word not in used]
    count = min(LIST_WORDS, len(fresh) // 2 * 2)
    if count < FEWEST_WORDS:
        raise InputError(
            f"A list needs {FEWEST_WORDS} words that are new to this session, and this folder has "
            f"{len(fresh)}. Choose another list's folder."
        )
    rng = np.random.default_rng([len(record.checks), *b"words", record.plan.search.seed])
    order = rng.permutation(len(fresh))[:count]
    return Check(task, fittings, scene, level_db_spl, tuple(fresh[at] for at in order))


@checked
def digit_check(
    through: Fitting,
    noise_db_spl: float = AVERAGE_SPEECH_DB_SPL,
    normal_srt_db: float | None = None,
) -> Check:
    """Without the clinic's own normal value, the estimate for the shipped digits is used."""
    require_range("The noise level", noise_db_spl, *LEVEL_RANGE_DB_SPL, "dB SPL")
    normal = estimated_normal_srt_db() if normal_srt_db is None else normal_srt_db
    require_range("The normal threshold", normal, *SRT_RANGE_DB, "dB SNR")
    scene = Scene(DIGITS, SPEECH_SHAPED)
    return Check("digits", (through,), scene, noise_db_spl, (), normal, normal_srt_db is None)


def _compared(record: SessionRecord) -> tuple[Fitting, Fitting]:
    if reason := nothing_to_compare(record):
        raise InputError(reason)
    return record.plan.prescribed, record.personalised
