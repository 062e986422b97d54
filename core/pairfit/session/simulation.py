"""Whole sessions with a simulated listener: no screen and no sound card."""

from contextlib import suppress
from functools import cache, partial

import numpy as np

from pairfit.arguments import checked
from pairfit.audibility.sii import aided_sii
from pairfit.errors import InputError
from pairfit.hearing.audiogram import PURE_TONE_MEAN_HZ
from pairfit.outcomes.digits import draw_triplet, estimated_normal_srt_db
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.store import Store
from pairfit.records.trials import WORD_TASKS, Question
from pairfit.search.simulated import SimulatedListener
from pairfit.session import checks
from pairfit.session.procedure import Session
from pairfit.sound.scene import DIGITS

DIGIT_SLOPE_PER_DB = 0.16
SRT_DB_PER_DB_HL = 0.094
"""Wardenga et al. 2015, for mild and moderate losses."""


class SimulatedClient:
    """Answers every kind of question. It is a model, and says nothing about people."""

    def __init__(self, plan: Plan, seed: int) -> None:
        search = plan.search
        self.listener = SimulatedListener(
            plan.prescribed, search.space, seed, candidates=search.candidates
        )
        self._sii = cache(lambda fitting, level: aided_sii(fitting, plan.audiogram, level).max())
        self._rng = np.random.default_rng([*b"client", seed])
        better_ear_db_hl = plan.audiogram.thresholds_db_hl(PURE_TONE_MEAN_HZ).mean(1).min()
        loss_db = SRT_DB_PER_DB_HL * better_ear_db_hl + self._rng.normal()
        self.srt_db = estimated_normal_srt_db() + loss_db

    def respond(self, question: Question) -> str:
        stimulus = question.stimulus
        if not question.target:
            return self.listener.choose(question.pair)
        if stimulus.scene.speech == DIGITS or stimulus.scene.keeps_levels:
            logit = 4 * DIGIT_SLOPE_PER_DB * (stimulus.scene.snr_db - self.srt_db)
            return question.target if self._rng.logistic() < logit else draw_triplet(self._rng)
        # Words follow the audible share of speech, of which babble masks a part.
        audible = self._sii(question.fittings[0], stimulus.level_db_spl)
        if stimulus.scene.noise:
            audible *= np.clip((stimulus.scene.snr_db + 15) / 30, 0, 1)
        return "right" if self._rng.logistic() < 6 * (audible - 0.3) else "wrong"


def answer_all(session: Session, person: SimulatedClient, check: int | None = None) -> None:
    """To the end of the search, or of a check."""
    with session.batched():
        while not session.is_done(check):
            question = session.next_question(check)
            session.answer(question, person.respond(question))


@checked
def simulate_session(
    client: str, plan: Plan, seed: int = 0, *, with_checks: bool = True
) -> tuple[SessionRecord, float]:
    """The record of a search and its checks, and the result's regret (0 is ideal, 1 random)."""
    with Store() as store:
        session = Session.start(store, client, plan, seed=seed, simulated=True)
        person = SimulatedClient(plan, seed)
        run = partial(answer_all, session, person)
        run(None)
        session.learn()
        if with_checks and not checks.nothing_to_compare(session.record):
            run(session.add_check(checks.preference_check(session.record)))
            for task in WORD_TASKS:
                with suppress(InputError):  # The two settings can be alike at the words' level.
                    run(session.add_check(checks.word_check(session.record, task)))
        if with_checks:
            run(session.add_check(checks.digit_check(plan.prescribed)))
    return session.record, person.listener.regret(session.record.personalised)
