"""The one place where a person changes the ledger, whether from the chat or the console."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from bot import feedback
from bot.app import App
from bot.errors import UserError
from bot.groups import Group
from rules.ledger import Action, Due, Item, Key, Kind, Numbering, Origin, Status, Step, advance, start
from rules.members import Member
from storage import groups, ledger, members
from storage.database import Session

MAX_TEXT = 300
TOO_LONG = f"内容太长了，请精简到{MAX_TEXT}字以内。"
ACTIONS = {
    Kind.TODO: (
        Action.REWORDED,
        Action.DUE_MOVED,
        Action.REASSIGNED,
        Action.DONE,
        Action.REOPENED,
        Action.CANCELLED,
        Action.WITHDRAWN,
    ),
    Kind.DECISION: (Action.REWORDED, Action.WITHDRAWN, Action.REOPENED),
    Kind.CONFLICT: (Action.SETTLED, Action.WITHDRAWN, Action.REOPENED),
    Kind.QUESTION: (Action.ANSWERED, Action.WITHDRAWN, Action.REOPENED),
}
_KINDS = {Kind.TODO: "待办", Kind.DECISION: "结论", Kind.CONFLICT: "待确认事项", Kind.QUESTION: "问题"}
_STATES = {
    Status.OPEN: "本来就还在进行中",
    Status.DONE: "已经完成了",
    Status.CANCELLED: "已经取消了",
    Status.SETTLED: "已经确认过了",
    Status.WITHDRAWN: "已经移除了",
}


class EditError(UserError):
    """Nothing was changed. The text is Chinese, for the person who tried."""


class UnknownItemError(EditError):
    pass


class NotAllowedError(EditError):
    pass


class NoChangeError(EditError):
    """The item is like that already."""


@dataclass(frozen=True)
class Actor:
    """Who makes a change, as the platform or the sign-in identified them."""

    name: str
    member: int | None = None
    admin: bool = False
    via: feedback.Via = "chat"

    @classmethod
    def of(cls, member: Member, via: feedback.Via = "chat") -> "Actor":
        return cls(member.name, member.id, member.admin, via)

    @classmethod
    def administrator(cls, name: str = "管理员") -> "Actor":
        """Signed in to the console or the API, and no member of the group."""
        return cls(name, admin=True, via="console")


@dataclass(frozen=True)
class Change:
    before: Item | None
    """None for a new item."""
    after: Item
    step: Step


def edit(
    app: App,
    group: Group,
    actor: Actor,
    key: Key,
    action: Action,
    *,
    text: str | None = None,
    owner: int | None = None,
    due: Due | None = None,
) -> Change:
    """Take one of the kind's `ACTIONS` now. No `owner` or `due` removes it. Raises EditError."""
    with editing(app, group, actor) as editor:
        return editor.edit(key, action, text=text, owner=owner, due=due)


def add_todo(
    app: App, group: Group, actor: Actor, text: str, *, owner: int | None = None, due: Due | None = None
) -> Change:
    with editing(app, group, actor) as editor:
        return editor.add(Kind.TODO, text, owner=owner, due=due)


def hand_over(app: App, group: Group, actor: Actor, leaver: int, successor: int) -> list[Change]:
    with editing(app, group, actor) as editor:
        return editor.hand_over(leaver, successor)


@contextmanager
def editing(app: App, group: Group, actor: Actor) -> Iterator["Editor"]:
    """Several changes that are stored together, or not at all if an error leaves the block."""
    with app.db.write() as session:
        yield Editor(app, session, group, actor, group.now(app))


class Editor:
    """Makes changes in the caller's transaction. `evidence` is the message that asked for them, if one did."""

    def __init__(
        self, app: App, session: Session, group: Group, actor: Actor, now: datetime, evidence: Sequence[int] = ()
    ) -> None:
        self._app, self._session, self._group, self._actor = app, session, group, actor
        self._now, self._evidence = now, tuple(evidence)
        groups.get(session, group.id, lock=True)
        self._roster = members.roster(session, group)

    def item(self, key: Key) -> Item:
        item = ledger.items(self._session, self._group, [key], self._now).get(key)
        if item is None:
            raise UnknownItemError(f"没有 #{key.number} 这条{_KINDS[key.kind]}。")
        return item

    def add(self, kind: Kind, text: str, *, owner: int | None = None, due: Due | None = None) -> Change:
        """Any member may add a todo or a decision."""
        self._check_owner(owner)
        key = Numbering(ledger.highest(self._session, self._group)).next(kind)
        step = self._store(replace(self._step(key, Action.CREATED), text=_wording(text), owner=owner, due=due))
        return Change(None, start(step), step)

    def edit(
        self, key: Key, action: Action, *, text: str | None = None, owner: int | None = None, due: Due | None = None
    ) -> Change:
        item = self.item(key)
        if action not in ACTIONS[key.kind]:
            raise EditError(f"{_KINDS[key.kind]}不能这样修改。")
        step = replace(
            self._step(key, action),
            text=_wording(text or "") if text or action in (Action.REWORDED, Action.ANSWERED) else None,
            owner=owner if action is Action.REASSIGNED else None,
            due=due if action is Action.DUE_MOVED else None,
        )
        self._check_owner(step.owner)
        self._check_changes(item, step)
        if not self._may(item, step):
            raise NotAllowedError(self._refusal(item))
        step = self._store(step)
        self._judge(item, step, "wrong")
        return Change(item, advance(item, step), step)

    def confirm(self, key: Key, *, unchanged: bool = False) -> Change:
        """Settle what is marked 待确认: the item is real, or the doubted change did happen, unless `unchanged`."""
        item = self.item(key)
        doubt, step = item.doubt, self._step(key, Action.NOTED)
        if doubt is None:
            raise NoChangeError(f"{_label(item)}没有需要确认的地方。")
        if doubt.action is not Action.CREATED and not unchanged:
            step = replace(step, action=doubt.action, text=doubt.text, owner=doubt.owner, due=doubt.due)
        self._check_owner(step.owner)
        if not self._may(item, step):
            raise NotAllowedError(self._refusal(item))
        step = self._store(step)
        return Change(item, advance(item, step), step)

    def hand_over(self, leaver: int, successor: int) -> list[Change]:
        """Give a member's open todos to another: all of them, or none if the actor may not change one."""
        name = self._roster.name(leaver) or "这位成员"
        todos = [item for item in self.open_todos() if item.owner == leaver]
        if not todos:
            raise NoChangeError(f"{name}名下没有未完成的待办。")
        if not (self._actor.admin or all(self._actor.member in self._keepers(item) for item in todos)):
            raise NotAllowedError(f"只有{name}本人、这些待办的交办人或群管理员可以整体交接。")
        self._check_owner(successor)
        steps = [replace(self._step(item.key, Action.REASSIGNED), owner=successor) for item in todos]
        self._check_changes(todos[0], steps[0])
        stored = [self._store(step) for step in steps]
        return [Change(item, advance(item, step), step) for item, step in zip(todos, stored, strict=True)]

    def open_todos(self) -> list[Item]:
        items = ledger.current(self._session, self._group, self._now, self._now).values()
        return [item for item in items if item.kind is Kind.TODO and item.status is Status.OPEN]

    def take_back(self, key: Key, step_id: int) -> Change | None:
        """Undo one of the actor's own steps. None if it no longer counts. A new item's `after` is withdrawn."""
        history = ledger.steps(self._session, self._group, [key])
        step = next((step for step in history if step.id == step_id and step.by == self._actor.member), None)
        before = ledger.items(self._session, self._group, [key]).get(key)
        if step is None or before is None:
            return None
        ledger.advance(self._session, self._group)
        ledger.supersede(self._session, self._group, [step])
        after = ledger.items(self._session, self._group, [key]).get(key)
        if after:
            self._judge(after, step, "withdrawn")
        return Change(before, after or replace(before, status=Status.WITHDRAWN), step)

    def _step(self, key: Key, action: Action) -> Step:
        return Step(key, action, self._now, self._evidence, Origin.MEMBER, by=self._actor.member)

    def _store(self, step: Step) -> Step:
        ledger.advance(self._session, self._group)
        return replace(step, id=ledger.append(self._session, self._group, [step])[0])

    def _check_owner(self, owner: int | None) -> None:
        member = self._roster.get(owner)
        if owner is not None and member is None:
            raise EditError("群里没有这位成员。")
        if member and member.left:
            raise EditError(f"{member.name}已经不在群里了。")

    def _check_changes(self, item: Item, step: Step) -> None:
        name, after = _label(item), advance(item, step)
        if item.status is Status.WITHDRAWN and step.action is not Action.REOPENED:
            raise NoChangeError(f"{name}{_STATES[item.status]}。")
        if item.doubt:  # saying what already holds settles the doubt
            return
        if step.action is Action.REWORDED:
            unchanged = after.text == item.text and "内容本来就是这样"
        elif step.action is Action.DUE_MOVED:
            unchanged = _same_due(after.due, item.due) and ("期限本来就是这个时间" if item.due else "本来就没有期限")
        elif step.action is Action.REASSIGNED:
            unchanged = after.owner == item.owner and f"本来就{self._whose(item)}"
        else:
            unchanged = after.status is item.status and _STATES.get(item.status, "")
        if unchanged:
            raise NoChangeError(f"{name}{unchanged}。")

    def _whose(self, item: Item) -> str:
        return f"由{self._roster.name(item.owner)}负责" if item.owner else "没有负责人"

    def _keepers(self, item: Item) -> list[int]:
        """A todo's owner and assigners; those who spoke to any other item."""
        if item.kind is Kind.TODO:
            moved = item.last(Action.REASSIGNED)
            people = [item.owner, item.created.by, moved.by if moved else None]
        else:
            people = [step.by for step in item.steps]
        return [person for person in dict.fromkeys(people) if person is not None]

    def _may(self, item: Item, step: Step) -> bool:
        actor, owner = self._actor, self._roster.get(item.owner)
        claims = step.action is Action.REASSIGNED and step.owner == actor.member and (owner is None or owner.left)
        return actor.admin or claims or step.action is Action.ANSWERED or actor.member in self._keepers(item)

    def _refusal(self, item: Item) -> str:
        names = [member.name for person in self._keepers(item) if (member := self._roster.get(person))]
        who = f"{'、'.join(names)}或群管理员" if names else "群管理员"
        hint = f"要接手请先说“认领 {item.number}”。" if item.kind is Kind.TODO and item.owner is None else ""
        return f"{_label(item)}只能由{who}修改。{hint}"

    def _judge(self, item: Item, step: Step, verdict: feedback.Verdict) -> None:
        """Rejecting an item, or changing its words or its owner, corrects the run that set them."""
        if step.action is Action.WITHDRAWN:
            source, comment = item.created, f"不是{_KINDS[item.kind]}：{item.text}"
        elif step.action is Action.REWORDED:
            source, comment = item.last(step.action) or item.created, f"内容：{item.text} → {step.text}"
        elif step.action is Action.REASSIGNED and item.owner is not None:
            names = [self._roster.name(owner) or "无" for owner in (item.owner, step.owner)]
            source, comment = item.last(step.action) or item.created, f"负责人：{names[0]} → {names[1]}"
        else:
            return
        if source.origin is not Origin.MEMBER and (request_id := ledger.made_by(self._session, self._group, source)):
            feedback.record(
                self._app,
                self._session,
                request_id,
                verdict,
                via=self._actor.via,
                by=self._actor.name,
                comment=comment,
                item=f"{item.kind} {item.number}",
            )


def _label(item: Item) -> str:
    return f"#{item.number}“{item.text}”" if item.kind is Kind.TODO else f"“{item.text}”"


def _same_due(one: Due | None, other: Due | None) -> bool:
    return (one and (one.iso or one.text, one.inferred)) == (other and (other.iso or other.text, other.inferred))


def _wording(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise EditError("内容不能为空。")
    if len(line) > MAX_TEXT:
        raise EditError(TOO_LONG)
    return line
