"""Whether a search that release 0.1.0 stored had ended. That release did not store it."""

from pairfit.search.belief import Belief
from pairfit.search.plan import SearchPlan

# Its adaptive search's rule for stopping.
GOAL_REGRET = {"paper": 0.025, "wide": 0.13}
MOST_PAIRS = {"paper": 100, "wide": 120}
PATIENCE_PAIRS = 70
SIGNIFICANCE = 0.05


def had_ended(plan: SearchPlan, belief: Belief) -> bool:
    """False for a later release's belief, which has its own `done`.

    The stored confidence is (1 − p) × (1 − regret), with p at most `SIGNIFICANCE` given a
    preference. So a search that was a pair or two from its end can pass too.
    """
    if belief.advice or plan.method != "adaptive" or plan.space not in MOST_PAIRS:
        return False
    if belief.answers >= MOST_PAIRS[plan.space]:
        return True
    if not belief.has_preference:
        return belief.answers >= PATIENCE_PAIRS and belief.confidence == 0
    return belief.confidence >= (1 - SIGNIFICANCE) * (1 - GOAL_REGRET[plan.space])
