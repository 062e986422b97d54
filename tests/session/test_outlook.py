"""What a protocol would come to for a client, and how long it takes."""

from dataclasses import replace

import pytest

from pairfit import Aid, Audiogram, InputError, prescribe
from pairfit.playback.calibration import Calibration
from pairfit.protocols import PUBLISHED, QUICK, Condition, Protocol, departures
from pairfit.records.booth import Needs
from pairfit.records.plan import Plan
from pairfit.session.planning.duration import Summary
from pairfit.session.planning.outlook import outlook, widest_difference_db
from pairfit.sound.scene import Scene
from tests.session.rig import AIDS, PLAN, Rig, plan


def client(loss_db_hl, protocol):
    loss = Audiogram({500: loss_db_hl, 4000: loss_db_hl}, {500: loss_db_hl, 4000: loss_db_hl})
    given = Plan(loss, prescribe(loss, "PF1"), "PF1", aid=Aid(), free_threshold=True)
    return protocol.conditions[0].applied_to(given)


def device(full_scale_db_spl):
    return Calibration.measured(AIDS, -40, [[full_scale_db_spl - 40]] * 2, "free field")


@pytest.mark.parametrize("loss_db_hl", range(20, 101, 10))
def test_on_a_loud_enough_device_quick_fitting_needs_no_caution_and_is_always_a_way_on(loss_db_hl):
    quick = outlook(client(loss_db_hl, QUICK), device(120))
    assert (quick.can_start, quick.caution) == (True, "")
    published = outlook(client(loss_db_hl, PUBLISHED), device(120))
    assert published.remedy == ("quick fitting" if loss_db_hl >= 90 else None)
    assert published.can_start == (loss_db_hl < 90)


@pytest.mark.parametrize("protocol", [PUBLISHED, QUICK], ids=lambda each: each.name)
def test_a_device_that_is_too_weak_for_any_search_is_named(protocol):
    found = outlook(client(90, protocol), device(90))
    assert (found.can_start, found.remedy) == (False, "louder device")


def test_the_widest_difference_is_what_the_gain_law_gives():
    # The ceiling holds speech to 71 dB SPL, 11 dB over the threshold; a ratio r becomes 4 r.
    least_ratio = PLAN.prescribed.ratios.min()
    assert outlook(PLAN, None).levels_db_spl == (65, 71)
    assert widest_difference_db(PLAN, None) == pytest.approx(11 * 0.75 / least_ratio)


def test_levels_that_would_be_flattened_come_down_at_once_and_a_locked_protocol_records_it():
    rig = Rig().ready()
    loud = Protocol("Loud", (Condition(levels_db_spl=(78, 80)),), locked=True)
    rig.controller.choose_protocol(rig.controller.clinic.library.add(loud).name)
    asked = rig.controller.record.plan
    assert outlook(asked, None) == replace(outlook(PLAN, None), levels_db_spl=(71, 71))
    rig.controller.start_search(asked)
    rig.skip_the_opening()
    assert rig.state.question.stimulus.level_db_spl == 71
    assert "Levels, dB SPL: 71, not 78 to 80." in departures(rig.controller.record)


def test_levels_are_never_raised_to_suit_the_ratios():
    rig = Rig().ready()
    rig.controller.start_search(plan(levels_db_spl=(50, 55)))
    assert rig.controller.record.plan.search.level_range_db_spl == (50, 55)
    with pytest.raises(InputError, match="threshold"):
        rig.skip_the_opening()


def test_the_time_includes_the_cues_when_they_are_on():
    # 247 pairs of 11 s and 100 words of 5 s; the cues add 3.1 s to a pair and 1.8 s to a word.
    assert [Summary.of(PUBLISHED, cues).minutes for cues in (False, True)] == [54, 69]
    rig = Rig().ready()
    silent_s = rig.settle().seconds_left
    rig.controller.set_up_listener(replace(rig.controller.listener, needs=Needs(cues=True)))
    assert rig.settle().seconds_left - silent_s == pytest.approx(217 * 3.1)


def test_quick_fitting_instead_keeps_the_program_its_scene_and_the_question():
    rig = Rig().ready()
    asked = replace(PLAN, program="Car", scene=Scene(noise="traffic"), question="comfort")
    rig.controller.start_quick_fitting(asked)
    begun = rig.controller.record.plan
    assert (begun.program, begun.scene, begun.question) == ("Car", asked.scene, "comfort")
    assert (begun.protocol.name, begun.search.space) == ("Quick fitting", "wide")
