"""Whether a record from outside holds together as one that a session made."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import PureWindowsPath

import numpy as np

from pairfit.errors import InputError, require, require_name, require_range
from pairfit.intelligibility.forecast import SETTINGS, Forecast
from pairfit.loudness.reports import Press
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.trials import Trial
from pairfit.search.spaces import space_of
from pairfit.search.spaces.settings import as_setting, spliced
from pairfit.sound.bands import BANDS
from pairfit.units import EARS

MOST_TRIALS = 20_000
MOST_CHECKS = 500
LEVEL_RANGE_DB_SPL = (0.0, 110.0)
YEARS = (1971, 2999)


def require_valid(record: SessionRecord) -> None:
    """Refuse what the types allow but no session could have stored."""
    require_name("the session's id", record.id)
    require_name("the version", record.version)
    _require_time(record.started_at)
    require_range("The number of trials", len(record.trials), 0, MOST_TRIALS)
    require_range("The number of checks", len(record.checks), 0, MOST_CHECKS)
    for calibration in record.calibrations:
        bands = set(map(len, calibration.full_scale_db_spl))
        require(bands == {BANDS}, f"A calibration lacks a level for each of the {BANDS} bands.")
    for press in (*record.too_loud, *record.ended_presses):
        _require_press(press)
    for each in record.plan.discomfort:
        _require_time(each.at)
    for level_db_spl in record.plan.newer_ceiling_db_spl or ():
        _require_level(level_db_spl)
    for number, trial in enumerate(record.trials, start=1):
        try:
            _require_trial(record, trial)
        except InputError as error:
            raise InputError(f"Trial {number}: {error}") from None
    for index, check in enumerate(record.checks):
        try:
            _require_level(check.level_db_spl)
            _require_clips(clip for clip, _ in check.items)
            record.run(index).require_valid()
        except InputError as error:
            raise InputError(f"Check {index + 1}: {error}") from None
    _require_search(record)
    _require_protocol(record.plan)
    if record.forecast:
        _require_forecast(record.forecast)


def _require_protocol(plan: Plan) -> None:
    if protocol := plan.protocol:
        for name in (protocol.name, protocol.fingerprint, *protocol.order, *protocol.earlier):
            require_name("a name in the protocol", name)
        is_placed = not protocol.order or protocol.condition.name in protocol.order
        require(is_placed, "Its condition is not one of its protocol's.")
        protocol.condition.applied_to(plan)


def _require_press(press: Press) -> None:
    _require_level(press.level_db_spl)
    require(bool(press.at) or not (press.loudness or press.ending), "A press lacks its time.")
    if press.at:
        _require_time(press.at)
    if press.loudness:
        for levels in (press.loudness.at_ears, press.loudness.sent):
            bands = list(map(len, levels.bands_db))
            require(bands == [BANDS, BANDS], "A press lacks a level for each ear and band.")


def _require_trial(record: SessionRecord, trial: Trial) -> None:
    question = trial.question
    _require_time(trial.answered_at)
    _require_level(question.stimulus.level_db_spl)
    _require_clips(question.stimulus.clips)
    require_range("The start of the noise", question.stimulus.noise_start, 0, 1)
    require(trial.dropouts >= 0, "The number of dropouts is negative.")
    require(trial.replays >= 0, "The number of replays is negative.")
    require(0 <= (trial.response_s or 0) < np.inf, "The response time is negative or endless.")
    require(
        trial.calibration is None or trial.calibration in range(len(record.calibrations)),
        "It names a calibration that is not there.",
    )
    require(
        question.check is None or question.check in range(len(record.checks)),
        "It names a check that is not there.",
    )
    check = None if question.check is None else record.checks[question.check]
    kind = record.kind_of(question.check)
    fault = f"The response {trial.response[:20]!r} does not answer its question."
    require(kind.is_answer(trial), fault)
    require(len(question.fittings) == kind.sounds, "It has the wrong number of settings.")
    require(
        check is None or len(set(question.fittings) & set(check.fittings)) == kind.sounds,
        "Its settings are not those of its check.",
    )


def _require_search(record: SessionRecord) -> None:
    trials = record.trials_of(None)
    if belief := record.belief:
        require_range("The number of answers behind the result", belief.answers, 0, len(trials))
        require_range("The confidence", belief.confidence, 0, 1)
        require(len(belief.bands) == BANDS, "The result lacks a state for each band.")
        require(belief.answers > 0 or not belief.has_preference, "A preference has no answers.")
    played = {fitting for trial in trials for fitting in trial.question.fittings}
    results = {record.personalised}
    if belief and belief.advice:
        require_range("The expected share of wins", belief.advice.win_share, 0, 1)
        results.add(belief.advice.fitting)
    baseline = record.plan.prescribed
    for search in record.plan.searches:
        space = space_of(baseline, search)
        for fitting in played | results:
            may_be_quieter = bool(record.too_loud) and fitting not in played
            ears = (fitting if ear in search.ears else baseline for ear in EARS)
            part = spliced(*ears) if record.plan.ear_by_ear else fitting
            setting = as_setting(part)
            require(
                part == baseline
                or bool(space.contains(setting))
                or (may_be_quieter and space.is_turned_down(setting)),
                "A setting lies outside the range that was searched.",
            )


def _require_forecast(forecast: Forecast) -> None:
    curves, along = forecast.percents, forecast.abscissae
    require(
        set(curves) == set(SETTINGS)
        and forecast.new_setting in ("personalised", "adjusted")
        and not (forecast.snrs_db and forecast.levels_db_spl)
        and len(along) > 1
        and list(along) == sorted(set(along))
        and all(len(curve) == len(along) for curve in curves.values()),
        "The forecast lacks a value for each setting at rising signal-to-noise ratios or levels.",
    )
    compared = [
        (each.before, each.after, abs(each.low), abs(each.high)) for each in forecast.differences
    ]
    for percent in (forecast.error, *np.ravel(list(curves.values())), *np.ravel(compared)):
        require_range("A predicted score or its error", percent, 0, 100, "%")
    for decibels in (*along, *(each.level_db_spl for each in forecast.differences)):
        require_range("A signal-to-noise ratio or level of the forecast", decibels, -100, 100, "dB")


def _require_time(time: datetime) -> None:
    require(time.tzinfo is not None, "A time lacks its offset from UTC.")
    require_range("The year", time.year, *YEARS)


def _require_level(level_db_spl: float) -> None:
    require_range("The level", level_db_spl, *LEVEL_RANGE_DB_SPL, "dB SPL")


def _require_clips(clips: Iterable[str]) -> None:
    for path in map(PureWindowsPath, clips):
        require(not path.anchor and ".." not in path.parts, "A clip lies outside its folder.")
