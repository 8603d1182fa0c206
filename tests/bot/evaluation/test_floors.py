"""The rules' scores must not fall. A failure shows totals only, so that the held-out cases stay unread."""

import operator
import tomllib

import pytest

from bot.evaluation.results import total
from bot.evaluation.setups import Setup
from bot.evaluation.suite import evaluate
from tests.support import DATA

FLOORS = tomllib.loads((DATA / "floors.toml").read_text("utf-8"))


@pytest.mark.parametrize("half", ["tuning", "heldout"])
def test_rule_mode_scores_stay_within_their_limits(half):
    values = total(evaluate(DATA / half, [Setup.parse("rules")])[0].values()).values
    broken = [
        f"{name} is {values.get(name)}, and must be {side.replace('_', ' ')} {limit}"
        for side, holds in (("at_least", operator.ge), ("at_most", operator.le))
        for name, limit in FLOORS[half][side].items()
        if values.get(name) is None or not holds(values[name], limit)
    ]
    assert not broken, "\n".join(broken)
