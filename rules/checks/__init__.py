"""Evidence checks: nothing that a model says reaches the group unless the messages that it cites support it."""

from rules.checks.claims import Claim, TopicClaim
from rules.checks.facts import unsupported
from rules.checks.reviewer import review

__all__ = ["Claim", "TopicClaim", "review", "unsupported"]
