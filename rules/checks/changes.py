"""Whether the quoted words really report a change to an item, and do not ask about it, deny it or promise it."""

import re
from collections.abc import Iterable

from rules.checks import cues
from rules.checks.claims import Unfounded
from rules.checks.facts import LINK
from rules.checks.scene import Ground, Scene
from rules.checks.wording import clause, clauses, coverage, said, share
from rules.ledger import Item, Kind, Status
from rules.messages import Message, in_order
from rules.script import plain
from rules.times import find_times

_BARE_REPORT_TERMS = 6
_QUOTATION = re.compile(r"“[^“”\n]{1,60}”|「[^「」\n]{1,60}」|《[^《》\n]{1,60}》")
_REACH = 4
"""How far from the quote a 还没 or a 吗 still bears on it, in voice-typed text with no punctuation."""


def check_done(item: Item, ground: Ground, scene: Scene, items: Iterable[Item]) -> None:
    _cite_the_report(item, ground, scene)
    words = _near(ground)
    text = _unquoted(ground)
    reports = [said(message) for message in ground.cited if scene.unread(message)]
    if all(cues.ACKNOWLEDGES.fullmatch(report) for report in reports):
        raise Unfounded("the message only acknowledges")
    if ground.cause.seq in item.created.evidence and not cues.FINISHES.search(words):
        raise Unfounded("the message is the one that set the task")
    if not any(map(_reports, clauses(words))):  # 发了，看下行不行？ is a report, whatever follows it
        _refute(words, ground)
    if cues.HEDGES.search(words if ground.quoted.author == item.owner else ground.sentence):
        ground.doubt("the report is hedged")
    elif any(_holds_back(part, item, ground, scene) for part in clauses(text)):
        ground.doubt("part of the work remains")
    _check_finisher(item, ground, scene, reports)
    _check_rivals(item, ground, scene, items)


def _cite_the_report(item: Item, ground: Ground, scene: Scene) -> None:
    """The model may cite the thanks or the afterthought, and leave out the report just before it."""
    if is_about(item, ground, scene) or ground.quoted.author not in (item.owner, *(step.by for step in item.steps)):
        return
    for message in scene.around([ground.quoted], before=1, after=0):
        on_it = message.author == item.owner and scene.terms(item.text) & scene.terms(message.text)
        if scene.unread(message) and on_it and any(map(_reports, clauses(said(message)))):
            ground.cite([message])


def _reports(part: str) -> bool:
    vetoes = (cues.ASKS, cues.UNFINISHED, cues.INTENDS)
    return cues.FINISHES.search(part) is not None and not any(veto.search(part) for veto in vetoes)


def _refute(words: str, ground: Ground) -> None:
    if cues.ASKS.search(words):
        if any(map(_confirms, ground.replies)):
            return
        raise Unfounded("the message is a question")
    if cues.UNFINISHED.search(words):
        raise Unfounded("the message says that it is not finished")
    if _lies_ahead(words, ground):
        raise Unfounded("the message is about work still to come")


def _check_finisher(item: Item, ground: Ground, scene: Scene, reports: list[str]) -> None:
    by_owner = any(message.author == item.owner for message in ground.cited)
    plainly = any(cues.FINISHES.search(report) for report in reports)
    pointed = _follows(item, ground, scene) or _names_owner(item, ground, scene)
    if is_about(item, ground, scene):
        if not any(cues.MAY_FINISH.search(report) for report in reports) and not _hands_in(item, ground):
            ground.doubt("nothing in the message says that it is finished")
        elif not (by_owner or pointed or plainly or _witnesses(item, ground, scene)):
            ground.doubt("somebody else mentions the task, and does not plainly say that it is finished")
    elif not (by_owner or pointed) or not (plainly or (by_owner and _answers(item, ground, scene))):
        raise Unfounded("the message is not about this task")
    elif not pointed and _has_another_subject(item, ground, scene):
        ground.doubt("the message seems to be about something else")


def _has_another_subject(item: Item, ground: Ground, scene: Scene) -> bool:
    """An owner's bare 搞定了 or link can mean their task. A whole sentence with hardly a character of it does not."""
    words = scene.terms(LINK.sub("", ground.sentence))
    # In 尺量完了，… what follows the report is its result, which need share no word with the task.
    opens = _reports(ground.clause) and len(scene.terms(ground.clause)) < _REACH
    shared = coverage(item.text, ground.cited, scene.roster)
    return len(words) > _BARE_REPORT_TERMS and shared < 0.25 and not (opens and shared)


def _check_rivals(item: Item, ground: Ground, scene: Scene, items: Iterable[Item]) -> None:
    """二楼防水刷完了 shares words with the third floor's task too, but all of those and more with the second's."""
    words = scene.terms(ground.sentence)
    own = words & scene.terms(item.text)
    for other in items:
        live = other.status is Status.OPEN or ground.cause.seq in other.evidence
        if other.kind is Kind.TODO and other.key != item.key and live:
            theirs = words & scene.terms(other.text)
            stronger_claim = other.owner == ground.quoted.author or item.owner != ground.quoted.author
            if own < theirs and stronger_claim and other.created.time < ground.cause.time:
                ground.doubt("the message fits another task better")
                return


def check_cancelled(item: Item, ground: Ground, scene: Scene) -> None:
    if cues.KEEPS.search(_near(ground)):
        raise Unfounded("the message says that it goes ahead")
    check_subject(item, ground, scene)
    check_agreed(ground, scene)
    if not any(cues.CANCELS.search(said(message)) for message in ground.cited):
        ground.doubt("nothing in the messages calls it off")


def check_agreed(ground: Ground, scene: Scene) -> None:
    """A change that is only asked for needs somebody else's yes."""
    if not cues.ASKS.search(ground.sentence):
        return
    following = [m for m in scene.around([ground.quoted], before=0, after=2) if in_order(m) > in_order(ground.quoted)]
    replies = ground.replies or [message for message in following if message.author != ground.quoted.author]
    answers = [said(message) for message in replies]
    if answers and cues.REFUSES.search(answers[-1]) and not cues.AGREES.search(cues.REFUSES.sub("", answers[-1])):
        raise Unfounded("it was asked for and refused")
    if not ground.replies and not any(cues.AGREES.search(answer) for answer in answers):
        ground.doubt("it was asked for, and nobody has agreed")


def check_subject(item: Item, ground: Ground, scene: Scene) -> None:
    """The messages must be about the item, or at least come from someone who has to do with it."""
    involved = {item.owner, *(step.by for step in item.steps)}
    if is_about(item, ground, scene) or _follows(item, ground, scene) or _names_owner(item, ground, scene):
        return
    if not any(message.author in involved for message in ground.cited):
        ground.doubt("the messages do not mention this item")


def is_about(item: Item, ground: Ground, scene: Scene) -> bool:
    """Whether the cited messages share words with the item, or reply to one of its messages."""
    subject = scene.terms(item.text)
    for message in ground.cited:
        target = scene.replied_to(message)
        quoted = target.text if target else message.quote.text if message.quote else ""
        if message.reply_to in item.evidence or subject & (scene.terms(message.text) | scene.terms(quoted)):
            return True
        # Talk shortens names and turns phrases round, which keeps their characters and breaks their pairs.
        if len(message.text) > _REACH and share(message.text, plain(item.text), scene.roster) >= 0.5:
            return True
    return coverage(item.text, ground.cited, scene.roster) >= 0.6


def _follows(item: Item, ground: Ground, scene: Scene) -> bool:
    """Whether the talk just before was about the item."""
    subject = scene.terms(item.text)
    before = scene.around(ground.cited, before=2, after=0)
    return any(message.seq in item.evidence or subject & scene.terms(message.text) for message in before)


def _names_owner(item: Item, ground: Ground, scene: Scene) -> bool:
    namings = (naming for message in ground.cited for naming in scene.namings(message))
    return any(member.id == item.owner for naming in namings for member in naming.members)


def _unquoted(ground: Ground) -> str:
    """The message with its quotations blanked: a slogan's 还在 says nothing of the work on it."""
    return _QUOTATION.sub(lambda match: "…" * len(match[0]), said(ground.quoted))


def _near(ground: Ground) -> str:
    start, end = clause(ground.quoted, ground.place)
    text = _unquoted(ground)
    # A cut must not make a clause end where none does: the 么 of 怎么样 is no question mark.
    cut = "…" if ground.place[1] + _REACH < end else ""
    return text[max(start, ground.place[0] - _REACH) : min(end, ground.place[1] + _REACH)] + cut


def _confirms(reply: Message) -> bool:
    return any(map(_reports, clauses(said(reply)))) or not _looks_open(reply)


def _looks_open(message: Message) -> bool:
    """Whether anything in it asks, denies, promises or looks ahead."""
    signs = (cues.ASKS, cues.UNFINISHED, cues.INTENDS, cues.HEDGES, cues.REFUSES, cues.DENIES)
    return any(sign.search(said(message)) for sign in signs) or _names_a_time_ahead(message.text, message)


def _names_a_time_ahead(words: str, message: Message) -> bool:
    now = message.time
    return any(span.deadline or (span.day > now.date() and not span.last_day) for span in find_times(words, now))


def _hands_in(item: Item, ground: Ground) -> bool:
    """The owner's word on the task needs no 了: a measurement or a count, handed in, is the work itself."""
    own = [message for message in ground.cited if message.author == item.owner]
    return any(not _looks_open(m) or (m == ground.quoted and any(map(str.isdigit, m.text))) for m in own)


def _witnesses(item: Item, ground: Ground, scene: Scene) -> bool:
    """Whether the quoted clause puts the task's own words in the past, with no sign that work remains."""
    shared = scene.terms(item.text) & scene.terms(ground.clause)
    return len(shared) > 1 and cues.MAY_FINISH.search(ground.clause) is not None and not _looks_open(ground.quoted)


def _answers(item: Item, ground: Ground, scene: Scene) -> bool:
    """Whether it comes straight after somebody asked about the task, with no sign that work remains."""
    before = scene.around([ground.quoted], before=1, after=0)
    asked = any(cues.MAY_ASK.search(said(m)) and scene.terms(item.text) & scene.terms(m.text) for m in before)
    return asked and not _looks_open(ground.quoted)


def _lies_ahead(words: str, ground: Ground) -> bool:
    past = (part for part in clauses(words) if "了" in part)
    if any(not cues.INTENDS.search(part) for part in past) or said(ground.quoted).startswith("["):
        return False
    return _names_a_time_ahead(words, ground.quoted) or cues.INTENDS.search(words) is not None


def _holds_back(part: str, item: Item, ground: Ground, scene: Scene) -> bool:
    rest = cues.THE_REST.search(part)
    if rest and rest[0] not in plain(item.text):  # 剩下的也发了 finishes the task, and 剩下的明天发 does not
        fate = part[rest.end() :]
        waits = cues.UNFINISHED.search(fate) or cues.DENIES.search(fate) or _lies_ahead(fate, ground)
        return bool(waits) or not cues.MAY_FINISH.search(fate)
    # In voice-typed text a 了 is all that parts one statement from the next.
    pieces = re.split("(?<=了)", part)
    unfinished = any(cues.UNFINISHED.search(piece) and scene.terms(piece) & scene.terms(item.text) for piece in pieces)
    return unfinished or cues.PARTLY.search(part) is not None
