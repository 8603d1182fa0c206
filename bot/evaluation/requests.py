"""Scoring answers against a labelled chat's requests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.answers.pipeline import answer, request_from
from bot.answers.wording import SHORT_REPLY
from bot.minutes.replay import set_clock
from bot.minutes.scratch import Scratch
from rules.routing import Route, route

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Played:
    gold: Json
    answer: Json
    """In the form of `guanjia ask --json`."""

    @property
    def faults(self) -> list[str]:
        return faults(self.answer, self.gold)


@dataclass(frozen=True)
class RequestScores:
    requests: int
    passed: int
    unanswerable: int
    not_found: int
    """Of the unanswerable requests."""
    given_up: int
    """Answerable requests that got `not_found`. One can still pass, by the nearest message that it quotes."""
    calls: int
    prompt_tokens: int


@dataclass(frozen=True)
class RouteScores:
    requests: int
    right: int
    misrouted: int
    """Neither right nor `open`."""


def faults(given: Json, gold: Json) -> list[str]:
    """Why an answer fails its request. Empty if it passes."""
    if not gold["answerable"]:
        return [] if given["status"] == "not_found" else [f"status is {given['status']}, not not_found"]
    reply = _packed(given["reply"])
    found = [f"lacks {'/'.join(one_of)}" for one_of in gold["must"] if not any(_packed(s) in reply for s in one_of)]
    found += [f"holds {wrong}" for wrong in gold["must_not"] if _packed(wrong) in reply]
    if gold["route"] in (Route.PROGRESS, Route.LOOKUP) and len(given["reply"]) > SHORT_REPLY:
        found.append(f"longer than {SHORT_REPLY} characters")
    return found


def play(place: Scratch, gold: Json) -> list[Played]:
    """Ask a chat's requests in order at its `now`. The chat must be in `place` already.

    As in a real group, whatever an asker asked before is remembered, be the next request a follow-up or not.
    """
    set_clock(place, place.group.local(datetime.fromisoformat(gold["now"])))
    return [
        Played(
            request,
            answer(
                place.app, place.group, request_from(place.app, place.group, request["asker"], request["text"])
            ).json,
        )
        for request in _in_threads(gold["requests"])
    ]


def score_requests(played: Sequence[Played]) -> RequestScores:
    missing = [one.gold["answerable"] for one in played if one.answer["status"] == "not_found"]
    return RequestScores(
        requests=len(played),
        passed=sum(not one.faults for one in played),
        unanswerable=sum(not one.gold["answerable"] for one in played),
        not_found=missing.count(False),
        given_up=missing.count(True),
        calls=sum(one.answer["usage"]["calls"] for one in played),
        prompt_tokens=sum(one.answer["usage"]["prompt_tokens"] for one in played),
    )


def score_routes(labelled: Iterable[Json]) -> RouteScores:
    """Each record has `text` and `route`."""
    pairs = [(route(record["text"]), record["route"]) for record in labelled]
    wrong = [given for given, gold in pairs if given != gold]
    return RouteScores(len(pairs), len(pairs) - len(wrong), sum(given is not Route.OPEN for given in wrong))


def _in_threads(requests: Sequence[Json], follows: str | None = None) -> Iterator[Json]:
    """Each request, straight after the one that it follows."""
    for request in requests:
        if request.get("follows") == follows:
            yield request
            yield from _in_threads(requests, request["id"])


def _packed(text: str) -> str:
    return "".join(text.split())
