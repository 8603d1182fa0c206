"""Sixty days of steady talk, in which a third of the todos are never closed: do the post and the prompt grow?

Run as `python -m tests.benchmarks.sixty_days`. A scripted model reads each day; sizes are in characters,
with each number counted as one, since #162 is rightly longer than #27.
"""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import cycle, product

from bot.groups.config import GroupConfig
from bot.minutes.replay import day_by_day
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings
from rules.messages import Incoming
from tests.fakes.model import FakeModel
from tests.support import MEMBERS

DAYS = 60
_CLIENTS = map("".join, product("恒瑞宏泰嘉盛华鑫中凯远博德联创", "达源丰通茂海阳利和信成美"))
_SUBJECTS = [client + thing for client, thing in zip(_CLIENTS, cycle(["报价单", "合同稿", "排期表"]))]


@dataclass(frozen=True)
class Day:
    post: int
    prompt: int
    open_todos: int


def _talk(day):
    """Three new todos, two of yesterday's finished, a decision and a question that nobody answers."""
    today, yesterday = _SUBJECTS[day * 3 : day * 3 + 3], _SUBJECTS[max(day - 1, 0) * 3 : day * 3][:2]
    lines = [("周岚", f"@马骁 后天把{subject}整理好") for subject in today]
    lines += [("马骁", f"{subject}整理好了") for subject in yesterday]
    lines += [("周岚", f"定了，{today[0]}用新模板"), ("林晓", f"{today[1]}要抄送给谁？")]
    start = datetime(2026, 6, 1, 9) + timedelta(days=day)
    return [Incoming(start + timedelta(minutes=30 * number), *line) for number, line in enumerate(lines)]


def _model(prompt):
    changes = []
    for number, text in re.findall(r"^(\d+) [^:]+:(.*)", prompt.partition("【新消息】")[2], re.MULTILINE):
        new = {"id": f"N{number}", "msgs": [int(number)]}
        if found := re.search("把(.+)整理好", text):
            changes.append(
                new | {"op": "todo", "quote": found[0], "text": f"整理{found[1]}", "owner": "马骁", "due": "后天"}
            )
        elif found := re.search("(.+)整理好了", text):
            label = re.search(rf"^(T\d+) 整理{found[1]}", prompt, re.MULTILINE)[1]
            changes.append(new | {"op": "done", "id": label, "quote": found[0]})
        else:
            changes.append(
                new
                | {"op": "question" if "？" in text else "decision", "quote": text, "text": text.removeprefix("定了，")}
            )
    return {"changes": changes}


def _size(text):
    return len(re.sub(r"\d+", "0", text))


def simulate(*, with_model):
    config = GroupConfig.model_validate({"name": "华东销售群", "members": MEMBERS})
    chat = [message for day in range(DAYS) for message in _talk(day)]
    with FakeModel(_model) as model:
        settings = ModelSettings(model="fake" if with_model else None, openai_base_url=f"{model.url}/v1")
        with scratch(Settings(), settings, config) as place:
            return [
                Day(
                    post=_size(result.post.text),
                    prompt=sum(_size(call.system + call.user) for call in result.run.calls),
                    open_todos=sum(todo["status"] == "open" for todo in result.json["todos"]),
                )
                for result in day_by_day(place, chat)
            ]


def longest(days, week):
    """The longest post and prompt of a week, counted from 1; week -1 is the last seven days."""
    chosen = days[-7:] if week == -1 else days[week * 7 - 7 : week * 7]
    return Day(*(max(getattr(day, name) for day in chosen) for name in ("post", "prompt", "open_todos")))


if __name__ == "__main__":
    for with_model in (True, False):
        days = simulate(with_model=with_model)
        print("model" if with_model else "rules", "| week two:", longest(days, 2), "| last week:", longest(days, -1))
