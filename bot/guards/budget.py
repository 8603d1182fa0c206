"""A group's daily token budget. It is charged call by call, so it counts whether or not a run is ever stored."""

from contextlib import suppress
from datetime import timedelta

from bot.app import App
from bot.delivery.alerts import alert
from bot.groups import Group
from bot.guards.settings import LimitError, limits
from storage import groups, shared
from storage.database import Session, UnavailableError

_KEPT = timedelta(days=2)
_GROUP_SPENT = (
    "本群今天的模型用量已达到每日上限（{:,} tokens），今天余下的纪要和回答改用规则模式，明天自动恢复。\n"
    "要提高上限，请修改群设置里的“每日 tokens 上限”（daily_tokens）。"
)
_UNGROUPED_SPENT = (
    "私聊和控制台预览今天的模型用量已达到每日上限（{:,} tokens），今天余下的改用规则模式，明天自动恢复。\n"
    "各群不受影响。要提高上限，请修改 GUANJIA_DAILY_TOKENS。"
)


class Budget:
    """Today's, in the group's zone. Shadow runs have one of their own, and all work outside groups shares one."""

    def __init__(self, app: App, group: Group, *, shadow: bool = False) -> None:
        own = group.config.daily_tokens
        self.limit = limits(app).daily_tokens if own is None else own
        self._app, self._group, self._shadow = app.host or app, None if app.host else group, shadow
        account = "ungrouped-tokens" if app.host else f"{'shadow-tokens' if shadow else 'tokens'}:{group.id}"
        self._key = f"{account}:{group.now(app).date()}"

    def spent(self, session: Session) -> int:
        return int((shared.get(session, self._key, self._app.clock()) or {}).get("tokens", 0))

    def reserve(self, tokens: int) -> None:
        """Charge a call before it is made, so that a killed or concurrent one counts too. Raises LimitError."""
        if self._charge(tokens, only_below=self.limit):
            return
        in_group = self._group is not None
        if self.limit and not self._shadow:
            alert(self._app, self._group, "budget", (_GROUP_SPENT if in_group else _UNGROUPED_SPENT).format(self.limit))
        if in_group:
            raise LimitError(
                f"The group's daily budget of {self.limit:,} tokens is used up. "
                "Raise its daily_tokens, or GUANJIA_DAILY_TOKENS."
            )
        raise LimitError(
            f"The daily budget of {self.limit:,} tokens for work outside groups is used up. Raise GUANJIA_DAILY_TOKENS."
        )

    def correct(self, difference: int) -> None:
        """Bring a reservation to what the call really took."""
        if difference:
            with suppress(UnavailableError):  # the estimate then stands, and a reply that was paid for is not lost
                self._charge(difference)

    def _charge(self, tokens: int, only_below: int | None = None) -> bool:
        group_id, expires = self._group.id if self._group else None, self._app.clock() + _KEPT
        with self._app.db.write() as session:
            if group_id is None:
                shared.lock(session, self._key, expires)
            elif groups.get(session, group_id, lock=True) is None:
                return True  # it was erased meanwhile
            spent = self.spent(session)
            if only_below is not None and spent >= only_below:
                return False
            shared.put(session, self._key, {"tokens": spent + tokens}, group_id=group_id, expires=expires)
        return True
