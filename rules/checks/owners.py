"""Whether the messages make a member the owner of a task."""

import re
from enum import IntEnum

from rules.checks import cues
from rules.checks.claims import Claim, Unfounded
from rules.checks.scene import Ground, Scene
from rules.checks.wording import said, sentence
from rules.ledger import Action
from rules.messages import Message, in_order

_OBJECT_OF = re.compile(r"(?:[给发报找跟和同向帮陪替等问催约]|联系|通知|告诉|抄送|提醒|配合|协助)\s?$")
_HANDS_TO = re.compile(r"(?:[转交派分留]给|[转交]由|改由|换成?)\s?$")


class Tie(IntEnum):
    """How closely the messages tie a member to a task."""

    NONE = 0
    PRESENT = 1
    """Took part in the exchange, or is named in it in some other role."""
    LIKELY = 2
    """Answered the request, or reports on the work."""
    PLAIN = 3
    """Was addressed, or took it on."""


def check_owner(claim: Claim, ground: Ground, scene: Scene) -> int | None:
    """The owner that the claim names, unless the messages point elsewhere."""
    if not claim.owner:
        return None
    ties = _ties(ground, scene)
    if claim.action is Action.REASSIGNED and cues.DID_IT.search(ground.clause):
        ties[ground.quoted.author] = Tie.PLAIN
    candidates = sorted(claim.owners, key=lambda member: -ties.get(member, Tie.NONE))
    tie = ties.get(candidates[0], Tie.NONE) if candidates else Tie.NONE
    if tie is Tie.NONE:
        ground.repairs.append(f"lost its owner, because {claim.owner} neither took it on nor was asked to")
        return None
    if len(candidates) > 1 and ties.get(candidates[1]) is tie:
        ground.doubt(f"several members are called {claim.owner}")
        return None
    if _refuses(candidates[0], ground, scene):
        raise Unfounded(f"{claim.owner} refused it")
    if tie is Tie.PRESENT and max(ties.values()) > Tie.PRESENT:
        ground.doubt(f"the messages point to another owner than {claim.owner}")
    return candidates[0]


def _ties(ground: Ground, scene: Scene) -> dict[int, Tie]:
    ties: dict[int, Tie] = {}

    def tie(member: int, strength: Tie) -> None:
        ties[member] = max(strength, ties.get(member, Tie.NONE))

    opener = ground.cited[0]
    listed = _names_in_entry(ground, scene)
    for message in ground.cited:
        start, end = sentence(message, ground.place) if listed and message == ground.quoted else (0, len(message.text))
        text = said(message)[start:end]
        named = _named(message, start, end, scene)
        if message.author != opener.author and opener.author in named and cues.OPENS_WITH_YES.match(text):
            named[opener.author] = Tie.PRESENT  # 好的王总
        for member, strength in named.items():
            tie(member, strength)
        addresses = Tie.PLAIN in named.values()
        promises = cues.PROMISES.search(text) and not (addresses and cues.REFUSES.search(text))
        if promises or cues.TOOK_OVER.search(text):
            tie(message.author, Tie.PLAIN)
        elif cues.REQUESTS.search(text) and (message.author == opener.author or addresses):
            target = scene.replied_to(message)
            if target and not addresses:
                tie(target.author, Tie.LIKELY)
        elif addresses or (listed and message != ground.quoted):
            tie(message.author, Tie.PRESENT)
        elif message.author != opener.author or not ties or _takes_an_order(message, ground):
            tie(message.author, Tie.LIKELY)
    if Tie.PLAIN not in ties.values():  # 你来弄, or a 好的 that the model left uncited
        for message in scene.around(ground.cited):
            if all(message.author != cited.author for cited in ground.cited):
                tie(message.author, Tie.PRESENT)
    for message in scene.around(ground.cited, before=0):
        if cues.PROMISES.search(said(message)) and scene.terms(message.text) & scene.terms(ground.sentence):
            tie(message.author, Tie.PRESENT)
    return ties


def _takes_an_order(message: Message, ground: Ground) -> bool:
    """A 好的 from whoever raised the matter accepts it, unless it approves somebody's offer."""
    others = [said(other) for other in ground.cited[: ground.cited.index(message)] if other.author != message.author]
    offered = any(cue.search(text) for cue in (cues.PROMISES, cues.AGREES, cues.MAY_ASK) for text in others)
    return bool(others) and not offered and cues.ACKNOWLEDGES.fullmatch(said(message)) is not None


def _names_in_entry(ground: Ground, scene: Scene) -> bool:
    """Whether the quote is one entry of a message that hands out several tasks, and names its own people."""
    start, end = sentence(ground.quoted, ground.place)
    whole = _named(ground.quoted, 0, len(ground.quoted.text), scene)
    entry = _named(ground.quoted, start, end, scene)
    has_a_doer = Tie.PLAIN in entry.values() or cues.TAKES_ON.search(ground.sentence) is not None
    return has_a_doer and entry.keys() != whole.keys()


def _named(message: Message, start: int, end: int, scene: Scene) -> dict[int, Tie]:
    """The others whom this part of a message names: as the one to act, or only as whom the work is for."""
    text = said(message)
    whole = (start, end) == (0, len(text))
    named = dict.fromkeys(message.mentions if whole else (), Tie.PLAIN)
    for naming in scene.namings(message):
        if start <= naming.start < end:
            before = text[max(0, naming.start - 4) : naming.start]
            recipient = _OBJECT_OF.search(before) and not _HANDS_TO.search(before) and not naming.at
            for member in naming.members:
                named[member.id] = max(named.get(member.id, Tie.NONE), Tie.PRESENT if recipient else Tie.PLAIN)
    return {member: tie for member, tie in named.items() if member != message.author or not whole}


def _refuses(owner: int, ground: Ground, scene: Scene) -> bool:
    """Whether the owner's only answer was no, with no other offer and nobody insisting."""
    if ground.quoted.author == owner:
        return False
    following = sorted({*ground.replies, *scene.around([ground.quoted], before=0, after=1)}, key=in_order)
    answers = [said(m) for m in following if m.author == owner and in_order(m) > in_order(ground.quoted)]
    insisted = ground.cited[-1] != ground.quoted and ground.cited[-1].author != owner
    offer = re.compile(rf"{cues.AGREES.pattern}|[给交]|出(?![差去门])|才能|最快|尽量|试试")
    return (
        bool(answers)
        and not insisted
        and all(cues.REFUSES.search(answer) and not offer.search(cues.REFUSES.sub("", answer)) for answer in answers)
    )
