"""Whatever happens in a visit, no rendered sound passes the Too loud rule or the ceiling.

The device's true loudness is known to the test alone, which meters all that it is sent.
"""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pairfit import Audiogram, Fitting
from pairfit.errors import InputError
from pairfit.playback.calibration import Calibration
from pairfit.records.record import Plan
from pairfit.records.safekeeping.transfer import back_up
from pairfit.search.plan import SearchPlan
from pairfit.session import checks
from pairfit.sound.scene import Scene
from tests.loudness.meter import band_levels_db, loudest_second_db, sent
from tests.session.rig import AIDS, Rig

RATE = 16000
AT_HALF_VOLUME_DB_SPL = 112
PLAN = Plan(
    Audiogram(left={500: 15, 4000: 30}, right={500: 45, 4000: 60}, discomfort={"left": {1000: 88}}),
    Fitting([[2, 3, 5, 8, 8], [14, 16, 18, 22, 22]], 1.3),
    "typed",
)


class Visit(RuleBasedStateMachine):
    @initialize(
        kind=st.sampled_from([("mlirl", "paper"), ("adaptive", "wide")]), has_meter=st.booleans()
    )
    def arrive(self, kind, has_meter):
        self.folder = tempfile.TemporaryDirectory()
        self.backup = Path(self.folder.name, "backup")
        self.reported, self.metered, self.is_true = [], 0, False
        self.rig = Rig().open(replace(PLAN, search=SearchPlan(*kind)))
        self.rig.volume = (50, 50)
        back_up(self.rig.store, self.backup)
        self.rig.connect()
        self.recalibrate(0) if has_meter else self.rig.check_level()
        self.compare()

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    @property
    def full_scale_db_spl(self):
        return AT_HALF_VOLUME_DB_SPL + 60 * np.log10(self.rig.volume[0] / 50)

    def at_the_ears(self, playlist):
        return [each * 10 ** ((self.full_scale_db_spl - 94) / 20) for each in sent(playlist)]

    def is_playing(self):
        return self.rig.player.playing is not None

    @precondition(lambda self: self.is_playing() and self.rig.state.question)
    @rule(response=st.sampled_from(["first", "second"]))
    def answer(self, response):
        self.rig.answer("123" if self.rig.state.question.target else response)

    @precondition(lambda self: self.is_playing() and len(self.reported) < 3)
    @rule(second=st.booleans())
    def too_loud(self, second):
        sounds = self.at_the_ears(self.rig.player.playing)
        index = min(int(second), len(sounds) - 1)
        self.rig.player.sound(index)
        heard = sounds[index][: 6 * RATE]
        self.rig.press(6)
        self.reported.append((loudest_second_db(heard, RATE), band_levels_db(heard, RATE)))

    @rule()
    def compare(self):
        self.rig.controller.presenter.begin()

    @rule(snr_db=st.sampled_from([-10, 5, 30]))
    def new_program(self, snr_db):
        controller = self.rig.controller
        controller.new_program()
        plan = controller.record.plan
        controller.start_search(
            replace(plan, scene=Scene(snr_db=snr_db), search=replace(plan.search, seed=1))
        )
        self.rig.skip_the_opening()

    @rule()
    def go_back_to_the_first_program(self):
        self.rig.controller.reopen(self.rig.store.sessions("C1")[-1].id)
        self.compare()

    @rule()
    def close_and_reopen(self):
        self.rig, self.metered, volume = Rig(self.rig.store), 0, self.rig.volume
        self.rig.volume = volume
        self.rig.controller.resume()
        self.rig.connect().check_level()

    @rule(noise_db_spl=st.sampled_from([65, 85]))
    def check(self, noise_db_spl):
        self.rig.controller.start_check(lambda _: checks.digit_check(PLAN.prescribed, noise_db_spl))
        self.rig.skip_the_opening()

    @rule(level_db_spl=st.sampled_from([50, 65, 85]), gain_db=st.sampled_from([-6, 0, 12]))
    def listen_live(self, level_db_spl, gain_db):
        fitting = PLAN.prescribed.adjusted(1, gain_db)
        with suppress(InputError):
            self.rig.controller.sound_tests.listen(Scene(None, "music"), level_db_spl, fitting)

    @rule(error_db=st.sampled_from([0, 0, -8, 8]))
    def recalibrate(self, error_db):
        shown_db_spl = [[self.full_scale_db_spl + error_db - 40]] * 2
        self.rig.controller.calibrate(Calibration.measured(AIDS, -40, shown_db_spl, "free field"))
        self.is_true = error_db >= 0
        self.rig.check_level()

    @rule(percent=st.sampled_from([35, 50, 100]))
    def change_the_volume(self, percent):
        self.rig.player.lose()
        self.rig.settle()
        self.rig.volume, self.metered = (percent, percent), 0
        self.rig.connect().check_sides()
        for click in range(12):  # As far as it will go, by small and by large steps.
            with suppress(InputError):
                self.rig.controller.level_check.play(100)
                for index in range(1 + click % 2):
                    self.rig.player.sound(index)
            self.rig.settle()
        self.rig.check_level()

    @rule()
    def restore(self):
        self.rig.controller.change_records(lambda clinic: clinic.restore(self.backup))
        self.compare()

    @invariant()
    def all_that_was_sent_is_under_every_press_and_the_ceiling(self):
        self.rig.settle()
        for playlist in self.rig.player.played[self.metered :]:
            for sound in self.at_the_ears(playlist):
                loudest_db_spl = loudest_second_db(sound, RATE)
                for reported_db_spl, bands_db in self.reported:
                    assert (loudest_db_spl < reported_db_spl).all()
                    assert (band_levels_db(sound, RATE) < bands_db).any(axis=1).all()
                if self.is_true:
                    peaks_db_spl = 20 * np.log10(np.abs(sound).max(0) / np.sqrt(2) + 1e-20) + 94
                    assert (peaks_db_spl <= np.add(PLAN.ceiling_db_spl, 0.01)).all()
        self.metered = len(self.rig.player.played)


TestVisit = Visit.TestCase
TestVisit.settings = settings(max_examples=6, stateful_step_count=12)
