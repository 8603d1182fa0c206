"""Scoring the rules that read one sentence: times and routes."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from bot.evaluation.labels import RouteCase, TimeCase, load_lines
from bot.evaluation.requests import score_routes
from bot.evaluation.results import Result
from bot.evaluation.scores import Failure, Share
from rules.routing import route
from rules.times import find_times


def first_time(case: Mapping[str, Any]) -> Mapping[str, Any] | None:
    spans = find_times(case["text"], datetime.fromisoformat(case["now"]).replace(tzinfo=None))
    return spans[0].to_json() if spans else None


def passes(case: Mapping[str, Any]) -> bool:
    """The first time found equals an accepted reading at its precision; with none accepted, none is found."""
    found = first_time(case)
    if found is None or not case["accept"]:
        return found is None and not case["accept"]
    return any(
        bool(found["end"]) == bool(reading.get("end"))
        and all(found[key].startswith(value) for key, value in reading.items() if value)
        for reading in case["accept"]
    )


def times(path: Path) -> Result:
    cases = load_lines(path, TimeCase)
    failures = tuple(
        Failure("wrong time", f"{case['text']}: {first_time(case)}, not {case['accept'][:1]}", (), path.name)
        for case in cases
        if not passes(case)
    )
    return Result({"time accuracy": Share(len(cases) - len(failures), len(cases))}, failures)


def routes(path: Path) -> Result:
    cases = load_lines(path, RouteCase)
    scores = score_routes(cases)
    failures = tuple(
        Failure("wrong route", f"{case['text']}: {given}, not {case['route']}", (), path.name)
        for case in cases
        if (given := route(case["text"])) != case["route"]
    )
    return Result({"route accuracy": Share(scores.right, scores.requests), "misroutes": scores.misrouted}, failures)
