"""Records whose every answer is known, made by the real procedure without learning."""

import shutil
import subprocess
from dataclasses import replace
from functools import cache
from itertools import cycle

import pytest

from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES
from pairfit.intelligibility.forecast import Forecast
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.records.record import Plan, SessionRecord
from pairfit.records.store import Store
from pairfit.records.trials import WORD_TASKS
from pairfit.search.belief import Advice, Belief, Taste
from pairfit.session import checks
from pairfit.session.procedure import Session

DEVICE = Device("Annika's hearing aids", "ALSA")
MEASURED = Calibration.measured(DEVICE, -30, [[80], [80]], "free field")
ASSUMED = Calibration.assumed(DEVICE)
FORECAST = Forecast(
    (-5.0, 0.0, 5.0, 10.0),
    {"unaided": (5, 20, 45, 60), "prescribed": (10, 40, 70, 85), "personalised": (9, 38, 72, 88)},
    26.0,
    "shipped",
    65.0,
)
SEARCH_PAIRS = 8


def plan_of(subject=1):
    example = EXAMPLES[subject - 1]
    return Plan(example.audiogram, example.prescribed, EXAMPLE_SOURCE)


def empty(client="C-1", subject=1):
    return SessionRecord(client, plan_of(subject))


def belief(best, answers=SEARCH_PAIRS, reliable=True):
    zeros = (0.0,) * 5
    advice = Advice(best, 0.85, "change is likely better" if reliable else "keep the baseline")
    taste = Taste(reliable, *[zeros] * 4)
    return Belief(answers, best, reliable, 0.9, (), ("settled",) * 5, taste, advice)


def preferring(best, record=None, reliable=True):
    """A record that ends at this setting."""
    return replace(record or searched(), belief=belief(best, reliable=reliable))


def expected_to_lose(record=None):
    """A search that is over, and whose best guess should win 3 of 10 pairs against the baseline."""
    record = record or searched()
    advice = Advice(record.plan.prescribed, 0.35, "keep the baseline", (0.2, 0.7))
    return replace(record, belief=replace(record.belief, advice=advice, done=True))


@cache
def searched(subject=1, calibration=MEASURED):
    """A few pairs, and the paper's personalised setting as their result."""
    with Store() as store:
        session = Session.start(store, f"C-{subject}", plan_of(subject), seed=subject)
        for _, answer in zip(range(SEARCH_PAIRS), cycle(["first", "second", "same"])):
            session.answer(session.next_question(), answer, calibration)
    return preferring(EXAMPLES[subject - 1].personalised, session.record)


@cache
def checked(subject=1, wins=(24, 4), right=(22, 18), whole=True):
    """Blind pairs won and words right, the personalised setting's first. Digits: -9 dB SNR."""
    with Store() as store:
        session = Session(store, searched(subject))
        sides = session.record.personalised, session.record.plan.prescribed
        choices = [sides[0]] * wins[0] + [sides[1]] * wins[1]

        def run(check, respond):
            index = session.add_check(check)
            while not session.is_done(index):
                question = session.next_question(index)
                session.answer(question, respond(question), MEASURED)

        def choose(question):
            return (
                ("first", "second")[question.fittings.index(choices.pop())] if choices else "same"
            )

        def mark(question):
            left[question.fittings[0]] -= 1
            return "right" if left[question.fittings[0]] >= 0 else "wrong"

        def type_digits(question):
            return question.target if question.stimulus.scene.snr_db > -9 else "000"

        run(checks.preference_check(session.record), choose)
        if whole:
            for task in WORD_TASKS:
                left = dict(zip(sides, right, strict=True))
                run(checks.word_check(session.record, task), mark)
            run(checks.digit_check(sides[1], normal_srt_db=-10.0), type_digits)
    return replace(session.record, forecast=FORECAST)


def text_of(path):
    """What a reader of an export sees. A PDF's pages end in form feeds."""
    if path.suffix != ".pdf":
        return path.read_text("utf-8-sig")
    if not shutil.which("pdftotext"):
        pytest.skip("needs Poppler's pdftotext")
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")
