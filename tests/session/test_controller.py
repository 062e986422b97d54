from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from pairfit.errors import DeviceError, InputError, StoreError
from pairfit.loudness.reports import Press
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.records.advice.sentences import cautions
from pairfit.records.exports import export, read_json
from pairfit.records.store import Client
from pairfit.session import checks
from pairfit.session.planning.headroom import headroom_warning
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import Scene
from tests.session.rig import AIDS, PLAN, Rig, learned_session, plan

METERED = Calibration.measured(AIDS, [[-40], [-40]], [[75], [72]], "free field")


@pytest.fixture
def rig():
    rig = Rig().ready()
    rig.controller.presenter.begin()
    return rig


def test_no_pair_plays_without_a_device_and_a_level_check():
    rig = Rig().open()
    with pytest.raises(DeviceError, match="No device is"):
        rig.controller.presenter.begin()
    rig.connect()
    for play in (
        rig.controller.presenter.begin,
        lambda: rig.controller.sound_tests.listen(Scene(), 65, UNAIDED),
    ):
        with pytest.raises(DeviceError, match="Check the level"):
            play()
    with pytest.raises(InputError, match="Play the level check"):
        rig.controller.confirm_level()
    assert rig.player.played == []


def test_both_halves_get_the_same_sound(rig):
    first, second = rig.player.playing.sounds
    assert np.array_equal(first.signal, second.signal)
    assert first.fitting != second.fitting


def test_an_answer_counts_once_and_only_after_both_sounds(rig):
    presenter = rig.controller.presenter
    for index in (0, 1):
        rig.player.sound(index)
        presenter.answer(rig.state.ticket, "first")
    assert rig.controller.record.trials == ()
    rig.player.finish()
    ticket = rig.state.ticket
    presenter.answer(ticket, "second")
    rig.player.finish()
    rig.settle()
    presenter.answer(ticket, "second")
    assert [trial.response for trial in rig.controller.record.trials] == ["second"]


def test_an_answer_is_stored_before_the_next_pair_plays(rig):
    stored, send = [], rig.player.send

    def spy(command):
        stored.append(len(rig.store.load(rig.controller.record.id).trials))
        send(command)

    rig.player.send = spy
    rig.answer()
    assert set(stored) == {1}


def test_an_answer_that_cannot_be_stored_pauses_and_is_asked_again(rig, monkeypatch):
    question = rig.state.question

    def full(_record):
        raise StoreError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(rig.store, "save", full)
        with pytest.raises(StoreError):
            rig.answer()
    assert rig.state.phase == "paused"
    rig.controller.presenter.begin()
    assert rig.state.question == question


def test_a_lost_device_takes_no_answer_and_repeats_level_check_and_pair(rig):
    rig.player.finish()
    before = rig.state
    rig.player.lose()
    rig.settle()
    rig.controller.presenter.answer(before.ticket, "first")
    assert (rig.state.phase, rig.controller.record.trials) == ("paused", ())
    with pytest.raises(DeviceError, match="Check the level"):
        rig.connect().controller.presenter.begin()
    rig.check_level().controller.presenter.begin()
    assert rig.state.question == before.question


def test_a_pair_with_a_dropout_plays_again_and_is_marked(rig):
    question = rig.state.question
    rig.player.finish(dropout=True)
    assert (rig.state.heard, rig.state.question) == (False, question)
    rig.answer()
    assert rig.controller.record.trials[0].dropouts == 1
    for _ in range(3):
        rig.player.finish(dropout=True)
        rig.settle()
    assert rig.state.phase == "paused"


def test_stop_silences_before_the_booth_gets_to_it_and_holds_back_the_next_pair(rig):
    rig.player.finish()
    ticket = rig.state.ticket
    rig.controller.stop()
    rig.controller.presenter.answer(ticket, "first")  # Queued ahead of the stop.
    assert rig.player.playing is None
    assert rig.state.phase == "paused"
    assert len(rig.controller.record.trials) == 1


@pytest.mark.parametrize("method", ["mlirl", "adaptive"])
def test_a_setting_that_was_too_loud_never_plays_again_at_that_level(method):
    rig = Rig().ready(plan(method=method))
    rig.controller.presenter.begin()
    rig.player.sound(0)
    question = rig.state.question
    rig.press()
    assert rig.player.playing is None
    assert "Too loud" in rig.state.notice
    session = rig.controller.session
    for _ in range(70):
        asked = session.next_question()
        if asked.stimulus.level_db_spl >= question.stimulus.level_db_spl:
            assert question.fittings[0] not in asked.fittings
        session.answer(asked, "first")
    with pytest.raises(InputError, match="too loud"):
        rig.controller.sound_tests.listen(Scene(), 85, question.fittings[0])


def test_what_was_too_loud_stays_barred_in_the_clients_next_program(rig):
    rig.player.sound(0)
    rig.press()
    reports = rig.settle().record.too_loud
    rig.controller.new_program()
    assert rig.controller.record.too_loud == reports != ()


def test_a_result_turned_down_by_too_loud_says_so_ends_its_check_and_loads_back(tmp_path):
    session = learned_session()
    check = session.add_check(checks.preference_check(session.record))
    session.add_press(Press(PLAN.prescribed.adjusted(4), 70))
    session.learn()
    assert "less gain than any" in " ".join(cautions(session.record))
    with pytest.raises(InputError, match="has changed"):
        session.next_question(check)
    export(session.record, "json", tmp_path / "s.json")
    assert read_json(tmp_path / "s.json") == session.record


def test_a_break_follows_each_trajectory_and_the_search_can_go_on():
    rig = Rig().ready(plan(trajectories=2, pairs_per_trajectory=2))
    phases = []
    for resume in (
        rig.controller.presenter.begin,
        rig.controller.presenter.go_on,
        rig.controller.presenter.begin,
    ):
        resume()
        for _ in range(2):
            rig.answer()
            phases.append(rig.state.phase)
    assert phases == ["asking", "break", "asking", "finished", "asking", "finished"]


def test_a_belief_is_dropped_if_its_last_answer_was_undone_meanwhile(rig):
    rig.worker.jobs.clear()
    rig.controller.learner.busy = False
    rig.answer("first")
    rig.controller.pause()
    rig.worker.jobs.clear()
    rig.controller.learner.busy = False
    rig.settle()
    rig.controller.presenter.undo()
    rig.controller.presenter.begin()
    rig.answer("second")
    rig.controller.pause()
    rig.worker.run()
    assert rig.settle().record.belief is None
    rig.worker.run()
    assert rig.settle().record.belief.answers == 1


def test_uncalibrated_playback_starts_quietly_and_rises_one_heard_step_at_a_time():
    rig = Rig().open().connect()
    rig.controller.level_check.play()
    assert rig.player.playing.calibration.full_scale_db_spl[0][0] == 120
    rig.player.sound(0)
    rig.settle()
    for _ in range(5):
        rig.controller.level_check.play(1)
    assert rig.player.playing.calibration.full_scale_db_spl[0][0] == 118
    assert rig.connect().settle().connection.calibration.full_scale_db_spl[0][0] == 120


def test_a_calibration_belongs_to_one_device_at_one_volume_and_survives_a_restart():
    rig = Rig().open()
    rig.volume = (80, 80)
    rig.connect().controller.calibrate(METERED)
    rig = Rig(rig.store).open()
    rig.volume = (80, 80)
    assert rig.settle().connection.stored is not None
    assert rig.connect().settle().connection.stored.full_scale_db_spl == METERED.full_scale_db_spl
    rig.controller.connect(Device("speakers", "Test"))
    assert rig.settle().connection.stored is None
    rig.volume = (100, 100)
    connection = rig.connect().settle().connection
    assert connection.stored is None
    assert "80 %" in connection.notice
    assert rig.store.calibration(AIDS, "C1").made_on == date.today()


def test_a_calibrated_level_check_starts_18_db_down_and_must_reach_the_true_level():
    rig = Rig().open().connect()
    rig.controller.calibrate(METERED)
    rig.check_level()
    gains = [played.sounds[0].fitting.soft_gains_db[0, 0] for played in rig.player.played[2:]]
    assert gains == [10 + offset for offset in range(-18, 1, 3)]


def test_another_client_needs_the_level_check_again_but_another_program_does_not(rig):
    rig.answer()
    rig.controller.new_program()
    assert rig.settle().connection.checked
    assert rig.controller.record.plan.program == "Speech in quiet"
    rig.controller.admit(Client("C2"), PLAN, date.today())
    assert not rig.settle().connection.checked


def test_calibration_noise_that_could_be_too_loud_is_refused(rig):
    with pytest.raises(InputError, match="ceiling"):
        rig.controller.sound_tests.play_noise("left", None, -20)
    assert rig.player.playing is None


def test_the_chosen_protocol_is_remembered_and_unused_sessions_are_not_kept():
    rig = Rig()
    rig.controller.resume()
    assert rig.controller.record.plan.search.method == "mlirl"
    rig.controller.choose_protocol("Quick fitting")
    for gain_db in (1, 2):
        changed = replace(PLAN, prescribed=PLAN.prescribed.adjusted(1, gain_db))
        rig.controller.admit(Client("C2"), changed, date.today())
    assert rig.controller.record.plan.search.method == "adaptive"
    assert len(rig.store.sessions("C2")) == 1


def test_a_quiet_device_is_named_as_what_flattens_and_a_level_is_offered():
    assert headroom_warning(plan(levels_db_spl=(65, 70)), METERED) is None
    found = headroom_warning(plan(levels_db_spl=(75, 80)), Calibration.assumed(AIDS, 24))
    assert "this device" in found.message
    offered = plan(levels_db_spl=found.levels_db_spl)
    assert headroom_warning(offered, Calibration.assumed(AIDS, 24)) is None


def test_beeps_go_up_only_once_the_last_have_been_heard(rig):
    rig.controller.sound_tests.play_beeps("left", 1000, -100)
    with pytest.raises(InputError, match="finish"):
        rig.controller.sound_tests.play_beeps("left", 1000, -95)
    rig.player.finish()
    rig.settle()
    rig.controller.sound_tests.play_beeps("left", 1000, -95)
    assert rig.player.playing


def test_words_are_not_tested_at_a_level_where_the_settings_are_alike():
    with pytest.raises(InputError, match="sound alike"):
        checks.word_check(learned_session().record, "words in quiet", level_db_spl=50)
