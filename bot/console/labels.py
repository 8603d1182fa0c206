"""What the console calls the application's own terms."""

from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.senders import senders
from rules.ledger import Action, Item, Kind, Origin, Status

KINDS = {Kind.TODO: "待办", Kind.DECISION: "结论", Kind.CONFLICT: "分歧", Kind.QUESTION: "问题"}
ACTIONS = {
    Action.CREATED: "提出",
    Action.NOTED: "补充",
    Action.REWORDED: "修改内容",
    Action.DUE_MOVED: "改期",
    Action.REASSIGNED: "换人",
    Action.DONE: "完成",
    Action.REOPENED: "重新打开",
    Action.CANCELLED: "取消",
    Action.OVERTURNED: "推翻",
    Action.SETTLED: "已解决",
    Action.ASKED: "又问了一次",
    Action.ANSWERED: "答复",
    Action.WITHDRAWN: "移除",
}
ORIGINS = {Origin.RULES: "规则识别", Origin.MODEL: "模型识别", Origin.MEMBER: "手动修改"}
MODES = {"rules": "规则模式", "model": "模型"}
RUNS = {
    "shadow": "影子对比",
    "minutes": "纪要",
    "answer": "问答",
    "todos": "待办",
    "reminders": "提醒",
    "weekly": "周报",
}
VERDICTS = {"right": "准确", "wrong": "有误", "withdrawn": "已撤回"}
JOBS = {
    "minutes": "定时纪要",
    "release": "发布纪要",
    "answer": "回答提问",
    "private": "回答私聊",
    "deadlines": "到期提醒",
    "weekly": "周报",
    "paste": "整理粘贴的记录",
    "console-read": "整理消息",
}
NOTICES = {
    "saved": "已保存。",
    "added": "已添加。",
    "removed": "已删除。",
    "retried": "已重新排队，稍后刷新可以看到结果。",
    "approved": "已批准，马上发到群里。",
    "discarded": "这期纪要不会发出。",
    "revoked": "之前的分享链接已全部失效。",
    "password": "密码已修改，请用新密码登录。",
}
"""By the `done` of an address, so that no link can put words of its own on a page."""
_OPEN = {Kind.TODO: "进行中", Kind.DECISION: "有效", Kind.CONFLICT: "待确认", Kind.QUESTION: "没人回答"}
_CLOSED = {
    Status.DONE: "已完成",
    Status.CANCELLED: "已取消",
    Status.OVERTURNED: "已推翻",
    Status.SETTLED: "已解决",
    Status.ANSWERED: "已答复",
    Status.WITHDRAWN: "已移除",
}


def destination(app: App, place: Destination) -> str:
    """A kind without a title is a channel's way back to a question."""
    sender = senders(app).get(place.kind)
    return place.name or (place.kind if sender is None else sender.title or "提问的地方")


def platforms(app: App) -> list[str]:
    """As they are written before a member's id."""
    return list(dict.fromkeys(f"{sender.platform}:" for sender in senders(app).values()))


def status(item: Item) -> str:
    return _CLOSED.get(item.status, _OPEN[item.kind])
