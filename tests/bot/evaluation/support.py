"""A small labelled chat, and a model that reads it."""

import json

import tomli_w
from typer.testing import CliRunner

from bot.cli import build
from tests.bot.minutes.test_reader import ASSIGNMENT, PROMISE, careful
from tests.support import MEMBERS

CHAT = [
    {"id": "m1", "time": "2026-06-01T09:00:00", "sender": "周岚", "text": ASSIGNMENT},
    {"id": "m2", "time": "2026-06-02T09:10:00", "sender": "林晓", "text": PROMISE},
]
QUOTATION = {"task": "发报价单", "key": ["报价单"], "owner": "马骁", "due": "2026-06-05", "status": "open"}
DEMO = {"task": "搭演示环境", "key": ["演示环境"], "owner": "林晓", "due": "2026-06-03", "status": "open"}
REQUEST = {"id": "r1", "asker": "周岚", "text": "报价单进展怎么样了", "route": "progress", "answerable": True}
GOLD = {
    "now": "2026-06-02T10:00:00",
    "todos": [QUOTATION | {"evidence": ["m1"]}, DEMO | {"evidence": ["m2"]}],
    "requests": [REQUEST | {"must": [["马骁"]], "must_not": []}],
}


def write_chat(folder, gold=GOLD):
    folder.mkdir(parents=True)
    (folder / "chat.jsonl").write_text("\n".join(map(json.dumps, CHAT)))
    (folder / "group.toml").write_text(tomli_w.dumps({"members": MEMBERS}), "utf-8")
    (folder / "gold.json").write_text(json.dumps(gold))
    return folder


def reader(prompt):
    if "【新消息】" in prompt:
        return careful(prompt)
    return {"found": True, "answer": "报价单由马骁负责。", "msgs": [1]}


def command(*arguments):
    """What a command prints, run in this process. A UserError is raised as it is."""
    done = CliRunner().invoke(build(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def evaluated(*arguments):
    return json.loads(command("eval", *arguments, "--json", "--failures"))["configurations"]
