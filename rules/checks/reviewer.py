"""Turning a model's claims into ledger steps.

A true item with one bad field loses that field or falls back to the speaker's own words, a doubtful change is marked,
and a claim with no support is dropped. Each repair leaves a warning.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rules.checks import changes, cues
from rules.checks.claims import Claim, TopicClaim, Unfounded
from rules.checks.deadlines import check_due
from rules.checks.owners import check_owner
from rules.checks.scene import Ground, Scene
from rules.checks.statements import check_answer, check_item, check_remark, check_topic, is_sound
from rules.checks.wording import coverage, said
from rules.duplicates import same
from rules.ledger import Action, Due, Item, Key, Kind, Numbering, Origin, Status, Step, advance, start
from rules.messages import in_order
from rules.reading import Findings, Reading
from rules.script import plain

MAX_TOPICS_A_DAY = 6

_CLOSINGS = {
    Kind.TODO: {Action.DONE: Action.DONE, Action.CANCELLED: Action.CANCELLED, Action.OVERTURNED: Action.CANCELLED},
    Kind.DECISION: dict.fromkeys((Action.OVERTURNED, Action.CANCELLED), Action.OVERTURNED),
    Kind.CONFLICT: dict.fromkeys((Action.SETTLED, Action.DONE, Action.CANCELLED), Action.SETTLED),
    Kind.QUESTION: dict.fromkeys((Action.ANSWERED, Action.DONE, Action.SETTLED), Action.ANSWERED),
}
"""How each kind of item closes, and the near misses that plainly mean the same."""
_ONLY_FOR = {Action.DUE_MOVED: Kind.TODO, Action.REASSIGNED: Kind.TODO, Action.ASKED: Kind.QUESTION}
_FOR_ALL = (Action.NOTED, Action.REWORDED, Action.REOPENED)


def review(reading: Reading, claims: Sequence[Claim], topics: Sequence[TopicClaim]) -> Findings:
    """The steps and topics that the messages support."""
    reviewer = _Reviewer(reading)
    reviewer.read(claims)
    for topic in topics:
        reviewer.add_topic(topic)
    return reviewer.findings


class _Reviewer:
    def __init__(self, reading: Reading) -> None:
        self.findings = Findings()
        self._scene = Scene(reading)
        self._numbering = Numbering(reading.highest)
        self._items = {item.key: item for item in reading.items}
        self._shown = frozenset(self._items)
        self._provisional = set(reading.provisional & self._shown)
        """Those that no claim has spoken for yet."""
        self._named: dict[str, list[Key]] = {}
        self._causes: Counter[int] = Counter()

    def read(self, claims: Sequence[Claim]) -> None:
        grounded = []
        for claim in claims:
            try:
                if claim.action is Action.WITHDRAWN:
                    self._withdraw(claim)
                else:
                    grounded.append((claim, self._scene.ground(claim)))
            except Unfounded as reason:
                self._warn(claim, f"dropped, because {reason}")
        grounded.sort(key=lambda pair: (in_order(pair[1].cause), pair[0].action is not Action.CREATED))
        self._causes.update(ground.cause.seq for _, ground in grounded)
        heirs = self._match_provisional(grounded)
        postponed = []
        for place, (claim, ground) in enumerate(grounded):
            if claim.action is Action.CREATED or self._targets(claim):
                self._apply(claim, ground, heirs.get(place))
            else:  # its item may be created by a later message, as when a task is quoted by its acceptance
                postponed.append((claim, ground))
        for claim, ground in postponed:
            self._apply(claim, ground, None)

    def add_topic(self, claim: TopicClaim) -> None:
        repairs: list[str] = []
        try:
            topic = check_topic(claim, self._scene, repairs)
            of_the_day = [other for other in self.findings.topics if other.time.date() == topic.time.date()]
            if len(of_the_day) >= MAX_TOPICS_A_DAY or any(other.summary == topic.summary for other in of_the_day):
                raise Unfounded("the day already has it, or has enough topics")
            self.findings.topics.append(topic)
        except Unfounded as reason:
            repairs = [f"dropped, because {reason}"]
        self.findings.warnings += [f"Topic “{claim.title}”: {repair}." for repair in repairs]

    def _apply(self, claim: Claim, ground: Ground, provisional: Key | None) -> None:
        try:
            if claim.kind:
                self._create(claim.kind, claim, ground, provisional)
            else:
                self._change(self._target(claim, ground), claim, ground)
        except Unfounded as reason:
            ground.repairs = [f"dropped, because {reason}"]
        for repair in ground.repairs:
            self._warn(claim, repair)

    def _withdraw(self, claim: Claim) -> None:
        if claim.key is None or claim.key not in self._provisional:
            raise Unfounded("only a provisional item can be withdrawn")
        self._provisional.remove(claim.key)
        created = self._items[claim.key].created
        self._record(Step(claim.key, Action.WITHDRAWN, created.time, created.evidence, Origin.MODEL))

    def _match_provisional(self, grounded: list[tuple[Claim, Ground]]) -> dict[int, Key]:
        """For each new item that the rules had found too, its key. The likeliest pairs are made first."""
        pairs = []
        for place, (claim, ground) in enumerate(grounded):
            for key in (key for key in self._provisional if key.kind is claim.kind):
                item = self._items[key]
                shared = len(self._scene.terms(claim.text) & self._scene.terms(item.text))
                same_owner = item.owner in claim.owners
                another_task = item.owner is not None and claim.owners and not same_owner and not shared
                if claim.key == key or (set(ground.evidence) & set(item.evidence) and not another_task):
                    pairs.append(((claim.key == key, shared + 2 * same_owner, -place, -key.number), place, key))
        heirs: dict[int, Key] = {}
        for _, place, key in sorted(pairs, reverse=True):
            if place not in heirs and key in self._provisional:
                heirs[place] = key
                self._provisional.remove(key)
        return heirs

    def _create(self, kind: Kind, claim: Claim, ground: Ground, provisional: Key | None) -> None:
        askers = self._split_askers(ground) if kind is Kind.QUESTION else []
        owner = check_owner(claim, ground, self._scene) if kind is Kind.TODO else None
        due = check_due(claim, ground, self._scene) if kind is Kind.TODO else None
        text = check_item(kind, claim, ground, self._scene, alone=self._causes[ground.cause.seq] == 1)
        earlier = None if provisional else self._repeated(kind, text, owner, ground)
        if earlier is None:
            key = provisional or self._numbering.next(kind)
            self._record(replace(_step(key, Action.CREATED, ground), text=text, owner=owner, due=due))
        elif earlier.status is Status.WITHDRAWN:
            raise Unfounded("that item was rejected")
        else:
            key = earlier.key
            ground.repairs.append(f"repeats {kind} {key.number}, and was added to it")
            if _differs(due, earlier.due):
                self._record(replace(_step(key, Action.DUE_MOVED, ground), due=due))
            else:
                self._record(_step(key, Action.ASKED if kind is Kind.QUESTION else Action.NOTED, ground))
        for asker in askers:
            self._record(_step(key, Action.ASKED, asker))
        self._named.setdefault(claim.name, []).append(key)

    def _repeated(self, kind: Kind, text: str, owner: int | None, ground: Ground) -> Item | None:
        for item in self._items.values():
            if item.kind is kind and item.status in (Status.OPEN, Status.ANSWERED, Status.WITHDRAWN):
                rejected = item.status is Status.WITHDRAWN
                if rejected and item.last(Action.WITHDRAWN) in self.findings.steps:
                    continue  # the model may drop a provisional item and write it afresh
                reworded = bool(set(ground.evidence) & set(item.evidence)) and bool(
                    self._scene.terms(text) & self._scene.terms(item.text)
                )
                if owner in (item.owner, None) and (same(text, item.text) or (rejected and reworded)):
                    return item
        return None

    def _split_askers(self, ground: Ground) -> list[Ground]:
        """Leave the first asker's messages in the ground, and return one for each other asker."""
        asking = [
            message
            for message in ground.cited
            if self._scene.unread(message) and (message == ground.cause or cues.MAY_ASK.search(said(message)))
        ]
        firsts = {(message.author, message.time.date()): message for message in reversed(asking)}
        first, *others = sorted(firsts.values(), key=in_order)
        ground.cause = first
        ground.cited = [m for m in ground.cited if m.author == first.author and m not in others]
        if ground.quoted not in ground.cited:
            ground.quoted, ground.place = first, (0, len(first.text))
        return [Ground([other], other, other, (0, len(other.text))) for other in others]

    def _targets(self, claim: Claim) -> list[Item]:
        keys = [claim.key] if claim.key and claim.key in self._shown else self._named.get(claim.name, [])
        return [self._items[key] for key in keys if claim.name]

    def _target(self, claim: Claim, ground: Ground) -> Item:
        """The item meant. One id can stand for a task given to several, of whom the speaker means their own."""
        items = self._targets(claim)
        if not items:
            raise Unfounded("there is no such item")
        item = next((item for item in items if item.owner == ground.quoted.author), items[-1])
        if item.status is Status.WITHDRAWN:
            raise Unfounded("that item was rejected")
        return item

    def _change(self, item: Item, claim: Claim, ground: Ground) -> None:
        action = _CLOSINGS[item.kind].get(claim.action, claim.action)
        if action not in (*_FOR_ALL, *_CLOSINGS[item.kind].values()) and _ONLY_FOR.get(action) is not item.kind:
            raise Unfounded(f"that cannot happen to a {item.kind}")
        if item.status.value == action.value and action is not Action.ANSWERED:
            action = Action.NOTED
        match action:
            case Action.ASKED:
                others = self._split_askers(ground)
                worded = is_sound(claim.text, item, ground, self._scene)
                self._record(replace(_step(item.key, action, ground), text=claim.text if worded else None))
                for asker in others:
                    self._record(_step(item.key, action, asker))
            case Action.DUE_MOVED:
                self._move(item, claim, ground)
            case Action.REASSIGNED:
                self._reassign(item, claim, ground)
            case _:
                text = self._check(action, item, claim, ground)
                self._record(replace(_step(item.key, action, ground), text=text))

    def _check(self, action: Action, item: Item, claim: Claim, ground: Ground) -> str | None:
        """Check a change of state or wording, and return the text that its step carries."""
        scene = self._scene
        match action:
            case Action.DONE:
                changes.check_done(item, ground, scene, self._items.values())
            case Action.CANCELLED:
                changes.check_cancelled(item, ground, scene)
            case Action.ANSWERED:
                ground.cited = [m for m in ground.cited if m.seq not in item.asked or m == ground.quoted]
                if ground.cause.seq in item.asked:
                    raise Unfounded("it quotes the question")
                return check_answer(claim.text, ground, scene, scene.history(item))
            case Action.REWORDED:
                changes.check_subject(item, ground, scene)
                if not is_sound(claim.text, item, ground, scene):
                    raise Unfounded("the cited messages do not support the new wording")
                return claim.text
            case Action.NOTED:
                if not changes.is_about(item, ground, scene) and not _touches(item, ground, scene):
                    raise Unfounded("the messages do not mention this item")
            case _:
                changes.check_subject(item, ground, scene)
                changes.check_agreed(ground, scene)
        return check_remark(claim.text, item, ground, scene)

    def _move(self, item: Item, claim: Claim, ground: Ground) -> None:
        due = check_due(claim, ground, self._scene, item.due)
        if due is None and (claim.due or not cues.LIFTS_DEADLINE.search(ground.sentence)):
            raise Unfounded("the cited messages do not give that deadline")
        changes.check_subject(item, ground, self._scene)
        changes.check_agreed(ground, self._scene)
        unchanged = due and item.due and due.day and due.iso == item.due.iso
        reason = check_remark(claim.text, item, ground, self._scene)
        move = replace(_step(item.key, Action.DUE_MOVED, ground), due=due, text=reason)
        self._record(_step(item.key, Action.NOTED, ground) if unchanged else move)

    def _reassign(self, item: Item, claim: Claim, ground: Ground) -> None:
        owner = check_owner(claim, ground, self._scene)
        if owner is None and (claim.owner or all(message.author != item.owner for message in ground.cited)):
            raise Unfounded("the cited messages do not give it that owner")
        changes.check_subject(item, ground, self._scene)
        reason = check_remark(claim.text, item, ground, self._scene)
        handover = replace(_step(item.key, Action.REASSIGNED, ground), owner=owner, text=reason)
        self._record(_step(item.key, Action.NOTED, ground) if owner == item.owner else handover)
        due = check_due(claim, ground, self._scene, item.due)
        if _differs(due, item.due):
            self._record(replace(_step(item.key, Action.DUE_MOVED, ground), due=due))

    def _record(self, step: Step) -> None:
        if step not in self.findings.steps:
            self.findings.steps.append(step)
            self._items[step.key] = (
                start(step) if step.action is Action.CREATED else advance(self._items[step.key], step)
            )

    def _warn(self, claim: Claim, repair: str) -> None:
        subject = f"New {claim.kind} “{claim.text}”" if claim.kind else f"{claim.name} {claim.action}"
        self.findings.warnings.append(f"{subject}: {repair}.")


def _step(key: Key, action: Action, ground: Ground) -> Step:
    cause = ground.cause
    return Step(key, action, cause.time, ground.evidence, Origin.MODEL, by=cause.author, doubtful=ground.doubtful)


def _differs(due: Due | None, current: Due | None) -> bool:
    """Whether a deadline replaces the current one: another day, or a wait for something in place of a day."""
    if due is None or (due.day is None and not cues.CONDITIONAL.search(plain(due.text))):
        return False
    return current is None or due.iso != current.iso


def _touches(item: Item, ground: Ground, scene: Scene) -> bool:
    """A note changes nothing, so any tie to the item will do."""
    involved = (item.owner, *(step.by for step in item.steps))
    if any(message.seq in item.evidence for message in scene.around(ground.cited, after=0)):
        return True
    return any(m.author in involved for m in ground.cited) or coverage(item.text, ground.cited, scene.roster) > 0
