"""A conversation pasted to the bot."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot import intake
from bot.answers.request import Reply, Request
from bot.capture import receipt
from bot.delivery.post import Line, Post, Section
from bot.importers import UnreadableChat, looks_like_chat, read_text
from bot.minutes.compose import compose
from bot.minutes.reader import HORIZON
from bot.minutes.view import Minutes, Period, view
from bot.runs import Run
from rules.messages import Incoming
from storage import shared, told
from storage.arrivals import TWIN_WINDOW, Source, digest

TITLE = "这段聊天记录的纪要"
MAX_PROBLEMS = 5
CLOCK_SLACK = timedelta(minutes=10)
_LEAD_IN = re.compile(
    r"(?:请|麻烦)?(?:帮我|帮忙)?(?:总结|整理|记录|记|汇总|看|出个?纪要)一?下?(?:[这以下][段些面下]的?(?:聊天记录|聊天|对话|讨论|内容)?)?[:：,，。\s]{1,4}"
)


@dataclass(frozen=True)
class Paste:
    messages: list[Incoming]
    notes: list[str]
    """In Chinese: what was assumed, and what could not be read."""


def is_paste(text: str) -> bool:
    return looks_like_chat(_body(text))


def _body(text: str) -> str:
    """Without the 帮我总结一下 in front."""
    lead = _LEAD_IN.match(text)
    return text[lead.end() :] if lead else text


def read_paste(text: str, now: datetime, zone: ZoneInfo) -> Paste:
    """Raises UnreadableChat. Anybody can type a paste, so it speaks for no account and recalls nothing."""
    chat = read_text(_body(text), now=now, zone=zone)
    said = [Incoming(line.time, line.sender, line.text, quote=line.quote) for line in chat if line.recalls is None]
    past = [replace(line, time=min(line.time, now)) for line in said if line.time <= now + CLOCK_SLACK]
    notes = [assumption.chinese for assumption in chat.assumptions]
    notes += [f"没读懂{problem.chinese}" for problem in chat.problems[:MAX_PROBLEMS]]
    if len(chat.problems) > MAX_PROBLEMS:
        notes.append(f"另有{len(chat.problems) - MAX_PROBLEMS}处没读懂。")
    if len(past) < len(said):
        notes.append(f"有{len(said) - len(past)}条消息的时间比现在还晚，没有算在内。")
    if not past:
        raise UnreadableChat("The paste holds no message from the past.", "\n".join(["没有读到可用的消息。", *notes]))
    return Paste(past, notes)


def paste_post(minutes: Minutes, notes: list[str]) -> Post:
    """The minutes call nobody, since a paste is history."""
    sections = [
        replace(section, lines=[replace(line, calls=None) for line in section.lines])
        for section in compose(minutes).sections
    ]
    return Post(TITLE, [*sections, Section("说明", [Line(f"· {note}") for note in notes])])


def store(run: Run, request: Request, text: str) -> Reply:
    app, group = run.app, run.group
    try:
        paste = read_paste(text, _first_pasted(run, text, request.now), group.zone)
    except UnreadableChat as error:
        return Reply(Post.of(error.chinese), "minutes", "failed")
    source = Source("pasted", request.platform or intake.NATIVE.platform, request.partial)
    tally = intake.import_messages(app, group, paste.messages, source)
    times = [message.time for message in paste.messages]
    receipt.read(run, request, min(times))
    with app.db.read() as session:
        words = [message.text for message in paste.messages]
        pasted = told.with_words(session, group, words, min(times) - TWIN_WINDOW, max(times) + TWIN_WINDOW)
        # An empty period to which just these messages are added: their items, as they stand now.
        period = Period(request.now + timedelta(microseconds=1), request.now, pasted)
        minutes = view(session, group, period, model_named=app.model is not None)
    minutes = replace(minutes, items=[item for item in minutes.items if minutes.changes(item)], partial=False)
    post = paste_post(minutes, [_tally(tally), *paste.notes])
    return Reply(post, "minutes", mode="model" if minutes.mode == "model" else "rules")


def _first_pasted(run: Run, text: str, now: datetime) -> datetime:
    """Lines without a date are dated by the clock, and would be new lines if pasted again tomorrow."""
    key = f"pasted:{run.group.id}:{digest(_body(text))}"
    with run.app.db.write() as session:
        first = shared.get(session, key, run.app.clock()) or {"time": now.isoformat()}
        shared.put(session, key, first, group_id=run.group.id, expires=run.app.clock() + HORIZON)
    return datetime.fromisoformat(first["time"])


def _tally(tally: intake.Tally) -> str:
    if not tally.new:
        return "这些消息之前都已记过，没有重复记录。"
    return f"已存入{tally.new}条消息" + (f"，另有{tally.known}条之前已记过。" if tally.known else "。")
