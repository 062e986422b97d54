import pytest

from pairfit import InputError
from pairfit.search.plan import SearchPlan


def test_the_defaults_are_the_papers():
    plan = SearchPlan()
    assert (plan.method, plan.scales, plan.expected_pairs) == ("mlirl", (1, 4), 217)
    assert plan.level_range_db_spl == (65, 80)
    assert SearchPlan("adaptive", "wide").level_range_db_spl == (50, 80)


def test_plans_that_mean_the_same_are_equal():
    typed = SearchPlan(scales=[4, 1, 4], ceiling_db_spl=100, locked_bands=[3, 1])
    assert {typed} == {SearchPlan(locked_bands=(1, 3))}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"method": "simplex"}, "method is 'simplex'; it must be 'mlirl' or 'adaptive'"),
        ({"space": "wide"}, "paper's space only"),
        ({"seed": -1}, "seed is -1"),
        ({"trajectories": 2.5}, "whole number"),
        ({"pairs_per_trajectory": 0}, "pairs in a round is 0"),
        ({"scales": (1, float("nan"))}, "scale is nan"),
        ({"scales": (1, "four")}, "must be a number"),
        ({"scales": (1, 2, 3, 4, 5)}, "number of scales is 5"),
        ({"levels_db_spl": (80, 65)}, "above the highest"),
        ({"ceiling_db_spl": (100, 120)}, "ceiling is 120 dB SPL"),
        ({"max_gain_change_db": -1}, "gain change is -1 dB"),
        ({"max_ratio": 0.5}, "highest ratio is 0.5"),
        ({"locked_bands": (5,)}, "index is 5"),
        ({"locked_bands": range(5)}, "Every band is left alone"),
    ],
)
def test_a_bad_plan_names_its_fault(fields, cause):
    with pytest.raises(InputError, match=cause):
        SearchPlan(**fields)
