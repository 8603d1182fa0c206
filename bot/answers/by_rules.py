"""Answers made from the ledger and the best quotations, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.answers import wording
from bot.answers.evidence import Evidence
from bot.answers.wording import Writer
from bot.delivery.post import Line, Post, Section
from rules.extract.wording import shorten
from rules.ledger import Item, Kind, Status
from rules.messages import Message, in_order
from rules.query import choice
from rules.query.choice import Aim, Choice
from rules.query.ranking import Hit
from rules.routing import Route, wants_writing

MAX_STORY_ITEMS = 5
_ASK_BACK = "想问哪件事？带上关键词或待办编号再问我一次，比如“报价单发了没”。"
_CANNOT_WRITE = "没有模型可用，我不能代写或分析"


@dataclass(frozen=True)
class Written:
    post: Post
    status: Literal["ok", "not_found"]
    items: Sequence[Item] = ()


def write(writer: Writer, evidence: Evidence, route: Route, note: str) -> Written:
    """`note` closes the reply, and says that the rules made it."""
    if route is Route.MINUTES:
        return _story(writer, evidence, note)
    chosen = _choose(evidence, route)
    if not chosen.found:
        note = f"{_CANNOT_WRITE}。{note}" if _is_writing(evidence, route) else note
        return Written(not_found(writer, evidence, chosen, note), "not_found")
    if _is_writing(evidence, route):
        lines = [Line(f"{_CANNOT_WRITE}。群里相关的说法："), *(_quote(writer, hit, chosen) for hit in chosen.quotes)]
    else:
        lines = _lines(writer, evidence, chosen, latest_first=route is Route.PROGRESS)
    return Written(wording.fitted(lines, [Line(note)]), "ok", chosen.todos)


def not_found(writer: Writer, evidence: Evidence, chosen: Choice, note: str = "") -> Post:
    question = evidence.question
    searched = writer.searched(evidence.earlier, question)
    if question.number is not None:
        lines = [Line(f"没有找到 #{question.number} 这项待办。")]
    elif searched and (evidence.earlier or not question.is_bare):
        lines = [Line(f"群聊记录里没有找到答案（搜了{searched}）。")]
    else:
        lines = [Line(_ASK_BACK)]
    if chosen.unanswered:
        lines.append(writer.quote(chosen.unanswered.message, "有人问过，没看到答复："))
    lines += [writer.quote(hit.message, "可能有关：") for hit in chosen.nearest]
    return wording.fitted(lines, [Line(text) for text in (evidence.partial and wording.PARTIAL, note) if text])


def _is_writing(evidence: Evidence, route: Route) -> bool:
    return route is Route.OPEN and wants_writing(evidence.question.text)


def _choose(evidence: Evidence, route: Route) -> Choice:
    stands = route is Route.PROGRESS or evidence.question.number is not None
    aim = Aim.DRAFT if _is_writing(evidence, route) else Aim.STATE if stands else Aim.FACT
    following = choice.choose(evidence.following, evidence.pool, aim) if evidence.following else Choice()
    if evidence.question.is_bare or (following.found and evidence.question.subjectless):
        return following
    alone = choice.choose(evidence.alone, evidence.pool, aim)
    return following if following.found and following.certainty >= alone.certainty - 0.15 else alone


def _lines(writer: Writer, evidence: Evidence, chosen: Choice, *, latest_first: bool) -> list[Line]:
    quotes = list(chosen.quotes)
    states = [writer.state(item) for item in chosen.todos]
    if chosen.conflict:
        sides = _sides(evidence, chosen.conflict)
        others = [hit for hit in quotes if hit.message not in sides and not _restates(hit, chosen)]
        dispute = [Line("说法对不上，还没有定论："), *(writer.quote(side) for side in sides)]
        return [*dispute, *states, *(_quote(writer, hit, chosen) for hit in others[:2])]
    if not quotes:
        return states
    first = quotes[0]
    later = [hit for hit in quotes if latest_first and in_order(hit.message) > in_order(first.message)]
    since = [_quote(writer, hit, chosen, "随后：") for hit in later]
    rest = [_quote(writer, hit, chosen) for hit in quotes[1:] if hit not in later]
    current = latest_first and states and not chosen.decided and chosen.todos[0].touched >= first.message.time
    if states and evidence.question.subjectless and evidence.question.want in ("person", "time"):
        return [*states, _quote(writer, first, chosen), *[*since, *rest][:1]]
    if current:
        return [*states, _quote(writer, first, chosen), *since, *rest]
    if chosen.revised:
        since = [_quote(writer, chosen.revised, chosen, "此前的说法："), *since]
    lead = "结论：" if chosen.decided else "最新：" if latest_first else ""
    return [_quote(writer, first, chosen, lead), *since, *states, *rest]


def _restates(hit: Hit, chosen: Choice) -> bool:
    """Whether it only insists on a side of the conflict."""
    return chosen.conflict is not None and hit.seq in chosen.conflict.evidence and "dropped" not in hit.marks


def _quote(writer: Writer, hit: Hit, chosen: Choice, lead: str = "· ") -> Line:
    basis = chosen.bases.get(hit.seq)
    shown = basis and any(other and other.seq == basis.seq for other in (*chosen.quotes, chosen.revised))
    return writer.quote(hit.message, lead, None if shown else basis)


def _sides(evidence: Evidence, conflict: Item) -> list[Message]:
    """What each party to a conflict said first."""
    sides: dict[int, Message] = {}
    said = [evidence.pool.messages[seq] for seq in conflict.evidence if seq in evidence.pool.messages]
    for message in sorted(said, key=lambda message: message.time):
        sides.setdefault(message.author, message)
    return list(sides.values())[:3]


def _story(writer: Writer, evidence: Evidence, note: str) -> Written:
    ranking = evidence.alone
    told = choice.choose_story(ranking, evidence.pool)
    if not told:
        return Written(not_found(writer, evidence, Choice(), note), "not_found")
    seqs = {hit.seq for hit in told}
    items = [
        hit.item for hit in ranking.items if hit.own >= choice.NEAR or not seqs.isdisjoint(hit.item.created.evidence)
    ]

    def standing(kind: Kind) -> list[Line]:
        found = [item for item in items if item.kind is kind and item.status is Status.OPEN][:MAX_STORY_ITEMS]
        return [Line(f"· {shorten(item.text, 100)}", item.evidence) for item in found]

    todos = [item for item in items if item.kind is Kind.TODO][:MAX_STORY_ITEMS]
    states = [writer.state(item) for item in sorted(todos, key=lambda item: item.number)]
    sections = [
        Section("待确认", standing(Kind.CONFLICT)),
        Section("结论", standing(Kind.DECISION)),
        Section("经过", [writer.quote(hit.message) for hit in told]),
        Section("待办", [Line(f"· {line.text}", line.evidence, item=line.item) for line in states]),
        Section(None, [Line(text) for text in (evidence.partial and wording.PARTIAL, note) if text]),
    ]
    title = f"关于{writer.searched(evidence.question)}的讨论"
    return Written(Post(title, [section for section in sections if section.lines]), "ok", todos)
