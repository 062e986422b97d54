"""Whatever the hearing, the aid and the answers, no pair or advice breaks a limit."""

from functools import cache

import numpy as np
import pytest

from pairfit import Aid, Audiogram, InputError, prescribe
from pairfit.audibility.sii import aided_sii
from pairfit.hearing.files import read_audiograms
from pairfit.records.advice.sentences import advice
from pairfit.records.integrity import require_valid
from pairfit.records.record import Plan
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.procedure import Session
from pairfit.sound.fitting import UNAIDED
from tests.hearing.reference import SKI_SLOPE

# Worked out by hand from the published table, at each band's centre.
LEAST_DB = {
    "open": [0, 0, 0, 0, 0],
    "vented": [0, 0, -3.9, -8.3, -7.72],
    "closed": [-1.2, -7.55, -16.4, -22.5, -19.92],
}
SLOPING = {250: 25, 500: 30, 1000: 40, 2000: 55, 4000: 65, 8000: 70}
MILD = {250: 10, 500: 15, 1000: 20, 2000: 30, 4000: 40, 8000: 45}
AUDIOGRAMS = [
    Audiogram(SLOPING, MILD),
    Audiogram(MILD, MILD),
    Audiogram(SKI_SLOPE, SLOPING),
    Audiogram({}, SLOPING, no_response={"left": {500: 120, 4000: 120}}),
]
METHODS = [("mlirl", "paper"), ("adaptive", "paper"), ("adaptive", "wide")]
WAYS = ["quieter", "louder", "duller", "guesses", "same", "quieter, and too loud"]
MOST_PAIRS = 8


def draw_plan(audiogram, rng):
    def one_of(*options):
        return options[rng.integers(len(options))]

    aid = Aid(
        one_of(("left", "right"), ("left", "right"), ("left",), ("right",)),
        one_of(*LEAST_DB),
        one_of(2, 3, 4, 8),
        one_of(None, 25, 40),
        one_of(None, 95),
    )
    method, space = one_of(*METHODS)
    search = SearchPlan(method, space, trajectories=1, locked_bands=one_of((), (0,), (2, 4)))
    baseline = prescribe(audiogram, one_of("pf1", "pf1", "fig6", "nal-rp"))
    ear_by_ear = aid.worn_with(audiogram).ears == ("left", "right") and one_of(False, False, True)
    options = {"allow_less_audible": one_of(False, False, True), "ear_by_ear": ear_by_ear}
    return Plan(audiogram, baseline, "rule", search=search, aid=aid, **options)


def respond(way, question, rng):
    if way in ("guesses", "same"):
        return "same" if way == "same" else rng.choice(["first", "second"])
    weights = {"louder": 1, "duller": np.array([2, 1, 0, -1, -2])}.get(way, -1)
    level_db_spl = question.stimulus.level_db_spl
    first, second = ((f.gain_table(level_db_spl) * weights).sum() for f in question.fittings)
    return "first" if first > second else "second"


def assert_inside_aid(fitting, plan):
    aid, gains_db = plan.aid, fitting.gain_table([0, 50, 65, 80])
    for at, ear in enumerate(("left", "right")):
        if ear not in aid.ears or not plan.audiogram.air[ear]:
            assert not gains_db[at].any()
            assert (fitting.ratios[at] == 1).all()
        assert (gains_db[at] >= np.array(LEAST_DB[aid.coupling]) - 0.01).all()
    assert gains_db.max() <= (aid.max_gain_db or 100)
    assert fitting.ratios.max() <= aid.max_ratio
    locked = list(plan.search.locked_bands)
    assert (fitting.gain_table()[..., locked] == plan.prescribed.gain_table()[..., locked]).all()


def is_above_floor(fitting, plan):
    own, unaided, baseline = (
        np.array([aided_sii(each, plan.audiogram, level) for level in (50, 65)])
        for each in (fitting, UNAIDED, plan.prescribed)
    )
    is_near_baseline = plan.allow_less_audible or (own[1] >= baseline[1] - 0.1 - 1e-9).all()
    return (own >= unaided - 0.005 - 1e-9).all() and is_near_baseline


def run_case(audiogram, seed, most_pairs=MOST_PAIRS):
    """The finished record, or `None` if the limits leave nothing to fit or to compare."""
    rng, way = np.random.default_rng(seed), WAYS[seed % len(WAYS)]
    try:
        session = Session.start(Store(), "C", draw_plan(audiogram, rng), seed=seed)
        session.next_question()
    except InputError:
        return None
    plan = session.record.plan
    for count in range(most_pairs):
        if session.is_done():
            break
        question = session.next_question()
        for fitting in question.fittings:
            assert_inside_aid(fitting, plan)
            assert is_above_floor(fitting, plan)
        if way.endswith("too loud") and count in (1, 5):
            session.report_too_loud(question, 0)
        else:
            session.answer(question, respond(way, question, rng))
    session.learn()
    record = session.record
    require_valid(record)
    for fitting in (record.personalised, record.recommended):
        assert_inside_aid(fitting, plan)
        assert is_above_floor(fitting, plan) or record.too_loud
    is_limiting = "limit on loudness leaves too little" in advice(record)
    if (record.recommended.output_db_spl(65) <= plan.ceiling_db_spl).all():
        assert is_limiting != is_above_floor(record.recommended, plan)
    assert (
        np.array(plan.ceiling_db_spl)[plan.search.aid.is_aided]
        <= (plan.aid.max_output_db_spl or 110)
    ).all()
    return record


@cache
def nhanes_with_a_loss(shared):
    results = read_audiograms(shared / "data/audiograms/nhanes/P_AUX_thresholds.csv")
    found = []
    for result in results:
        try:
            audiogram = result.audiogram
        except InputError:
            continue
        if audiogram.thresholds_db_hl([500, 1000, 2000, 4000]).mean(axis=1).max() > 25:
            found.append(audiogram)
    return found


@pytest.mark.parametrize("audiogram", AUDIOGRAMS, ids=["unequal", "mild", "ski slope", "dead ear"])
def test_no_pair_or_advice_is_outside_the_aid_or_under_the_floor(audiogram):
    first = 2 * AUDIOGRAMS.index(audiogram)
    assert any([run_case(audiogram, seed) for seed in range(first, first + 2)])  # noqa: C419


def test_the_same_holds_for_real_audiograms(shared):
    chosen = np.random.default_rng(0).choice(nhanes_with_a_loss(shared), 6, replace=False)
    assert sum(bool(run_case(each, seed)) for seed, each in enumerate(chosen, start=100)) >= 4


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 240, 12))
def test_the_same_holds_for_many_longer_searches(shared, first):
    audiograms = np.random.default_rng(1).permutation(nhanes_with_a_loss(shared))
    assert any([run_case(audiograms[seed], seed, 31) for seed in range(first, first + 12)])  # noqa: C419
