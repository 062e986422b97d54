"""Keep a session's belief and forecast up to date, in the worker."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from pairfit.errors import PairfitError
from pairfit.intelligibility.forecast import Forecast, on_paper_scale
from pairfit.records.advice.recommendation import shown
from pairfit.records.record import SessionRecord
from pairfit.search.levels import playing_levels_db_spl
from pairfit.session.background.worker import Worker
from pairfit.session.device.connection import Post
from pairfit.session.procedure import Session, forecast_key, learn

T = TypeVar("T")


def predict(record: SessionRecord, model: Path | None = None) -> Forecast:
    from pairfit.intelligibility.curves import forecast

    plan, threshold = record.plan, record.digit_threshold
    srt_db = None
    if threshold:
        srt_db = on_paper_scale(threshold.srt_db, threshold.normal_srt_db)
    name, fitting = list(shown(record).items())[-1]
    made = forecast(
        plan.audiogram,
        plan.prescribed,
        fitting,
        plan.ceiling_db_spl,
        srt_db,
        model,
        scene=plan.scene,
        levels_db_spl=playing_levels_db_spl(plan.prescribed, plan.search).tolist(),
    )
    return replace(made, new_setting=name)


def with_results(
    job: Callable[[list[SessionRecord]], T], records: list[SessionRecord], with_forecast: bool
) -> T:
    """Run a job on records that have been brought up to date. A forecast takes a second or two."""
    return job(list(map(completed if with_forecast else learned, records)))


def learned(record: SessionRecord) -> SessionRecord:
    """A session that was closed part-way holds answers that its belief has not seen."""
    return record if record.is_learned else replace(record, belief=learn(record), forecast=None)


def completed(record: SessionRecord) -> SessionRecord:
    record = learned(record)
    return record if record.forecast else replace(record, forecast=predict(record))


def usable_models() -> dict[str, str]:
    """The shipped models other than the default that work here, by name."""
    from pairfit.intelligibility.predict import shipped_models

    return {name: str(path) for name, path in list(shipped_models().items())[1:]}


def warm_up() -> None:
    """Load the predictor while the worker is idle, so that the first forecast comes sooner.

    The first time on a computer this compiles the compressor, for the sound process too.
    """
    import_module("pairfit.intelligibility.curves")
    import_module("pairfit.sound.loop").compile_loop()


class Learner:
    """One job at a time. A result counts only if what it rests on is still in the record."""

    def __init__(self, worker: Worker, post: Post) -> None:
        self.model: Path | None = None
        self.trouble = ""
        self.busy = False
        self._worker = worker
        self._post = post
        self._failed: object = None
        self._opening = 0

    def forget(self) -> None:
        """Drop the result of the job under way: its session has been closed."""
        self._opening += 1
        self._failed, self.trouble = None, ""

    def catch_up(self, session: Session, searching: bool) -> None:
        """While pairs play, MLIRL learns only after each trajectory, as published."""
        record, plan = session.record, session.record.plan.search
        answers = len(record.trials_of(None))
        if searching and not plan.kind.is_adaptive:
            answers -= answers % plan.pairs_per_trajectory
        if self.busy:
            return
        if answers > (record.belief.answers if record.belief else 0):
            self._ask(session, "belief", _answers, learn, record)
        elif not record.forecast and not (searching and plan.kind.is_adaptive):
            self._ask(session, "forecast", self._forecast_basis, predict, record, self.model)

    def _forecast_basis(self, record: SessionRecord, _asked: SessionRecord) -> object:
        return *forecast_key(record), self.model

    def _ask(
        self,
        session: Session,
        field: str,
        basis: Callable[[SessionRecord, SessionRecord], object],
        job: Callable[..., Any],
        record: SessionRecord,
        *arguments: object,
    ) -> None:
        asked, opening = basis(record, record), self._opening
        if asked == self._failed:
            return

        def take(future: Future[Any]) -> None:
            self.busy = False
            is_outdated = self._opening != opening or basis(session.record, record) != asked
            if future.cancelled() or is_outdated:
                return
            self._failed = asked
            try:
                session.update(**{field: future.result()})
            except PairfitError as error:
                self.trouble = str(error)
            else:
                self._failed, self.trouble = None, ""

        self.busy = True
        future = self._worker.submit(job, record, *arguments)
        future.add_done_callback(lambda done: self._post(partial(take, done)))


def _answers(record: SessionRecord, asked: SessionRecord) -> object:
    """Later answers do not outdate a belief; an undo or a report of too loud does."""
    return record.trials_of(None)[: len(asked.trials_of(None))], record.too_loud
