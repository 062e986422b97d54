import pickle

import numpy as np
import pytest

from pairfit import Aid, Audiogram, Fitting, InputError
from pairfit.hearing.aid import COUPLINGS, dead_ears
from pairfit.records.record import Plan
from pairfit.search.plan import SearchPlan

SLOPING = {250: 25, 500: 30, 1000: 40, 2000: 55, 4000: 65, 8000: 70}
MILD = {250: 15, 500: 15, 1000: 20, 2000: 30, 4000: 40, 8000: 45}
UNEQUAL = Audiogram(SLOPING, MILD)
STEEP = Fitting([[5, 10, 20, 30, 35], [0, 2, 6, 12, 18]], [2, 2, 3, 6, 8], 50)


def random_settings(count):
    rng = np.random.default_rng(0)
    shape = (count, 2, 5)
    return rng.uniform(-30, 70, shape), rng.uniform(1, 12, shape), rng.uniform(20, 100, shape)


@pytest.mark.parametrize("coupling", COUPLINGS)
@pytest.mark.parametrize("ears", [("left",), ("right",), ("left", "right")])
def test_any_setting_is_brought_inside_and_then_left_alone(coupling, ears):
    aid = Aid(ears, coupling, max_ratio=3, max_gain_db=35)
    *asked, knees = random_settings(500)
    soft_db, ratios = aid.limited(*asked, knees)
    assert not aid.delivers(*asked, knees).any()
    assert aid.delivers(soft_db, ratios, knees).all()
    assert np.array_equal(aid.limited(soft_db, ratios, knees), (soft_db, ratios))
    tables = np.array(
        [Fitting(*each).gain_table() for each in zip(soft_db, ratios, knees, strict=True)]
    )
    assert tables.min() >= {"open": 0, "vented": -8.8, "closed": -22.9}[coupling]
    assert tables.max() == 35
    assert ratios.max() == 3
    for at, ear in enumerate(("left", "right")):
        assert (ear in ears) == tables[:, at].any() == (ratios[:, at] > 1).any()


def test_the_limits_follow_the_published_tables():
    # 250 Hz is in both tables, and 707 and 2828 Hz lie halfway between two octaves.
    assert Aid(coupling="closed").least_gains_db[0, [0, 1, 3]] == pytest.approx(
        [-1.2, -7.55, -22.5], abs=0.01
    )
    assert Aid().least_gains_db[0, [0, 1, 3]] == pytest.approx([0, 0, -8.3], abs=0.01)
    assert Aid(coupling="open", max_gain_db=40).most_gains_db[0, [0, 3]] == pytest.approx([14, 40])


def test_capping_a_ratio_keeps_average_speech_where_it_was():
    near = Aid(coupling="closed", max_ratio=3).nearest(STEEP)
    assert near.gain_table(65)[..., 2:] == pytest.approx(STEEP.gain_table(65)[..., 2:])
    assert near.ratios[:, 2:] == pytest.approx(3)


def test_capping_the_soft_gain_keeps_loud_speech_where_it_was():
    near = Aid(max_gain_db=30).nearest(Fitting(40, 3, 50))
    assert near.gain_table([50, 80])[0, :, 3] == pytest.approx([30, 20])


def test_a_plan_holds_its_baseline_and_ceiling_to_the_aid():
    aid = Aid(("right",), "open", 3, max_output_db_spl=90)
    plan = Plan(UNEQUAL, STEEP, "typed", aid=aid)
    assert plan.prescribed.gain_table().min() == 0
    assert not plan.prescribed.gain_table()[0].any()
    assert plan.prescribed.ratios.max() <= 3
    assert plan.ceiling_db_spl == (Plan(UNEQUAL, STEEP, "typed").ceiling_db_spl[0], 90)
    assert plan.search.aid == aid
    assert plan == Plan(UNEQUAL, plan.prescribed, "typed", aid=aid)


def test_a_plan_without_an_aid_limits_nothing():
    plan = Plan(UNEQUAL, STEEP, "typed")
    assert (plan.prescribed, plan.search) == (STEEP, SearchPlan())
    with pytest.raises(InputError, match="Give the aid to the plan"):
        Plan(UNEQUAL, STEEP, "typed", search=SearchPlan(aid=Aid()))


@pytest.mark.parametrize(
    "audiogram",
    [
        Audiogram({}, MILD, no_response={"left": {500: 120, 4000: 120}}),
        Audiogram(dict.fromkeys(MILD, 120), MILD),
    ],
)
def test_a_dead_ear_counts_as_unaided(audiogram):
    plan = Plan(audiogram, STEEP, "typed", aid=Aid())
    assert (dead_ears(audiogram), plan.aided_ears) == (("left",), ("right",))
    assert not plan.prescribed.gain_table()[0].any()
    with pytest.raises(InputError, match="No aided ear"):
        Plan(audiogram, STEEP, "typed", aid=Aid(("left",)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ears": ()}, "aided ears"),
        ({"ears": ("both",)}, "aided ears"),
        ({"coupling": "dome"}, "'open' or 'vented' or 'closed'"),
        ({"max_ratio": 0.5}, "greatest ratio"),
        ({"max_gain_db": float("nan")}, "greatest gain"),
        ({"max_output_db_spl": 10}, "greatest output"),
    ],
)
def test_an_impossible_aid_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Aid(**fields)


def test_what_an_aid_has_worked_out_is_no_part_of_what_goes_to_the_worker():
    aid = Aid(("right",), "open", 3)
    before = pickle.dumps(aid)
    assert aid.most_gains_db.shape == (2, 5)
    assert pickle.dumps(aid) == before
    assert pickle.loads(before) == aid
