"""What an evaluation finds, in a form that adds up over chats and files."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from bot.evaluation.scores import Failure, Share
from bot.runs import Run
from prompts.budget import estimate_tokens

Figure = Share | float


@dataclass(frozen=True)
class Result:
    figures: Mapping[str, Figure] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    fallbacks: tuple[str, ...] = ()
    """Where a model was named and the output is not its own."""

    def __add__(self, other: "Result") -> "Result":
        figures: dict[str, Any] = dict(self.figures)
        for name, figure in other.figures.items():
            figures[name] = figures[name] + figure if name in figures else figure
        return Result(figures, self.failures + other.failures, self.fallbacks + other.fallbacks)

    @property
    def values(self) -> dict[str, float | None]:
        """None where there was nothing to measure."""
        return {name: figure.value if isinstance(figure, Share) else figure for name, figure in self.figures.items()}

    @property
    def json(self) -> dict[str, Any]:
        return {
            "figures": {name: value and round(value, 4) for name, value in self.values.items()},
            "counts": {name: asdict(figure) for name, figure in self.figures.items() if isinstance(figure, Share)},
            "fallbacks": list(self.fallbacks),
        }

    def failures_not_in(self, other: "Result") -> list[Failure]:
        """The cases that the other gets right. One that it was not asked is no difference."""
        asked = {_part(name) for name in other.figures}
        shared = set(map(_case, other.failures))
        return [failure for failure in self.failures if _case(failure) not in shared and _part(failure.kind) in asked]


def total(results: Iterable[Result]) -> Result:
    return sum(results, Result())


def cost(part: str, runs: Iterable[Run], seconds: float) -> Result:
    """Of these runs' calls. Tokens are the provider's count, or our estimate where it gave none."""
    calls = [call for run in runs for call in run.calls]
    prompt = outside = 0.0
    for call in calls:
        prefix, rest = estimate_tokens(call.system), estimate_tokens(call.user)
        counted = call.prompt_tokens or (prefix + rest if call.reply is not None else 0)
        prompt += counted
        # No provider counts the two parts apart, so its total is divided as our estimate divides it.
        outside += counted * rest / (prefix + rest)
    completion = sum(call.completion_tokens or estimate_tokens(call.reply or "") for call in calls)
    spent = {
        "calls": len(calls),
        "prompt tokens": round(prompt),
        "tokens outside the prefix": round(outside),
        "completion tokens": completion,
        "seconds": seconds,
    }
    return Result({f"{part}: {name}": value for name, value in spent.items()})


def _case(failure: Failure) -> tuple[object, ...]:
    """What was asked, without the answer given: the messages cited, or else the words before the answer."""
    return failure.chat, failure.kind, failure.evidence or failure.text.partition(" → ")[0].partition(": ")[0]


def _part(name: str) -> str:
    """The part of the evaluation that a figure or a kind of failure belongs to, if the plain prompt skips it."""
    return next((word for word in ("request", "contract", "handbook") if word in name), "")
