"""How often text said to the bot is taken for a statement. Arguments: JSON-lines files of questions, in `a` and `b`."""

import json
import sys
import tomllib
from datetime import datetime
from pathlib import Path

from rules.members import Member, Roster
from rules.told.statements import is_statement

TUNING = Path(__file__).parent.parent / "data" / "tuning"
NOW = datetime(2026, 6, 2, 10)


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labelled():
    """For each chat: its roster, and by kind the text of the message that opens each item."""
    for chat in sorted(TUNING.glob("*/chat.jsonl")):
        listed = tomllib.loads(chat.with_name("group.toml").read_text(encoding="utf-8"))["members"]
        roster = Roster(Member(n, one["name"], aliases=tuple(one.get("aliases", ()))) for n, one in enumerate(listed))
        texts = {record["id"]: record["text"] for record in records(chat)}
        gold = json.loads(chat.with_name("gold.json").read_text(encoding="utf-8"))
        for kind, field in (("todos", "evidence"), ("decisions", "evidence"), ("questions", "asked")):
            yield from ((kind, texts[item[field][0]], roster) for item in gold[kind] if item[field])


def main():
    nobody = Roster([])
    cases = list(labelled())
    cases += [
        ("requests", case["text"], nobody) for case in records(TUNING / "routes.jsonl") if case["route"] != "command"
    ]
    for path in map(Path, sys.argv[1:]):
        cases += [(f"{path.name} {pair['source']}", pair[side], nobody) for pair in records(path) for side in "ab"]
    results = {}
    for kind, text, roster in cases:
        results.setdefault(kind, []).append(is_statement(text, roster, (), NOW))
    for kind, taken in results.items():
        print(f"{kind}: {sum(taken)} of {len(taken)} taken as statements")


if __name__ == "__main__":
    main()
