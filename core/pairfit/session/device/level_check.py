"""The level check: left and right first, then speech raised step by step from a quiet start."""

from dataclasses import replace

import numpy as np

from pairfit.errors import DeviceError, InputError
from pairfit.loudness.rule import Rule, TooLoudError
from pairfit.playback.messages import Sound
from pairfit.search.levels import playing_levels_db_spl
from pairfit.session.device import sides
from pairfit.session.device.calibrations import remember_comfortable
from pairfit.session.device.connection import Connection
from pairfit.session.device.heard import Playing
from pairfit.session.presenter import Presenter
from pairfit.session.sounds import in_one_ear, level_check_sound
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.sound.fitting import GAIN_RANGE_DB, Fitting
from pairfit.units import Ear


class LevelCheck:
    def __init__(self, presenter: Presenter, connection: Connection) -> None:
        self._presenter = presenter
        self._session = presenter.session
        self._connection = connection

    def play(self, steps: int = 0) -> None:
        """Play it so many steps louder or quieter. It rises by a stride at most, once heard."""
        self._presenter.pause()
        self._connection.calibration()
        state = self._connection.state
        if state.needs_the_tone:
            raise DeviceError("Calibrate with the tone first: an audiometer can be very loud.")
        if steps > 0 and not state.can_raise:
            return
        step = max(state.step + min(steps, state.stride), 0)
        rule = self._connection.rule(state.calibration_at(step))
        change_db = state.known.steps_db[step] if state.stored else 0
        if state.sides:
            playing = self._one_side(state.sides[0], rule, change_db)
        else:
            playing = self._speech(rule, change_db, is_rising=steps > 0 and not state.stored)
        self._connection.change(step=step, sentences_begun=0, checked=state.checked and not steps)
        self._connection.play(playing, loop=True)

    def heard_in(self, where: sides.Where) -> None:
        """The listener's answer to the left and right check."""
        state, plan = self._connection.state, self._session.record.plan
        if not (state.sides and state.step_heard):
            raise InputError("Play the sound first.")
        played = state.sides[0]
        fault = sides.fault(played, where)
        if where == "nothing" and not sides.may_hear_nothing(plan, state.route, played):
            if not state.is_at_top:
                return self.play(max(state.stride, 1))
            fault = f"Nothing reaches the {played} ear. Check that its aid or earphone is working."
        if fault:
            self._connection.uncheck()
            self._connection.check_sides_again()
            raise DeviceError(fault)
        self._connection.silence()  # If the next side is refused, this one must not pass for it.
        if len(state.sides) == 1:  # A poorer ear now gets its own gain, which can be far higher.
            self._connection.uncheck()
        self._connection.change(sides=state.sides[1:], sentences_begun=0)
        return self.play()

    def confirm(self) -> None:
        state = self._connection.state
        if not (state.can_confirm or state.checked):
            raise InputError("Play the level check, and raise it to its full level, first.")
        self._connection.silence()
        self._connection.change(checked=True, notice="")
        if not state.stored:
            remember_comfortable(self._session.store, self._connection.calibration())

    def _one_side(self, ear: Ear, rule: Rule, change_db: float) -> Playing:
        """Within the limits of both ears, since it may reach either."""
        rule = _limited_lower(
            replace(rule, ceiling_db_spl=(min(rule.ceiling_db_spl),) * 2), change_db
        )
        plan, route = self._session.record.plan, self._connection.state.route
        fitting = _turned_down(sides.for_either_ear(plan, route), change_db)
        level_db_spl, sound = self._sentence(0, fitting, AVERAGE_SPEECH_DB_SPL, rule)
        return Playing((in_one_ear(sound, ear),), "sides", level_db_spl, rule)

    def _speech(self, rule: Rule, change_db: float, is_rising: bool) -> Playing:
        """An average and a loud sentence through the baseline."""
        plan, rule = self._session.record.plan, _limited_lower(rule, change_db)
        fitting = _turned_down(plan.prescribed, change_db)
        loud_db_spl = float(playing_levels_db_spl(plan.prescribed, plan.search)[-1])
        average_db_spl = min(AVERAGE_SPEECH_DB_SPL, loud_db_spl)
        lowered_db_spl, average = self._sentence(0, fitting, average_db_spl, rule)
        if is_rising and lowered_db_spl < average_db_spl:
            # The device would be taken for ever quieter, with nothing louder to show for it.
            before_db_spl, _ = self._sentence(0, fitting, average_db_spl, self._connection.rule())
            if lowered_db_spl < before_db_spl:
                raise TooLoudError("The level check cannot go higher.")
            if not rule.is_in_the_devices_terms:
                raise TooLoudError("That was on another device, so calibrate this one.")
        loud_db_spl, loud = self._sentence(1, fitting, loud_db_spl, rule)
        return Playing((average, loud), "level check", loud_db_spl, rule)

    def _sentence(
        self, number: int, fitting: Fitting, level_db_spl: float, rule: Rule
    ) -> tuple[float, Sound]:
        """At that level, or at the highest that the rule allows."""
        seed = self._session.record.plan.search.seed

        def sounds_at(level_db_spl: float) -> tuple[Sound]:
            return (level_check_sound(number, fitting, level_db_spl, seed, rule.sample_rate),)

        level_db_spl = rule.lowered_db_spl(level_db_spl, sounds_at, loop=True)
        return level_db_spl, sounds_at(level_db_spl)[0]


def _limited_lower(rule: Rule, change_db: float) -> Rule:
    """With the gain alone turned down, speech that the limiter holds would be hardly quieter."""
    if not change_db:
        return rule
    limit_db_spl = np.add(rule.calibration.limit_db_spl(rule.ceiling_db_spl), change_db)
    deepest_cut_db = rule.calibration.equaliser_db.min(axis=1)  # `limit_db_spl` takes it off again.
    left, right = (np.maximum(limit_db_spl, CEILING_RANGE_DB_SPL[0]) - deepest_cut_db).tolist()
    return replace(rule, ceiling_db_spl=(left, right))


def _turned_down(fitting: Fitting, change_db: float) -> Fitting:
    return fitting.changed(
        soft_gains_db=np.maximum(fitting.soft_gains_db + change_db, GAIN_RANGE_DB[0])
    )
