"""Will the new setting cost or gain words? The same answer in the window and report."""

import numpy as np

from pairfit.charts.chart import role_name
from pairfit.intelligibility.forecast import Difference, Forecast
from pairfit.records.advice.recommendation import settings, shown
from pairfit.records.advice.sentences import check_result
from pairfit.records.record import SessionRecord
from pairfit.records.trials import TASK_NAMES, WORD_TASKS
from pairfit.sound.scene import SHIPPED_NOISES, SHIPPED_SPEECH, SPEECH_SHAPED, Scene
from pairfit.tables.numbers import number

_VERDICTS = {"gain": "gains", "cost": "costs"}
SAME_POINTS = 0.5


def measured(record: SessionRecord) -> list[str]:
    """The client's own scores, which come before any prediction."""
    tasks = [task for task in WORD_TASKS if record.word_scores(task)]
    tasks += ["digits"] if record.digit_threshold else []
    return [f"{TASK_NAMES[task]}: {check_result(record, task)}" for task in tasks]


def measured_points(record: SessionRecord) -> list[tuple[str, float, float]]:
    """Word scores from conditions that the forecast's curves cover, as (setting, x, percent)."""
    forecast, on_show, points = record.forecast, shown(record), []
    names = [name for name in settings(record) if name in on_show]
    for task in WORD_TASKS:
        if not (forecast and (scores := record.word_scores(task))):
            continue
        trials = record.trials_of(record.latest_check(task))
        heard, *others = {
            (t.question.stimulus.scene, t.question.stimulus.level_db_spl) for t in trials
        }
        scene, level_db_spl = heard
        if others or scene.noise != (forecast.scene or Scene()).noise:
            continue
        x = scene.snr_db if scene.noise else level_db_spl
        is_covered = forecast.abscissae[0] <= x <= forecast.abscissae[-1]
        if is_covered and (not scene.noise or level_db_spl == forecast.level_db_spl):
            points += [(name, x, getattr(scores, name).percent) for name in names]
    return points


def prediction(record: SessionRecord) -> str:
    """The answer in a sentence or two."""
    if not (forecast := record.forecast):
        return "Intelligibility has not been predicted for this session."
    name, fitting = list(shown(record).items())[-1]
    if fitting == record.plan.prescribed:
        return f"The {name} setting is the baseline, so there is no difference to predict."
    if not forecast.differences:
        return _of_first_release(forecast, record.plan.scene.snr_db)
    told = [each for each in forecast.differences if each.verdict != "none"]
    answer = f"No difference can be predicted between the {name} setting and the baseline."
    if told:
        changes = " and ".join(
            f"{_VERDICTS[each.verdict]} {abs(each.points)} points at {each.level_db_spl:g} dB SPL"
            for each in told
        )
        rest = " At other levels no difference can be predicted."
        answer = f"The model predicts that the {name} setting {changes}."
        answer += rest if len(told) < len(forecast.differences) else ""
    elif _follows_unaided_ear(record, forecast):
        answer += " The model goes by the better ear, which here has no aid."
    if name in settings(record) and any(map(record.word_scores, WORD_TASKS)):
        answer += " The measured word scores count for more than this."
    return answer


def difference_table(forecast: Forecast) -> list[list[str]]:
    """A row of headings, then a row for each level."""
    headings = ["Speech level", "Baseline", forecast.new_setting.title(), "Difference", "Range"]
    return [headings, *map(_cells, forecast.differences)]


def conditions(record: SessionRecord, forecast: Forecast) -> str:
    """What the model heard, and how far to trust it."""
    scene = forecast.scene or Scene()
    speech = (
        f"synthetic {scene.speech}" if scene.speech in SHIPPED_SPEECH else "the program's speech"
    )
    heard = f"Predicted for {speech} in quiet."
    if scene.noise:
        names = {name: name for name in SHIPPED_NOISES} | {SPEECH_SHAPED: "speech-shaped noise"}
        noise = names.get(scene.noise, "the program's background")
        at = f" at {number(scene.snr_db)} dB SNR" if forecast.differences else ""
        curves = f"the curves are for {forecast.level_db_spl:g} dB SPL"
        heard = f"Predicted for {speech} in {noise}{at}; {curves}."
    doubt = (
        "In the model, strong compression lowers the score. In one study of people it did not, so "
        "the range covers both."
    )
    parts = [
        *(["Stars are measured scores."] if measured_points(record) else []),
        *(_stand_ins(record.plan.scene, scene) if forecast.scene else []),
        heard,
        *([doubt] if forecast.differences else []),
        f"These are estimates (model: {forecast.model}), and play no part in the advice.",
    ]
    return " ".join(parts)


def _follows_unaided_ear(record: SessionRecord, forecast: Forecast) -> bool:
    unaided, *aided = forecast.curves.values()
    has_one_aid = len(record.plan.aided_ears) == 1
    return has_one_aid and bool(np.median(np.abs(np.subtract(aided, unaided))) < SAME_POINTS)


def _of_first_release(forecast: Forecast, snr_db: float) -> str:
    snr_db = float(np.clip(snr_db, forecast.abscissae[0], forecast.abscissae[-1]))
    scores = ", ".join(
        f"{role_name(name)} {np.interp(snr_db, forecast.abscissae, percents):.0f} %"
        for name, percents in forecast.curves.items()
    )
    return (
        f"An earlier release predicted, at {number(snr_db)} dB SNR: {scores}. It gave an error of "
        f"{forecast.error:.0f} points for one sentence, and none for the difference."
    )


def _stand_ins(own: Scene, heard: Scene) -> list[str]:
    if own.speech is None:
        return ["This program has no speech of its own."]
    pairs = {"speech": (own.speech, heard.speech), "background": (own.noise, heard.noise)}
    return [
        f"The program's own {part} could not be read, so pairfit's stands in."
        for part, (wanted, used) in pairs.items()
        if wanted != used
    ]


def _cells(difference: Difference) -> list[str]:
    points, low, high = (
        f"+{each}" if each > 0 else number(each)
        for each in (difference.points, difference.low, difference.high)
    )
    return [
        f"{difference.level_db_spl:g} dB SPL",
        f"{difference.before:.0f} %",
        f"{difference.after:.0f} %",
        points,
        f"{low} to {high}",
    ]
