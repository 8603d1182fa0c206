"""The results of one configuration, or of two side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from bot.evaluation.results import Figure, Result, total
from bot.evaluation.scores import Failure, Share
from bot.evaluation.setups import Setup


class Report:
    def __init__(self, setups: Sequence[Setup], results: Sequence[Mapping[str, Result]], *, failures: bool) -> None:
        self._setups, self._results, self._failures = setups, results, failures
        self._totals = [total(by_source.values()) for by_source in results]

    @property
    def json(self) -> dict[str, Any]:
        records = []
        for place, (setup, result) in enumerate(zip(self._setups, self._totals, strict=True)):
            record = {"name": setup.name, "model": setup.model, **result.json}
            record["by_source"] = {name: one.json["figures"] for name, one in self._results[place].items()}
            if len(self._setups) > 1:
                record["fails_alone"] = [asdict(failure) for failure in self._alone(place)]
            if self._failures:
                record["failures"] = [asdict(failure) for failure in result.failures]
            records.append(record)
        return {"configurations": records}

    @property
    def text(self) -> str:
        lines = list(self._table())
        for place, (setup, result) in enumerate(zip(self._setups, self._totals, strict=True)):
            lines += _listed(f"WARNING: not all of {setup.name} is the model's work", result.fallbacks)
            if len(self._setups) > 1:
                lines += _listed(f"Only {setup.name} fails", map(_line, self._alone(place)))
        if self._failures:
            alone = self._alone(0) if len(self._setups) > 1 else []
            common = [failure for failure in self._totals[0].failures if failure not in alone]
            lines += _listed("Other failures" if len(self._setups) > 1 else "Failures", map(_line, common))
        return "\n".join(lines)

    def _alone(self, place: int) -> list[Failure]:
        return self._totals[place].failures_not_in(self._totals[1 - place])

    def _table(self) -> Iterator[str]:
        names = dict.fromkeys(name for result in self._totals for name in result.figures)
        rows = [
            ["", *(setup.name for setup in self._setups)],
            ["model", *(setup.model or "none" for setup in self._setups)],
        ]
        if any(setup.model for setup in self._setups):
            rows.append(["fall-backs", *(str(len(result.fallbacks)) for result in self._totals)])
        # Scores first, then what they cost.
        for name in sorted(names, key=lambda name: ":" in name):
            rows.append([name, *(_cell(result.figures.get(name)) for result in self._totals)])
        widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
        return ("".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _cell(figure: Figure | None) -> str:
    if isinstance(figure, Share):
        return "-" if figure.value is None else f"{figure.value:.3f} ({figure.hits}/{figure.total})"
    if figure is None:
        return "-"
    return f"{figure:,}" if isinstance(figure, int) else f"{figure:.1f}"


def _line(failure: Failure) -> str:
    evidence = f" [{' '.join(failure.evidence)}]" if failure.evidence else ""
    return f"{failure.chat}: {failure.kind}{evidence}: {' '.join(failure.text.split())}"


def _listed(title: str, entries: Iterable[str]) -> list[str]:
    lines = [f"  {entry}" for entry in entries]
    return ["", f"{title} ({len(lines)}):", *lines] if lines else []
