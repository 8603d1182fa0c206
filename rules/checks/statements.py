"""Checking the wording of an item, an answer or a topic."""

import re
from dataclasses import replace

from rules.checks import cues
from rules.checks.claims import Claim, TopicClaim, Unfounded
from rules.checks.facts import unsupported
from rules.checks.scene import Ground, Scene
from rules.checks.wording import coverage, locate, own_words, said, with_terms, without_reasons
from rules.ledger import Item, Kind, Origin, Topic
from rules.messages import Message
from rules.times import find_times

_MARKS = {
    Kind.TODO: cues.MAY_ASSIGN,
    Kind.DECISION: cues.MAY_DECIDE,
    Kind.CONFLICT: cues.MAY_CLASH,
    Kind.QUESTION: cues.MAY_ASK,
}
_SMALL_TALK_CHARS = 24
_MAX_SIDES = 2
_TOPIC_COVERAGE = 0.35
_QUESTION_COVERAGE = 0.25
_REMARK_COVERAGE = 0.2
_REPORTING = re.compile("通报|通知|告知|表示|提醒|反映|报告|要求|注意|可能|影响")
_TITLE = re.compile("《[^《》]{1,40}》")
_FORMERLY = re.compile(r"(?:台账|此前|之前|先前|原先)(?:的?(?:结论|待办|记录)|[中里])?|(?=原定)")


def check_item(kind: Kind, claim: Claim, ground: Ground, scene: Scene, *, alone: bool) -> str:
    """The wording of a new item. `alone` says that no other claim rests on the same message."""
    if not claim.text:
        raise Unfounded("it has no text")
    if cues.JOKES.search(said(ground.quoted)) and not ground.replies:
        ground.doubt("the message is marked as a joke")
    if kind is Kind.CONFLICT:
        claim = replace(claim, text=_with_both_sides(claim.text, ground, scene))
    if len(ground.cited) == 1 and not _could_be(kind, ground.quoted, scene) and not _restates(claim, ground, scene):
        raise Unfounded(f"nothing in the message reads as a {kind}")
    if kind is Kind.DECISION:
        _check_decided(ground)
    if not scene.says(claim.text, ground.cited) and not (kind is Kind.TODO and _says_object(claim, ground, scene)):
        # Dialect or English put into standard Chinese shares few words with its source.
        translated = kind is Kind.QUESTION and alone
        embellished = kind is Kind.TODO and len(scene.terms(claim.text) & scene.terms(ground.sentence)) > 1
        if not (translated or embellished) or ground.doubtful:
            raise Unfounded("the cited messages do not say this")
        exchange = [*ground.cited, *scene.around(ground.cited, after=0)]  # a short question leaves out its subject
        if embellished or coverage(claim.text, exchange, scene.roster) < _QUESTION_COVERAGE:
            ground.repairs.append("uses the speaker's own words, because its wording is not theirs")
            return own_words(ground.quoted, ground.place)
    if kind is Kind.QUESTION:  # its evidence is the list of who asked, so nothing may be added to it
        return _checked(claim.text, unsupported(claim.text, ground.cited, scene.roster), ground, scene, kind)
    borrowed, missing = scene.support(claim.text, ground.cited)
    if not missing:
        ground.cite(borrowed)
    return _checked(claim.text, missing, ground, scene, kind)


def _with_both_sides(text: str, ground: Ground, scene: Scene) -> str:
    """A conflict with the ledger cites only the new message: cite the item's too, and say whose word that was."""
    named = {member.id for naming in scene.roster.find(text) for member in naming.members}
    if len(named & {message.author for message in ground.cited}) >= _MAX_SIDES:
        return text
    other = scene.other_side(text, ground.cited) if all(map(scene.unread, ground.cited)) else None
    if other is None:
        return text
    ground.cite([other])
    if other.author in named:
        return text
    name = scene.roster.name(other.author) or other.sender
    credited, found = _FORMERLY.subn(lambda match: f"{name}此前" if match[0] else name, text, count=1)
    return credited if found else f"{text}（此前的说法来自{name}）"


def _restates(claim: Claim, ground: Ground, scene: Scene) -> bool:
    """Terse talk has no cue words. A model that spells it out has read it, unlike one that copies it."""
    copied = locate(claim.text, ground.quoted, exact=True) is not None
    return not copied and coverage(claim.text, ground.cited, scene.roster) >= 0.6


def _says_object(claim: Claim, ground: Ground, scene: Scene) -> bool:
    """A task opens with a verb of the writer's choosing, so what follows it is enough."""
    rest = _TITLE.sub(" ", claim.text[2:])  # a title may have been taken from the talk before
    return bool(scene.terms(rest)) and coverage(rest, ground.cited, scene.roster) >= 0.6


def _could_be(kind: Kind, message: Message, scene: Scene) -> bool:
    """A weak model lists small talk word for word, which no check of facts would notice."""
    specific = (
        len(message.text) >= _SMALL_TALK_CHARS or scene.namings(message) or find_times(message.text, message.time)
    )
    return _MARKS[kind].search(said(message)) is not None or (kind is not Kind.QUESTION and bool(specific))


def is_sound(text: str, item: Item, ground: Ground, scene: Scene) -> bool:
    """Whether a new wording of an item stays within the cited messages and the item's own."""
    sources = [*ground.cited, *scene.history(item)]
    return bool(text) and scene.says(text, sources) and not unsupported(text, sources, scene.roster)


def check_remark(text: str, item: Item, ground: Ground, scene: Scene) -> str | None:
    """The sentences of a remark on a change whose facts are in the cited messages, or in the item's own.

    A remark puts talk into formal words (还在路上 becomes 仍在运送途中), so it is held to less wording than an item.
    """
    sources = [*ground.cited, *scene.history(item)]
    if not text or coverage(text, sources, scene.roster) < _REMARK_COVERAGE:
        return None
    borrowed, missing = scene.support(text, sources)
    if not missing:
        ground.cite(borrowed)
        return with_terms(text, scene.glossary, ground.cited)
    ground.repairs.append(f"lost part of its remark, because no cited message supports {_listed(missing)}")
    return (
        "".join(part for part in _sentences(text) if not unsupported(part, sources, scene.roster)).rstrip("；;。")
        or None
    )


def _sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[。；;])", text) if part.strip()]


def check_answer(text: str, ground: Ground, scene: Scene, asked: list[Message]) -> str:
    """The wording of an answer, which may repeat words of the question."""
    sources = [*ground.cited, *asked]
    if not text or coverage(text, sources, scene.roster) < 0.4:
        return own_words(ground.quoted)
    return _checked(text, unsupported(text, sources, scene.roster), ground, scene, None)


def _checked(text: str, missing: list[str], ground: Ground, scene: Scene, kind: Kind | None) -> str:
    if not missing:
        return with_terms(text, scene.glossary, ground.cited)
    bare = _without_background(text, missing, kind, ground)
    if kind is not Kind.CONFLICT and scene.terms(bare) and not unsupported(bare, ground.cited, scene.roster):
        ground.repairs.append(f"lost its background, because no cited message supports {_listed(missing)}")
        return with_terms(bare, scene.glossary, ground.cited)
    ground.repairs.append(f"uses the speaker's own words, because no cited message supports {_listed(missing)}")
    if kind is Kind.CONFLICT:
        firsts = {message.author: message for message in reversed(ground.cited)}
        sides = [message for message in ground.cited if message in firsts.values()][:_MAX_SIDES]
        return "；".join(f"{scene.roster.name(side.author) or side.sender}：{own_words(side)}" for side in sides)
    # The quote may be a mere 好的; the message that the text was made from says more.
    source = max([ground.quoted, *ground.cited], key=lambda m: len(scene.terms(text) & scene.terms(m.text)))
    return own_words(source, ground.place if source == ground.quoted else None)


def _without_background(text: str, missing: list[str], kind: Kind | None, ground: Ground) -> str:
    """Without its reasons. A todo or question also does without an unsupported date that only says which one."""
    bare = without_reasons(text)
    for fact in missing if kind in (Kind.TODO, Kind.QUESTION) else ():
        if find_times(fact, ground.cause.time):
            bare = re.sub(rf"(?<![在于到至从为])({re.escape(fact)})的?(?=\w\w)", "", bare)
    return bare


def _check_decided(ground: Ground) -> None:
    if ground.replies:
        return
    if cues.ASKS.search(ground.clause):
        raise Unfounded("the message only asks")
    if cues.UNDECIDED.search(ground.clause):
        ground.doubt("the message leaves it open")


def check_topic(claim: TopicClaim, scene: Scene, repairs: list[str]) -> Topic:
    """A topic without those of its sentences that hold an unsupported fact. It belongs to its last message's day."""
    cited = scene.usable(claim.cited)
    unread = [message for message in cited if scene.unread(message)]
    if not unread:
        raise Unfounded("it cites no unread message")
    summary = _REPORTING.sub(" ", claim.summary)
    if not claim.title or not (coverage(summary, cited, scene.roster) >= _TOPIC_COVERAGE or scene.says(summary, cited)):
        raise Unfounded("the cited messages do not say this")
    borrowed, _ = scene.support(f"{claim.title}。{claim.summary}", cited)
    sources = [*cited, *borrowed]
    sentences = _sentences(claim.summary)
    missing = [unsupported(text, sources, scene.roster) for text in (claim.title, *sentences)]
    sound = [part for part, facts in zip(sentences, missing[1:], strict=True) if not facts]
    fault = f"no cited message supports {_listed([fact for facts in missing for fact in facts])}"
    if missing[0] or not sound:
        raise Unfounded(fault)
    if len(sound) < len(sentences):
        repairs.append(f"lost a sentence, because {fault}")
    title, summary = (with_terms(text, scene.glossary, cited) for text in (claim.title, "".join(sound).rstrip("；;。")))
    start = next(message for message in unread if message.time.date() == unread[-1].time.date())
    return Topic(title, summary, start.time, tuple(dict.fromkeys(m.seq for m in (start, *sources))), Origin.MODEL)


def _listed(facts: list[str]) -> str:
    return ", ".join(f"“{fact}”" for fact in dict.fromkeys(facts))
