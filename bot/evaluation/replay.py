"""Running the pipeline over one labelled chat."""

import time
from collections.abc import Collection, Iterator
from dataclasses import replace

from bot.evaluation.invented import invented
from bot.evaluation.labels import Json, LabelledChat
from bot.evaluation.plain import plain_minutes, stored_talk
from bot.evaluation.requests import Played, play, score_requests
from bot.evaluation.results import Result, cost
from bot.evaluation.scores import Failure, Share, score
from bot.evaluation.setups import Setup
from bot.minutes.digest import Digest, digest
from bot.minutes.replay import day_by_day, set_clock
from bot.minutes.scratch import Scratch
from bot.model import ModelError
from bot.runs import Run, watching
from prompts import plain
from prompts.replies import UnusableReply
from storage.tables.messages import Reader


def replay(setup: Setup, chat: LabelledChat, parts: Collection[str], *, whole: bool = False) -> Result:
    """Score its "minutes", its "requests" or both. The chat is read in any case, since answers use the ledger."""
    with setup.place(chat.config) as place:
        began = time.monotonic()
        with watching() as runs:
            minutes, fallbacks = _plainly(place, chat) if setup.plain else _by_pipeline(place, chat, whole=whole)
        spent = cost("minutes", runs, time.monotonic() - began)
        result = _scored(place, chat, minutes) + spent if "minutes" in parts else Result()
        result += Result(fallbacks=fallbacks)
        if "requests" in parts and chat.gold.get("requests") and not setup.plain:
            result += _requests(place, chat)
    return replace(result, fallbacks=tuple(f"{chat.name}: {note}" for note in result.fallbacks))


def _by_pipeline(place: Scratch, chat: LabelledChat, *, whole: bool) -> tuple[Json, tuple[str, ...]]:
    if whole:
        _load(place, chat)
    days = [] if whole else [note for day in day_by_day(place, chat.messages) for note in _fallbacks(day)]
    final = digest(place.app, place.group, place.whole())
    return final.json, (*days, *_fallbacks(final, "in the end"))


def _plainly(place: Scratch, chat: LabelledChat) -> tuple[Json, tuple[str, ...]]:
    _load(place, chat)
    run = Run(place.app, place.group, "minutes")
    try:
        minutes = plain_minutes(place, run)
        return minutes, ("the reply was cut off",) if run.calls[-1].cut_off else ()
    except (ModelError, UnusableReply) as error:
        return plain.read('{"todos": []}'), (f"scored as empty minutes: {error}",)


def _load(place: Scratch, chat: LabelledChat) -> None:
    set_clock(place, max(place.group.local(message.time) for message in chat.messages))
    place.add(chat.messages)


def _fallbacks(made: Digest, when: str = "") -> Iterator[str]:
    readers = made.minutes.readers
    by_rules = readers.get(Reader.RULES, 0) + readers.get(Reader.REFUSED, 0)
    when = when or f"on {made.minutes.period.end.date()}"
    if made.minutes.model_named and by_rules:
        cause = next((f": {call.error}" for call in reversed(made.run.calls) if call.error), "")
        yield f"{when} the rules had read {by_rules} of {sum(readers.values())} messages{cause}"
    if made.minutes.incomplete:
        yield f"{when} a reply was cut off"


def _scored(place: Scratch, chat: LabelledChat, minutes: Json) -> Result:
    scores = score(minutes, chat.gold, chat.name)
    made_up = tuple(invented(minutes, *stored_talk(place), chat.name))
    return Result({**scores.shares(), "invented facts": len(made_up)}, scores.failures + made_up)


def _requests(place: Scratch, chat: LabelledChat) -> Result:
    began = time.monotonic()
    with watching() as runs:
        played = play(place, chat.gold)
    seconds, scores = time.monotonic() - began, score_requests(played)
    figures: dict[str, Share | float] = {
        "request pass rate": Share(scores.passed, scores.requests),
        "not_found, of unanswerable requests": Share(scores.not_found, scores.unanswerable),
        "not_found, of answerable requests": Share(scores.given_up, scores.requests - scores.unanswerable),
    }
    failures = tuple(_failure(one, chat.name) for one in played if one.faults)
    fallbacks = tuple(
        f"the rules answered {one.gold['id']}: {' '.join(one.answer['warnings'])}"
        for one in played
        if one.answer["usage"]["calls"] and one.answer["mode"] != "model"
    )
    return Result(figures, failures, fallbacks) + cost("requests", runs, seconds)


def _failure(played: Played, chat: str) -> Failure:
    reply = " ".join(played.answer["reply"].split())
    text = f"{played.gold['text']}: {'; '.join(played.faults)}: {reply}"
    return Failure("failed request", text, (played.gold["id"],), chat)
