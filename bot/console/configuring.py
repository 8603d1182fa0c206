"""Turning the settings page's forms into a group's configuration."""

import re
from typing import Any

from pydantic import ValidationError

from bot import groups
from bot.app import App
from bot.console.routing import Form
from bot.delivery.destination import Destination
from bot.errors import UserError
from bot.groups import Group
from bot.groups.config import GroupConfig
from bot.groups.group import UnknownPlatformError
from rules.members import Member

USES = {"destinations": "纪要和提醒", "review": "发布前审核", "alerts": "故障通知"}
Values = dict[str, Any]
_FAULTS = {
    "name": "名称不能为空，最多128个字。",
    "timezone": "不认识这个时区，请写成 Asia/Shanghai 这样。",
    "glossary": "术语每行一个，每个最多128个字，最多2000个。",
    "schedule": "发送时间请写成 18:00 这样。",
    "reminders": "提醒时段请写成 09:30 这样。",
    "members": "成员的姓名不能为空；姓名、别名和账号每个最多128个字。",
    "daily_tokens": "每日用量上限要填0或正整数。",
    "retention_days": "保留天数要填1到36500之间的整数。",
    "release_after_minutes": "自动发出的等待时间要填1到1440之间的整数。",
    "target": "请填写地址。",
    "destinations": "每种用途最多10个发送位置。",
    "alerts": "每种用途最多10个发送位置。",
}


class SettingError(Exception):
    """Nothing was saved. The text is Chinese, and holds no key."""


def save(app: App, group: Group, changes: Values) -> None:
    try:
        groups.configure(app, group.id, GroupConfig.model_validate(group.config.stored() | changes))
    except ValidationError as error:
        raise SettingError(_fault(error)) from None
    except UnknownPlatformError as error:
        raise SettingError(f"账号里冒号前面的平台名不对。（{error}）") from None
    except UserError as error:
        raise SettingError(f"发送位置不能用，请检查类型和地址。（{error}）") from None


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    if "same id" in first["msg"]:
        return "这个账号已经属于另一位成员。"
    place = [str(part) for part in first["loc"]]
    names = [name for name in place if name in ("target", "release_after_minutes")] + place
    return next((_FAULTS[name] for name in names if name in _FAULTS), "填写的内容有误。")


def general(config: GroupConfig, form: Form) -> Values:
    return {
        "name": form["name"] or None,
        "timezone": form["timezone"] or None,
        "glossary": _words(form["glossary"], r"[\r\n]"),
        "todo_numbers": not form["hide_numbers"],
        "mask_phones": bool(form["mask_phones"]),
        "daily_tokens": form["daily_tokens"] or None,
        "retention_days": form["retention_days"] or None,
    }


def timing(config: GroupConfig, form: Form) -> Values:
    switches = {name: bool(form[f"reminders_{name}"]) for name in ("enabled", "private", "weekly_report")}
    changes: Values = {
        "schedule": {"enabled": bool(form["enabled"]), "time": form["time"], "days": form["days"]},
        "reminders": config.reminders.model_dump() | switches | {"start": form["start"], "end": form["end"]},
    }
    if config.review:
        changes["review"] = config.review.model_dump() | {"release_after_minutes": form["release_after"] or None}
    return changes


def used_for(config: GroupConfig, use: str) -> list[Destination]:
    reviewers = config.review.destinations if config.review else []
    return {"destinations": config.destinations, "review": reviewers, "alerts": config.alerts}[use]


def destinations(config: GroupConfig, form: Form) -> Values:
    """Add one, or remove the one that `remove` names by its fingerprint."""
    use = form["use"]
    if use not in USES:
        raise SettingError("请选择用途。")
    listed = [known for known in used_for(config, use) if known.fingerprint != form["remove"]]
    kept = [known.model_dump() for known in listed if (known.kind, known.target) != (form["kind"], form["target"])]
    if not form["remove"]:
        optional = {"secret": form["secret"] or None, "name": form["label"][:128] or None}
        kept.append({"kind": form["kind"], "target": form["target"]} | optional)
    if use != "review":
        return {use: kept}
    return {use: (config.review.model_dump() if config.review else {}) | {"destinations": kept} if kept else None}


def member(config: GroupConfig, form: Form, old: Member | None, old_ids: list[str]) -> Values:
    """Add a member, or change one, who may so far be known only from the chat."""
    entries = [
        entry.model_dump() | {"admin": entry.admin or not set(config.admins).isdisjoint((entry.name, *entry.aliases))}
        for entry in config.members
    ]
    aliases, ids = _words(form["aliases"]), _words(form["ids"])
    if old and old.name != form["name"] and old.name not in aliases:
        aliases.append(old.name)  # it is how the roster knows that this is the same person
    new: Values = {"name": form["name"], "department": form["department"][:128] or None, "aliases": aliases, "id": ids}
    new |= {"admin": bool(form["admin"]), "left": bool(form["left"])}
    place = _place(config, old, old_ids) if old else None
    if not ids and any(entry["name"] == new["name"] for index, entry in enumerate(entries) if index != place):
        raise SettingError("已经有同名的成员。如果是两个人，请填写平台账号来区分。")
    if place is None:
        entries.append(new)
    else:
        entries[place] = new
    return {"members": entries, "admins": []}


def _place(config: GroupConfig, old: Member, ids: list[str]) -> int | None:
    listed = list(enumerate(config.members))
    by_id = (index for index, entry in listed if not set(entry.id).isdisjoint(ids))
    by_name = (index for index, entry in listed if entry.name == old.name and not entry.id)
    return next(by_id, next(by_name, None))


def _words(text: str, separators: str = r"[\r\n,，、;；]") -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(word.split()) for word in re.split(separators, text)))))
