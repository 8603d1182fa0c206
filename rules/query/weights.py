"""Small logistic models. `python -m tests.training.answers` fits their weights to labelled chats."""

import json
from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path

FILE = Path(__file__).with_name("weights.json")

Signs = Mapping[str, float]
"""What speaks for or against something, by name. Each is about 0 to 1."""


@cache
def weights() -> dict[str, dict[str, float]]:
    """By model, then by sign."""
    return dict(json.loads(FILE.read_bytes()))


def chance(model: str, signs: Signs) -> float:
    known = weights()[model]
    total = known["bias"] + sum([known.get(name, 0.0) * value for name, value in signs.items() if value])
    return 1 / (1 + exp(-max(total, -30)))
