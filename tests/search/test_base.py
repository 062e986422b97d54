"""What holds for every method and space."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

import pairfit
from pairfit import Fitting, InputError, start_search
from pairfit.search.pairs import Answer, Pair, TooLoud
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from tests.search.support import KINDS, SUBJECT, answer, answered, nearest_to, played

every_kind = pytest.mark.parametrize(("method", "space"), KINDS)


def through_json(value, kind=None):
    adapter = TypeAdapter(kind or type(value))
    return adapter.validate_json(adapter.dump_json(value))


@every_kind
def test_a_stored_search_resumes_exactly(method, space):
    search = answered(method, space, 12)
    search.exclude(TooLoud(SUBJECT, 75))
    answer(search, nearest_to(SUBJECT), 23)
    resumed = resume_search(
        through_json(SUBJECT),
        through_json(search.plan),
        through_json(search.history, list[tuple[Pair, Answer]]),
        through_json(search.too_loud, list[TooLoud]),
    )
    assert resumed.next_pair() == search.next_pair() == search.next_pair()
    assert through_json(resumed.belief()) == pickle.loads(pickle.dumps(search.belief()))


@every_kind
def test_undo_forgets_the_answer(method, space):
    search = answered(method, space, 8)
    pair, belief = search.next_pair(), search.belief()
    search.record(pair, "first")
    search.belief()
    search.undo()
    assert (search.next_pair(), search.belief()) == (pair, belief)
    search.record(pair, "first")
    search.belief()
    search.undo()
    search.record(pair, "second")
    assert search.belief() == resume_search(SUBJECT, search.plan, search.history).belief()


@every_kind
def test_before_any_answer_nothing_is_known(method, space):
    search = start_search(SUBJECT, method, space)
    belief = search.belief()
    assert (belief.answers, belief.confidence, belief.has_preference) == (0, 0, False)
    assert belief.bands == ("open",) * 5
    assert len(belief.policy) == (32 if space == "paper" else 0)
    assert search.progress == (0, search.plan.expected_pairs)
    assert not search.done
    assert not search.at_break
    with pytest.raises(InputError, match="no answer to undo"):
        search.undo()
    with pytest.raises(InputError, match="answer is 'A'; it must be 'first' or"):
        search.record(search.next_pair(), "A")


@every_kind
def test_either_setting_plays_first(method, space):
    pairs = [start_search(SUBJECT, method, space, seed).next_pair() for seed in range(40)]
    louder_first = sum(p.first.gain_table().sum() > p.second.gain_table().sum() for p in pairs)
    assert 10 <= louder_first <= 30


@every_kind
@pytest.mark.parametrize("presses", [["first"], ["second"], ["same"], ["first", "second"]])
def test_pressing_without_listening_is_no_preference(method, space, presses):
    search = start_search(SUBJECT, method, space)
    answer(search, lambda _: presses[len(search.history) % len(presses)], 40)
    assert not search.has_preference
    assert not search.belief().taste.reliable


@every_kind
def test_what_was_too_loud_is_never_played_or_recommended(method, space):
    search = start_search(SUBJECT, method, space)
    loud = SUBJECT.adjusted([4, 1, 1, 4, 1])
    search.exclude(TooLoud(loud, 70))
    answer(search, nearest_to(loud), 40)
    for fitting, level in [*played(search), (search.best(), 70)]:
        assert (fitting.gain_table(level) + level < loud.gain_table(70) + 70).any()


@every_kind
def test_when_everything_is_too_loud(method, space):
    search = answered(method, space, 3)
    quietest = SUBJECT.adjusted(4, -9 if space == "wide" else 0)
    level = search.plan.level_range_db_spl[0]
    search.exclude(TooLoud(quietest, level))
    pair = search.next_pair()
    assert pair.first != pair.second
    for fitting in (pair.first, pair.second):
        assert (fitting.output_db_spl(pair.level_db_spl) < quietest.output_db_spl(level)).all()
    assert (search.best().gain_table(level) < quietest.gain_table(level)).any()


@every_kind
def test_the_clinicians_limits_hold(method, space):
    ears = Fitting([[10, 12, 19, 26, 29], [0, 0, 5, 5, 5]], [[1.2, 1.3, 1.4, 3.5, 1.4], [1] * 5])
    limits = {"max_ratio": 3, "locked_bands": (1,), "max_gain_change_db": 4}
    search = answered(method, space, 20, fitting=ears, levels_db_spl=(72.5, 72.5), **limits)
    for fitting, level in [*played(search), (search.best(), 72.5)]:
        pivot = 65 if space == "wide" else 60
        change_db = fitting.gain_table(pivot) - ears.gain_table(pivot)
        assert level == 72.5
        assert space == "wide" or (ears.ratios <= fitting.ratios).all()
        assert (fitting.ratios <= np.maximum(ears.ratios, 3)).all()
        assert np.abs(change_db).max() <= 4 + 1e-9
        assert change_db[0] == pytest.approx(change_db[1])
        assert (fitting.gain_table() == ears.gain_table())[..., 1].all()
    assert search.belief().bands[1] == "settled"


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"max_ratio": 1.1}, "only one setting"),
        ({"scales": (1,)}, "only one setting"),
        ({"levels_db_spl": (50, 60)}, "not above the compression threshold"),
        ({"space": "wide", "ceiling_db_spl": 45}, "inside the ceiling"),
    ],
)
def test_a_plan_with_nothing_to_compare_is_refused(plan, cause):
    for method in ["adaptive"] if "space" in plan else ["mlirl", "adaptive"]:
        with pytest.raises(InputError, match=cause):
            start_search(SUBJECT, method, **plan)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40)
@given(
    kind=st.sampled_from(KINDS),
    gain_db=st.sampled_from([-40, 0, 25, 55, 100]),
    ratio=st.sampled_from([1, 2, 15, 40]),
    ceiling=st.sampled_from([80, 110]),
    scales=st.sampled_from([(1, 4), (0.5, 1, 2), (2, 10)]),
    locked=st.sets(st.integers(0, 4), max_size=4),
)
def test_any_fitting_gives_distinct_pairs_or_a_reason(
    kind, gain_db, ratio, ceiling, scales, locked
):
    fitting = Fitting(gain_db, ratio)
    plan = SearchPlan(*kind, scales=scales, ceiling_db_spl=ceiling, locked_bands=locked)
    search = resume_search(fitting, plan, ())
    try:
        search.next_pair()
    except InputError:
        assert ratio >= 15 or gain_db >= 25 or len(locked) == 4
    else:
        answer(search, nearest_to(fitting), 4)
    for pair, _ in search.history:
        gains_db = [f.gain_table(pair.level_db_spl) for f in (pair.first, pair.second)]
        assert np.ptp(gains_db, axis=0).max() > 0.5
    assert 0 <= search.belief().confidence <= 1


def test_asking_pairs_loads_no_heavy_library():
    script = f"""
import sys, pairfit
for kind in {KINDS}:
    search = pairfit.start_search(pairfit.Fitting(10, 1.3), *kind)
    search.record(search.next_pair(), "first")
    search.next_pair(), search.done, search.progress
sys.exit(sorted({{"torch", "scipy", "numba", "matplotlib"}} & set(sys.modules)) or None)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_aid_that_leaves_no_ratio_to_try_points_to_the_search_that_works():
    baseline, linear = pairfit.Fitting([10, 15, 20, 25, 25], 1), pairfit.Aid(max_ratio=1)
    with pytest.raises(pairfit.InputError, match="also varies gain"):
        pairfit.start_search(baseline, aid=linear).next_pair()
    pair = pairfit.start_search(baseline, method="adaptive", space="wide", aid=linear).next_pair()
    assert pair.first != pair.second
