import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pairfit.outcomes.preference import Preference, format_p

counts = st.integers(0, 60)


@given(st.integers(1, 60), counts, counts)
def test_the_sign_test_and_the_interval_are_scipys(won, lost, same):
    for one, other in ((won, lost), (lost, won)):
        result, peer = Preference(one, other, same), binomtest(one, won + lost)
        assert result.p_value == pytest.approx(peer.pvalue)
        assert result.interval == pytest.approx(peer.proportion_ci(method="wilson"), abs=1e-12)


@pytest.mark.parametrize(
    ("won", "winner"), [(21, "personalised"), (20, None), (10, None), (9, "prescribed")]
)
def test_it_takes_21_of_30_decided_pairs_to_win(won, winner):
    assert Preference(won, 30 - won, 0).winner == winner


def test_the_sentence_holds_every_figure():
    assert str(Preference(24, 4, 2)) == (
        "The client preferred the personalised setting. Of 30 blind pairs, 24 went to the "
        "personalised setting, 4 to the baseline and 2 to neither. The personalised setting "
        "won 86 % of those decided (95 % interval 69 to 94 %; sign test p < 0.001)."
    )


def test_a_win_for_the_prescription_is_said_as_plainly():
    assert str(Preference(4, 24, 2)).startswith("The client preferred the baseline.")


def test_ties_alone_give_no_share_and_no_winner():
    result = Preference(0, 0, 30)
    assert (result.share, result.p_value, result.winner) == (None, 1, None)
    assert "no preference in any of 30" in str(result)


def test_a_small_p_is_never_shown_as_zero():
    assert [format_p(p) for p in (1e-9, 0.001, 0.0428)] == ["p < 0.001", "p = 0.001", "p = 0.043"]
